// Puts a figure beside the best Node peer's from the same run.
import type { Result } from "./samples.ts";
import type { Metric } from "./workloads.ts";

/** How many times as good `result` is as `other`, where both have the figure. */
export function advantage(result: Result, other: Result, metric: Metric): number | undefined {
  const [own, theirs] = [result, other].map(({ figures }) => figures[metric.key]?.median);
  if (own === undefined || theirs === undefined || own <= 0 || theirs <= 0) return undefined;
  return metric.better === "lower" ? theirs / own : own / theirs;
}

export function bestPeer(results: readonly Result[], metric: Metric): Result | undefined {
  const sign = metric.better === "lower" ? 1 : -1;
  const score = ({ figures }: Result) => sign * figures[metric.key]!.median;
  return results
    .filter(({ nodePeer, figures }) => nodePeer && metric.key in figures)
    .sort((a, b) => score(a) - score(b))[0];
}

export function formatNumber(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

export function formatRatio(ratio: number): string {
  return `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`;
}

/** A median, and its advantage over `reference` unless it is a Node peer's. */
export function formatCell(result: Result, metric: Metric, reference: Result | undefined): string {
  const figure = result.figures[metric.key];
  if (figure === undefined) return "";
  const compared = reference !== undefined && reference !== result && !result.nodePeer;
  const ratio = compared ? advantage(result, reference, metric) : undefined;
  return formatNumber(figure.median) + (ratio === undefined ? "" : ` (${formatRatio(ratio)})`);
}
