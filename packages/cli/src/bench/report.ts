import { formatTable } from "../output.ts";
import type { Measured } from "./measure.ts";
import { formatCell } from "./ratios.ts";
import type { Result } from "./samples.ts";
import type { Metric } from "./workloads.ts";

/** A column for each subject and a row for each metric, then `method` and what was not measured. */
export function formatReport(
  { results, unavailable }: Measured,
  metrics: readonly Metric[],
  referenceFor: (metric: Metric) => Result | undefined,
  method: string,
): string {
  const missing = unavailable.map(({ name, reason }) => `${name} was not measured: ${reason}`);
  if (results.length === 0) return missing.join("\n");
  const table = formatTable(
    [
      ["", ...results.map(({ name }) => name)],
      ["Transports", ...results.map(({ transports }) => transports.join(", "))],
      ...metrics.map((metric) => [
        `${metric.label}, ${metric.unit}`,
        ...results.map((result) => formatCell(result, metric, referenceFor(metric))),
      ]),
    ],
    { alignRight: results.map((_, index) => index + 1) },
  );
  return [table, "", method, ...missing].join("\n");
}
