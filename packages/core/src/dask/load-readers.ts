// Loads the readers of pickles, Python literals and Dask's settings, for callers that cannot wait for
// an import. Keep this file two folders deep, so that the path to libraries.cjs holds in the bundle.
import { existsSync } from "node:fs";
import { loadDaskReaders } from "../../libraries.cjs";
import { searchPaths } from "./config/places.ts";
import type * as Readers from "./readers.ts";

export type { PickleNode } from "./pickle/node.ts";
export type { PickleOptions } from "./pickle/values.ts";

export const daskReaders = loadDaskReaders as () => typeof Readers;

export function hasDaskSettings(env: NodeJS.ProcessEnv): boolean {
  return (
    Object.keys(env).some((name) => name.startsWith("DASK_")) || searchPaths(env).some(existsSync)
  );
}
