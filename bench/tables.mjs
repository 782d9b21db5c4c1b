// Turns a suite's table, `{ id, metrics, results }`, into rows of text.
import { BASELINE_SUFFIX } from "./baseline.mjs";
import { advantage, bestPeer, formatCell, formatRatio } from "./harness.mjs";

/** Drops the metrics and subjects with no figure, and the figures with no metric. */
export function trimmed(table) {
  const metrics = table.metrics.filter(({ key }) => table.results.some((it) => key in it.figures));
  const results = table.results
    .map((result) => {
      const own = metrics.filter(({ key }) => key in result.figures);
      return {
        ...result,
        figures: Object.fromEntries(own.map((it) => [it.key, result.figures[it.key]])),
      };
    })
    .filter(({ figures }) => Object.keys(figures).length > 0);
  return { ...table, metrics, results };
}

/** A heading, a row for each subject, and one more for each subject that has a baseline. */
export function rowsOf({ metrics, results }) {
  const rows = results.map((result) => [
    result.name,
    ...metrics.map((it) => formatCell(result, it, it.plain ? undefined : bestPeer(results, it))),
  ]);
  for (const result of results) {
    const twin = results.find(({ name }) => name === result.name + BASELINE_SUFFIX);
    if (twin === undefined) continue;
    const ratios = metrics.map((metric) => advantage(result, twin, metric));
    rows.push([`${result.name} over baseline`, ...ratios.map((it) => (it ? formatRatio(it) : ""))]);
  }
  return [["", ...metrics.map(({ label, unit }) => `${label}, ${unit}`)], ...rows];
}
