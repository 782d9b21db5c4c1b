// Keeps the measured tables in results.json, and shows them in the README and the docs. A page marks
// a place with <!-- bench: ID --> and <!-- /bench -->, where ID names a table or a summary.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import os from "node:os";
import { join } from "node:path";
import { installed, root } from "../harness.mjs";
import { rowsOf } from "../tables.mjs";
import { drawChart } from "./chart.mjs";
import { markdown, SUMMARIES } from "./summaries.mjs";

const MARKED = /(<!-- bench: ([\w-]+) -->\n)[^]*?(<!-- \/bench -->)/g;
const RESULTS = join(root, "docs/benchmarks/results.json");

/** Keeps the saved tables that are not among these: each table holds its own peers. */
export function saveTables(measured) {
  const machine = `${os.cpus()[0].model}, ${os.availableParallelism()} cores, Node ${process.versions.node}, UCX ${installed.ucx[0]?.version}`;
  const tables = JSON.parse(readFileSync(RESULTS, "utf8"));
  for (const table of measured) tables[table.id] = { machine, ...table };
  const short = (_key, value) => (typeof value === "number" ? Number(value.toPrecision(4)) : value);
  writeFileSync(RESULTS, JSON.stringify(tables, short));
  execFileSync(join(root, "node_modules/.bin/oxfmt"), [RESULTS]);
  fillPages(JSON.parse(readFileSync(RESULTS, "utf8")));
}

function fillPages(tables) {
  const contentOf = (id) =>
    (id in tables ? markdown(rowsOf(tables[id])) : SUMMARIES[id]?.(tables)) ??
    "`npm run bench -- --all` measures this.";
  const pages = readdirSync(join(root, "docs")).filter((file) => file.endsWith(".md"));
  for (const page of [join(root, "README.md"), ...pages.map((it) => join(root, "docs", it))]) {
    const text = readFileSync(page, "utf8");
    const filled = text.replace(
      MARKED,
      (_all, start, id, end) => `${start}\n${contentOf(id)}\n\n${end}`,
    );
    if (filled !== text) writeFileSync(page, filled);
  }
  writeFileSync(join(root, "docs/benchmarks/chart.svg"), drawChart(tables));
}

// `node bench/docs/pages.mjs` fills the pages again, and measures nothing.
if (process.argv[1] === import.meta.filename) saveTables([]);
