// `node bench/report.mjs`: rewrites the chart and the figures in docs/ from results.json.
// A page marks a place with <!-- bench: ID --> and <!-- /bench -->. ID names a table or a summary.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { drawChart } from "./chart.mjs";
import { advantage, bestPeer, formatRatio, root } from "./harness.mjs";
import { DOCS_FOLDER, loadTables } from "./results.mjs";
import { rowsOf } from "./tables.mjs";

const MARKED = /(<!-- bench: ([\w-]+) -->\n)[^]*?(<!-- \/bench -->)/g;
/** A smaller difference than this is within the noise of a run. */
const CLEAR_LOSS = 0.9;

const tables = loadTables(DOCS_FOLDER);

const markdown = (rows) => rows.map((row) => `| ${row.join(" | ")} |`).join("\n");

function figures(table) {
  const [heading, ...rows] = rowsOf(table);
  const rule = heading.map((_, index) => (index === 0 ? "---" : "---:"));
  const ranges = table.results
    .flatMap((result) => Object.values(result.figures))
    .map(({ median, min, max }) => (50 * (max - min)) / median)
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const typical = Math.round(ranges[ranges.length >> 1]);
  const spread = typical > 0 ? `\n\nThe rounds of a typical figure span ±${typical}%.` : "";
  return markdown([heading, rule, ...rows]) + spread;
}

function machine() {
  const { cores, cpu, node, ucx, distributed } = tables.mix.machine;
  return `${cpu}, ${cores} cores, Node ${node.slice(1)}, UCX ${ucx}, distributed ${distributed}.`;
}

function losses() {
  const lossesOf = new Map();
  for (const id of ["mix", "first", "small", "bulk", "comms"].filter((it) => it in tables)) {
    const { metrics, results } = tables[id];
    for (const metric of metrics.filter(({ plain }) => !plain)) {
      const peer = bestPeer(results, metric);
      for (const result of results.filter(({ name }) => peer && name.endsWith("://"))) {
        const ratio = advantage(result, peer, metric);
        if (ratio === undefined || ratio >= CLEAR_LOSS) continue;
        const loss = `${metric.label} (${formatRatio(ratio)} ${peer.name})`;
        lossesOf.set(result.name, [...(lossesOf.get(result.name) ?? []), loss]);
      }
    }
  }
  const rows = [...lossesOf].map(([name, list]) => [name, list.join("; ")]);
  return markdown([["", "More than a tenth behind the best Node peer"], ["---", "---"], ...rows]);
}

function contentOf(id) {
  if (id === "machine") return machine();
  if (id === "losses") return losses();
  return id in tables ? figures(tables[id]) : "`npm run bench` writes this table.";
}

const docs = join(root, "docs");
for (const page of readdirSync(docs).filter((file) => file.endsWith(".md"))) {
  const text = readFileSync(join(docs, page), "utf8");
  const filled = text.replace(
    MARKED,
    (_all, start, id, end) => `${start}\n${contentOf(id)}\n\n${end}`,
  );
  if (filled !== text) writeFileSync(join(docs, page), filled);
}
writeFileSync(join(DOCS_FOLDER, "chart.svg"), drawChart(tables));
execFileSync(join(root, "node_modules/.bin/oxfmt"), [join(DOCS_FOLDER, "results.json")]);
