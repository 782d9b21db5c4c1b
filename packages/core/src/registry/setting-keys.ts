import { isDeepStrictEqual } from "node:util";
import type { Config } from "../config/types.ts";
import { isRecord } from "./manifest.ts";

/** Every value of a config tree, under a key such as `ucx.cuda-copy`. */
export function leavesOf(tree: object, prefix = ""): [key: string, value: unknown][] {
  return Object.entries(tree).flatMap(([name, value]: [string, unknown]) => {
    const key = prefix + name.replace(/(?<=[a-z\d])[A-Z]/g, (upper) => `-${upper.toLowerCase()}`);
    const isBranch = isRecord(value) && !ArrayBuffer.isView(value);
    return isBranch ? leavesOf(value, `${key}.`) : [[key, value]];
  });
}

export function changedKeys(before: Config, after: Config): string[] {
  if (before === after) return [];
  const old = new Map(leavesOf(before));
  return leavesOf(after)
    .filter(([key, value]) => !isDeepStrictEqual(old.get(key), value))
    .map(([key]) => key);
}
