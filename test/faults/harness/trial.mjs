// Runs one scenario on one backend. This process is the survivor: if it crashes, the trial failed.
import { writeSync } from "node:fs";
import { seeded } from "./random.mjs";

const { scenario, backend, seed, scale } = JSON.parse(process.argv[2]);
const warnings = [];
process.removeAllListeners("warning").on("warning", (warning) => warnings.push(warning));

const [file, variant] = scenario.split("/");
const { run } = await import(`../scenarios/${file}.mjs`);
const figures = await run({
  backend,
  variant,
  warnings,
  random: seeded(seed),
  /** The full-scale amount, scaled down, but no less than `least`. */
  scaled: (full, least) => Math.max(least, Math.round(full * scale)),
});
writeSync(1, `${JSON.stringify(figures)}\n`);
process.exit();
