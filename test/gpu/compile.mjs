import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const cache = fileURLToPath(new URL("../../node_modules/.cache/commyard-gpu", import.meta.url));

/**
 * Compiles test libraries, given as `{ "libx.so": source }`, and returns their folder. The result
 * is kept until a source or one of `headers` changes.
 */
export function compile(libraries, headers = []) {
  const hash = createHash("sha256");
  for (const file of [...Object.values(libraries), ...headers]) hash.update(readFileSync(file));
  const folder = join(cache, hash.digest("hex").slice(0, 16));
  mkdirSync(folder, { recursive: true });
  for (const [name, source] of Object.entries(libraries)) {
    if (existsSync(join(folder, name))) continue;
    // Test files run side by side, so a library appears only when it is whole.
    const draft = join(folder, `${name}.${process.pid}`);
    const nodeHeaders = resolve(dirname(process.execPath), "../include/node");
    const flags = ["-std=c++17", "-shared", "-fPIC", "-pthread", `-Wl,-soname,${name}`];
    const files = [`-I${nodeHeaders}`, fileURLToPath(source), "-o", draft, "-ldl"];
    execFileSync(process.env.CXX ?? "c++", [...flags, ...files]);
    renameSync(draft, join(folder, name));
  }
  return folder;
}

/** The path of the addon behind other-addon.mjs. */
export function compileOtherAddon() {
  const folder = compile({ "other.node": new URL("other-addon.cc", import.meta.url) });
  return join(folder, "other.node");
}
