// What the docs say about several tables at once. Each gives nothing until its tables are measured.
import { CLEAR_LOSS } from "../baseline.mjs";
import { advantage, bestPeer, formatRatio } from "../harness.mjs";

const BACKENDS = ["shm://", "ucx://", "tcp://"];

/** A label, a table, and the workloads whose main figures the row spans. */
const HEADLINE = [
  ["A small object, a few small arrays, or an embedding", "mix", "small", "arrays", "embedding"],
  ["A page of 50 or 500 records", "mix", "page-50", "page-500"],
  ["256 KiB to 64 MiB", "bulk", "256KiB", "1MiB", "64MiB"],
  ["A small object, 100 or 1,000 times a second", "paced", "paced-100", "paced-1000"],
  ["A small object, both processes on one core", "one-core", "one-core-small"],
];

export function markdown([heading, ...rows], align = "---:") {
  const rule = heading.map((_, index) => (index === 0 ? "---" : align));
  return [heading, rule, ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

function ratioOf({ results }, name, metric) {
  const result = results.find((it) => it.name === name);
  return metric && advantage(result, bestPeer(results, metric), metric);
}

function headline(tables) {
  if (!HEADLINE.every(([, id]) => id in tables)) return undefined;
  const rows = HEADLINE.map(([label, id, ...workloads]) => {
    const metrics = workloads.map((name) => tables[id].metrics.find((it) => it.workload === name));
    const spanOf = (name) => {
      const ratios = metrics.flatMap((metric) => ratioOf(tables[id], name, metric) ?? []);
      const ends = [Math.min(...ratios), Math.max(...ratios)].filter(Number.isFinite);
      return [...new Set(ends.map((it) => it.toFixed(it < 10 ? 1 : 0)))].join("–");
    };
    return [label, ...BACKENDS.map(spanOf)];
  });
  const heading = ["Round trip, times as fast", ...BACKENDS.map((name) => `\`${name}\``)];
  const chart = "![commyard beside the best Node peer](docs/benchmarks/chart.svg)";
  return `${markdown([heading, ...rows])}\n\n${chart}`;
}

function losses(tables) {
  const rows = Object.values(tables)
    .filter(({ id }) => id !== "tail" && id !== "cpu")
    .flatMap((table) =>
      table.results.flatMap(({ name, nodePeer }) => {
        const lost = table.metrics.flatMap((metric) => {
          const ratio = nodePeer ? undefined : ratioOf(table, name, metric);
          if (!(ratio < CLEAR_LOSS)) return [];
          return `${metric.label} (${formatRatio(ratio)} ${bestPeer(table.results, metric).name})`;
        });
        return lost.length > 0 ? [[table.id, name, lost.join("; ")]] : [];
      }),
    );
  const heading = ["Table", "Subject", "More than a tenth behind the best peer"];
  return "mix" in tables ? markdown([heading, ...rows], "---") : undefined;
}

function machine(tables) {
  const machines = new Set(Object.values(tables).map((table) => table.machine));
  return machines.size > 0 ? `${[...machines].join("; ")}.` : undefined;
}

export const SUMMARIES = { headline, losses, machine };
