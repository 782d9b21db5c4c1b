import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../config/index.ts";
import { isRecord } from "../options.ts";

/** Every value of a config tree, under a key such as `ucx.cuda-copy`. */
export function leavesOf(tree: object, prefix = ""): [key: string, value: unknown][] {
  return Object.entries(tree).flatMap(([name, value]: [string, unknown]) => {
    const key = prefix + name.replace(/(?<=[a-z\d])[A-Z]/g, (upper) => `-${upper.toLowerCase()}`);
    const isBranch = isRecord(value) && !ArrayBuffer.isView(value);
    return isBranch ? leavesOf(value, `${key}.`) : [[key, value]];
  });
}

export function changedKeys(before: Settings, after: Settings): string[] {
  if (before === after) return [];
  const old = new Map(leavesOf(before.config));
  const current = new Map(leavesOf(after.config));
  // One key's value may have parts, as a port range does.
  const keyOf = (leaf: string) =>
    before.isSet(leaf) || after.isSet(leaf) ? leaf : leaf.replace(/\.[^.]+$/, "");
  const changed = [...current.keys(), ...old.keys()].filter(
    (leaf) => !isDeepStrictEqual(old.get(leaf), current.get(leaf)),
  );
  return [...new Set(changed.map(keyOf))];
}
