// Measures another checkout's build, such as the last release, in the same run.
import { cpSync, existsSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { advantage, formatNumber, formatRatio, root } from "./harness.mjs";

const SUFFIX = "@baseline";
/** A smaller difference than this is within the noise of a run. */
export const CLEAR_LOSS = 0.9;

/**
 * Copies this benchmark into a folder that has the packages of `checkout` installed, and gives the
 * folder. Its subjects are then the same programs, and can find no package of this build.
 */
export function copyBenchmarkOnto(checkout) {
  if (!existsSync(join(checkout, "node_modules/@commyard/core/dist"))) {
    throw new Error(`--baseline: ${checkout} has no built commyard. Run "npm run setup" there.`);
  }
  const folder = mkdtempSync(join(tmpdir(), "commyard-baseline-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  const link = (from, path) => symlinkSync(join(from, path), join(folder, path));
  const filter = (path) => path !== join(root, "bench/node_modules");
  for (const path of ["bench", "packages/cli/dist"]) {
    cpSync(join(root, path), join(folder, path), { recursive: true, filter });
  }
  cpSync(join(checkout, "package.json"), join(folder, "package.json"));
  for (const path of ["node_modules", "python", "examples"]) link(checkout, path);
  for (const path of ["bench/node_modules", ".deps"]) link(root, path);
  return folder;
}

/** Puts after each of commyard's subjects the one of its name among `twins`. */
export function withTwins(subjects, twins) {
  return subjects.flatMap((subject) => {
    const twin = twins.find(({ name }) => name === subject.name);
    return subject.nodePeer ? [subject] : [subject, { ...twin, name: twin.name + SUFFIX }];
  });
}

/** Each figure that has a baseline, as `{ ratio, cells }`. */
export function compare({ id, metrics, results }) {
  return results.flatMap((result) => {
    const twin = results.find(({ name }) => name === result.name + SUFFIX);
    return metrics.flatMap((metric) => {
      const ratio = advantage(result, twin, metric);
      if (ratio === undefined) return [];
      const both = [result, twin].map(({ figures }) => {
        const { median, min, max } = figures[metric.key];
        return `${formatNumber(median)} (${formatNumber(min)}–${formatNumber(max)})`;
      });
      const what = [id, metric.workload, result.name, `${metric.label}, ${metric.unit}`];
      return { ratio, cells: [...what, ...both, formatRatio(ratio)] };
    });
  });
}
