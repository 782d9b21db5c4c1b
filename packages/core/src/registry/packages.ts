import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf } from "../errors.ts";
import { isRecord } from "../options.ts";

export interface Package {
  readonly folder: string;
  readonly json: Readonly<Record<string, unknown>>;
  /** Why its package.json could not be read. */
  readonly problem?: string;
}

interface PlugAndPlay {
  resolveToUnqualified(request: string, issuer: string): string | null;
}

export function readPackage(folder: string): Package | undefined {
  const file = join(folder, "package.json");
  if (!existsSync(file)) return undefined;
  try {
    const json: unknown = JSON.parse(readFileSync(file, "utf8").replace(/^\uFEFF/, ""));
    return { folder, json: isRecord(json) ? json : {} };
  } catch (error) {
    return { folder, json: {}, problem: `${file} cannot be read: ${messageOf(error)}` };
  }
}

/** A folder and those above it, nearest first. */
export function* ancestorsOf(folder: string): Generator<string> {
  yield folder;
  if (dirname(folder) !== folder) yield* ancestorsOf(dirname(folder));
}

/**
 * The package that `import(name)` would reach from a folder. `require.resolve` cannot tell: it
 * obeys NODE_PATH, and fails for a package whose `exports` hide its package.json.
 */
export function findPackage(name: string, from: string): Package | undefined {
  if (process.versions.pnp !== undefined) {
    try {
      const issuer = join(from, "package.json");
      const pnp = createRequire(issuer)("pnpapi") as PlugAndPlay;
      const folder = pnp.resolveToUnqualified(name, issuer);
      return folder === null ? undefined : readPackage(folder);
    } catch {
      return undefined;
    }
  }
  for (const ancestor of ancestorsOf(from)) {
    const folder = join(ancestor, "node_modules", name);
    // Under pnpm, a package's own dependencies lie beside its real folder.
    if (existsSync(join(folder, "package.json"))) return readPackage(realpathSync(folder));
  }
  return undefined;
}

/** Imports a package's main module, the same instance that the application would get. */
export async function importPackage({ folder, json, problem }: Package): Promise<unknown> {
  if (problem !== undefined) throw new Error(problem);
  const { exports: resolveExports } = await import("resolve.exports");
  const [exported] = resolveExports({ name: "", ...json }, ".") ?? [];
  const file =
    exported === undefined
      ? createRequire(join(folder, "package.json")).resolve("./")
      : join(folder, exported);
  return import(pathToFileURL(file).href);
}
