/** Runs a full garbage collection. Garbage counts as used, and a message must not be refused for it. */
export function collectGarbage(): void {
  if (globalThis.gc !== undefined) return globalThis.gc();
  const v8 = process.getBuiltinModule("node:v8");
  v8.setFlagsFromString("--expose-gc");
  const collect = process.getBuiltinModule("node:vm").runInNewContext("gc") as () => void;
  v8.setFlagsFromString("--no-expose-gc");
  collect();
}
