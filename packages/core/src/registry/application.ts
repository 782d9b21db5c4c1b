import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { CommError, quote } from "../errors.ts";
import { isRecord } from "../options.ts";
import { ancestorsOf, type Package, readPackage } from "./packages.ts";

export interface Application {
  /** Where its package.json and configuration file are. */
  readonly root: string;
  /** The packages whose dependencies are searched for backends, strongest first. */
  readonly anchors: readonly Package[];
}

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

/**
 * The application is the package of the entry script. When that is a tool, such as a test runner
 * or the commyard command, it is the working directory's package, and the tool's backends count too.
 */
export function findApplication(root?: string): Application {
  const script = entryScript();
  const entry = script === undefined ? undefined : enclosingPackage(dirname(script));
  const tool = entry !== undefined && isTool(entry) ? entry : undefined;

  const withTool = (own: Package) => (tool === undefined ? [own] : [own, tool]);

  if (root !== undefined) {
    const folder = existingFolder(root);
    return { root: folder, anchors: withTool(enclosingPackage(folder) ?? { folder, json: {} }) };
  }
  if (entry !== undefined && tool === undefined) return { root: entry.folder, anchors: [entry] };
  const own = enclosingPackage(process.cwd()) ?? { folder: process.cwd(), json: {} };
  return { root: own.folder, anchors: withTool(own) };
}

function existingFolder(root: string): string {
  if (existsSync(root) && statSync(root).isDirectory()) return realpathSync(root);
  throw new CommError(
    "ERR_BAD_ARGUMENT",
    `createRegistry() needs root to be the application's folder, and ${quote(root)} is not a folder.`,
  );
}

function entryScript(): string | undefined {
  const script = process.argv[1];
  const evaluated = process.execArgv.some((flag) => /^(-e|-p|-pe|--eval|--print)(=|$)/.test(flag));
  if (script === undefined || evaluated) return undefined;
  // `node main` runs main.js, and `node .` a folder's main module.
  for (const candidate of [resolve(script, "package.json"), script, `${script}.js`]) {
    try {
      return realpathSync(candidate);
    } catch {
      continue;
    }
  }
  return undefined;
}

/** Looks past a package.json that only marks a folder's module type, as builds leave in dist/. */
function enclosingPackage(folder: string): Package | undefined {
  let nearest: Package | undefined;
  for (const ancestor of ancestorsOf(folder)) {
    const found = readPackage(ancestor);
    if (found === undefined) continue;
    if (found.json.name !== undefined || dependenciesOf(found, true).length > 0) return found;
    nearest ??= found;
  }
  return nearest;
}

function isTool({ folder, json }: Package): boolean {
  return (
    folder.split(sep).includes("node_modules") ||
    (typeof json.name === "string" && json.name.startsWith("@commyard/"))
  );
}
