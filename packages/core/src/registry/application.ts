import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { CommError, quote } from "../errors.ts";
import { CORE_PACKAGE, isFirstPartyName } from "./first-party.ts";
import { ancestorsOf, dependenciesOf, type Package, readPackage } from "./packages.ts";

/** The program that a registry serves, and the places from which its packages can be reached. */
export interface Application {
  /** The folder of its package.json. */
  readonly root: string;
  /** Where its settings file may be. The first folder that has one wins. */
  readonly settingsFolders: readonly string[];
  /** A settings file here gets a warning if it does not apply, since a user may expect it to. */
  readonly workingDirectory: string | undefined;
  /** Its own packages, strongest first. Their dependencies count as asked for. */
  readonly anchors: readonly Package[];
  /** The command or process manager that runs it. */
  readonly tool: Package | undefined;
  /** The other packages whose code was running when the registry was made. */
  readonly callers: readonly Package[];
  /** The projects, workspaces or global prefixes in which it, core and the command are installed. */
  readonly installations: readonly string[];
  /** The folders of core and of the command, beside which a package manager puts their siblings. */
  readonly lookUpFrom: readonly string[];
}

const NODE_MODULES = `${sep}node_modules${sep}`;
const STACK_FRAMES = 40;

/**
 * The application is the package of the entry script. When that is a tool, such as a test runner
 * or a process manager, it is the working directory's package and the package that is calling.
 */
export function findApplication(root?: string): Application {
  const script = entryScript();
  const entry = script === undefined ? undefined : enclosingPackage(dirname(script));
  const tool = entry !== undefined && isTool(entry) ? entry : undefined;
  const running = distinct(unique(callingFiles().map(dirname)).map(enclosingPackage));
  const core = running.find(({ json }) => json.name === CORE_PACKAGE);

  const folder = root === undefined ? undefined : existingFolder(root);
  const start = folder ?? (entry === undefined || tool ? process.cwd() : entry.folder);
  const home = start === entry?.folder ? entry : enclosingPackage(start);
  const program = folder === undefined ? loadedProgram(entry, running, core, home) : undefined;
  const anchors = distinct([home, program]);

  // The command and the workers that it starts must agree on one file, whatever code they run.
  const command = isFirstPartyName(tool?.json.name) ? tool : undefined;
  const folders = unique([folder ?? home?.folder ?? start, command ? undefined : program?.folder]);
  const workspaces = folders.map(workspaceAbove);
  // What is installed beside a test runner or a process manager is not the application's.
  const installed = [command, core];
  return {
    root: folder ?? anchors[0]?.folder ?? start,
    settingsFolders: unique(folders.flatMap((one, index) => [one, workspaces[index]])),
    workingDirectory: folder === undefined ? workingDirectory() : undefined,
    anchors: anchors.length > 0 ? anchors : [{ folder: start, json: {} }],
    tool,
    callers: running.filter((one) => one !== core && (folder === undefined || isTool(one))),
    installations: unique([...workspaces, ...installed.map(installationOf)]),
    lookUpFrom: unique(installed.map((one) => installationOf(one) && one?.folder)),
  };
}

/**
 * The package that the entry script has loaded, if that script is only a loader: a tool, or one from
 * outside the project in which core is installed. It is the outermost caller that is not a library.
 */
function loadedProgram(
  entry: Package | undefined,
  running: readonly Package[],
  core: Package | undefined,
  home: Package | undefined,
): Package | undefined {
  const project = installationOf(core);
  if (entry && !isTool(entry) && join(entry.folder, sep).startsWith(project ?? ""))
    return undefined;
  const caller = running.findLast((one) => !isTool(one) && one.folder !== entry?.folder);
  return caller ?? (home === undefined && project !== undefined ? readPackage(project) : undefined);
}

function unique(folders: readonly (string | undefined)[]): string[] {
  return [...new Set(folders.flatMap((folder) => (folder === undefined ? [] : resolve(folder))))];
}

function distinct(packages: readonly (Package | undefined)[]): Package[] {
  return [...new Map(packages.flatMap((one) => (one ? [[one.folder, one]] : []))).values()];
}

function existingFolder(root: string): string {
  if (existsSync(root) && statSync(root).isDirectory()) return realpathSync(root);
  throw new CommError(
    "ERR_BAD_ARGUMENT",
    `createRegistry() needs root to be the application's folder, and ${quote(root)} is not a folder.`,
  );
}

/** Gives nothing if the folder has been deleted since the process started in it. */
function workingDirectory(): string | undefined {
  return existsSync(".") && statSync(".").nlink > 0 ? process.cwd() : undefined;
}

function entryScript(): string | undefined {
  const script = process.argv[1];
  const evaluated = process.execArgv.some((flag) => /^(-e|-p|-pe|--eval|--print)(=|$)/.test(flag));
  if (script === undefined || evaluated) return undefined;
  // `node main` runs main.js, and `node .` a folder's main module.
  const found = [resolve(script, "package.json"), script, `${script}.js`].find(existsSync);
  return found === undefined ? undefined : realpathSync(found);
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
  return folder.includes(NODE_MODULES) || isFirstPartyName(json.name);
}

/** The parent of the outermost node_modules above a package, with a final separator. */
function installationOf(installed: Package | undefined): string | undefined {
  // Under Plug'n'Play that is an archive in Yarn's cache, which holds nothing else.
  if (process.versions.pnp !== undefined) return undefined;
  const end = installed?.folder.indexOf(NODE_MODULES) ?? -1;
  return end < 0 ? undefined : installed?.folder.slice(0, end + 1);
}

/** The root of the npm, Yarn or pnpm workspace that a folder lies in. */
function workspaceAbove(folder: string): string | undefined {
  for (const ancestor of ancestorsOf(folder)) {
    const isDeclared = readPackage(ancestor)?.json.workspaces !== undefined;
    const marker = join(ancestor, isDeclared ? "package.json" : "pnpm-workspace.yaml");
    if (!existsSync(marker)) continue;
    // In a shared folder such as /tmp, another user's files must not configure this program.
    const trusted = [0, process.getuid?.(), statSync(folder).uid];
    return trusted.includes(statSync(marker).uid) ? ancestor : undefined;
  }
  return undefined;
}

/**
 * The source files on the call stack, innermost first, so the first is core's own. They show which
 * library is calling, which the entry script and the working directory cannot.
 */
function callingFiles(): string[] {
  const { stackTraceLimit } = Error;
  const prepare: unknown = Reflect.get(Error, "prepareStackTrace");
  // Reflect.set does not throw under --frozen-intrinsics, where the stack stays text.
  Reflect.set(Error, "stackTraceLimit", STACK_FRAMES);
  Reflect.set(Error, "prepareStackTrace", (_error: Error, sites: NodeJS.CallSite[]) => sites);
  const sites: unknown = new Error().stack;
  Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  Reflect.set(Error, "prepareStackTrace", prepare);

  const names = Array.isArray(sites) ? (sites as NodeJS.CallSite[]) : [];
  return [...new Set(names.map((site) => site.getFileName() ?? ""))]
    .map((name) => (name.startsWith("file:///") ? fileURLToPath(name) : name))
    .filter((name) => isAbsolute(name));
}
