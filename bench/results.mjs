// Keeps the tables of a run in a results.json.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./harness.mjs";

export const DOCS_FOLDER = join(root, "docs/benchmarks");

/** The tables by id. */
export function loadTables(folder) {
  const file = join(folder, "results.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
}

/** Keeps the saved tables that this run did not measure: each table holds its own peers. */
export function saveTables(folder, tables) {
  const saved = { ...loadTables(folder), ...Object.fromEntries(tables.map((it) => [it.id, it])) };
  const short = (_key, value) => (typeof value === "number" ? Number(value.toPrecision(4)) : value);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "results.json"), `${JSON.stringify(saved, short)}\n`);
  if (folder === DOCS_FOLDER) {
    execFileSync(process.execPath, [join(root, "bench/report.mjs")], { stdio: "inherit" });
  }
}
