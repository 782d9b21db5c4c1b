// A table is `{ id, metrics, results }`, with only the metrics and subjects that have a figure.
import { formatCell } from "./harness.mjs";

export function tablesOf(workloads, measured) {
  const all = workloads.flatMap(({ name, group, metrics }) =>
    metrics.map(({ key, label, unit, table = group }) => ({
      key,
      label,
      unit,
      table,
      workload: name,
    })),
  );
  const present = all.filter(({ key }) => measured.some(({ figures }) => key in figures));
  return [...new Set(present.map(({ table }) => table))].map((id) => {
    const metrics = present.filter(({ table }) => table === id);
    const results = measured.flatMap(({ name, nodePeer, figures }) => {
      const own = Object.entries(figures).filter(([key]) => metrics.some((it) => it.key === key));
      return own.length > 0 ? { name, nodePeer, figures: Object.fromEntries(own) } : [];
    });
    return { id, metrics, results };
  });
}

/** A heading, and a row for each subject. */
export function rowsOf({ metrics, results }, corner = "") {
  return [
    [corner, ...metrics.map(({ label, unit }) => `${label}, ${unit}`)],
    ...results.map((it) => [it.name, ...metrics.map((metric) => formatCell(it, metric, results))]),
  ];
}
