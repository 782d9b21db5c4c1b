import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { loadResolveExports } from "../../libraries.cjs";
import { descriptorShortage, requireDescriptors } from "../descriptors.ts";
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

/** Node opens a module's imports in parallel, and never retries one that has failed. */
const DESCRIPTORS_FOR_IMPORT = 16;

const DEPENDENCY_FIELDS = [
  "dependencies",
  "optionalDependencies",
  "peerDependencies",
  "devDependencies",
] as const;

export function dependenciesOf({ json }: Package, withDevelopment: boolean): string[] {
  return DEPENDENCY_FIELDS.filter((field) => withDevelopment || field !== "devDependencies")
    .map((field) => json[field])
    .flatMap((names) => (isRecord(names) ? Object.keys(names) : []));
}

export function readPackage(folder: string): Package | undefined {
  const file = join(folder, "package.json");
  if (!existsSync(file)) return undefined;
  try {
    const json: unknown = JSON.parse(readFileSync(file, "utf8").replace(/^\uFEFF/, ""));
    return { folder, json: isRecord(json) ? json : {} };
  } catch (error) {
    // A shortage must not be remembered as a defect of the package.
    const shortage = descriptorShortage("Cannot look for backends", error);
    if (shortage !== undefined) throw shortage;
    return { folder, json: {}, problem: `${file} cannot be read: ${messageOf(error)}` };
  }
}

/** Under pnpm a package is a link, and its own dependencies lie beside its real folder. */
function readLinkedPackage(folder: string): Package | undefined {
  return existsSync(folder) ? readPackage(realpathSync.native(folder)) : undefined;
}

/** The packages that lie directly in a folder, or in its scopes. */
export function listPackages(folder: string): Package[] {
  let names: string[];
  try {
    names = readdirSync(folder).sort();
  } catch {
    return [];
  }
  return names.flatMap((name) => {
    const path = join(folder, name);
    return name.startsWith("@") ? listPackages(path) : (readLinkedPackage(path) ?? []);
  });
}

/** A folder and those above it, nearest first. */
export function* ancestorsOf(folder: string): Generator<string> {
  yield folder;
  if (dirname(folder) !== folder) yield* ancestorsOf(dirname(folder));
}

/**
 * The package that `import(name)` would reach from a folder. `require.resolve` cannot tell: it
 * obeys NODE_PATH, and fails for a package whose `exports` hide its package.json. `read` lets
 * many look-ups share their visits to the disk.
 */
export function findPackage(
  name: string,
  from: string,
  read = new Map<string, Package | undefined>(),
): Package | undefined {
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
    if (!read.has(folder)) read.set(folder, readLinkedPackage(folder));
    const found = read.get(folder);
    if (found !== undefined) return found;
  }
  return undefined;
}

function mainFile({ folder, json, problem }: Package): string {
  if (problem !== undefined) throw new Error(problem);
  const [exported] = loadResolveExports().exports({ name: "", ...json }, ".") ?? [];
  return exported === undefined
    ? createRequire(join(folder, "package.json")).resolve("./")
    : join(folder, exported);
}

/** Imports a package's main module, the same instance that the application would get. */
export async function importPackage(found: Package): Promise<unknown> {
  requireDescriptors(`Cannot load ${found.folder}`, DESCRIPTORS_FOR_IMPORT);
  return import(pathToFileURL(mainFile(found)).href);
}

/** As `importPackage`, without a wait. It throws for a module with a top-level `await`. */
export function requirePackage(found: Package): unknown {
  const file = mainFile(found);
  return createRequire(file)(file);
}
