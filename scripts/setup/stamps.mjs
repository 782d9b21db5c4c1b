import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export function digestOf(files) {
  const hash = createHash("sha256");
  for (const file of files) hash.update(`${file}\0`).update(readFileSync(file));
  return hash.digest("hex");
}

/** What `work` returned, if it has finished for these inputs. */
export function recall(stampFile, inputs) {
  try {
    const stamp = JSON.parse(readFileSync(stampFile, "utf8"));
    return JSON.stringify(stamp.inputs) === JSON.stringify(inputs) ? stamp.result : undefined;
  } catch {
    return undefined;
  }
}

/** Does `work` unless it has finished for these inputs. Interrupted work is done again. */
export function once(stampFile, inputs, work) {
  const known = recall(stampFile, inputs);
  if (known !== undefined) return known;
  rmSync(stampFile, { force: true });
  const result = work() ?? true;
  mkdirSync(dirname(stampFile), { recursive: true });
  writeFileSync(stampFile, JSON.stringify({ inputs, result }, null, 2));
  return result;
}
