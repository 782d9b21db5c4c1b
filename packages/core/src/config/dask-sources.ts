import { readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { warn } from "../diagnostics.ts";
import { codeOf } from "../errors.ts";
import { badConfig, isTree, plain } from "./assignments.ts";
import { parseDocument, readText, type Document } from "./document.ts";
import type { Environment } from "./environment.ts";
import type { FileRecord } from "./file.ts";
import { parsePythonLiteral } from "./python-literal.ts";

const INHERITED = "DASK_INTERNAL_INHERIT_CONFIG";

/** Weakest first. The active Python environment stands in for `sys.prefix`. */
function searchPaths(env: Environment): string[] {
  const prefix = env.VIRTUAL_ENV || env.CONDA_PREFIX;
  const paths = [
    env.DASK_ROOT_CONFIG || "/etc/dask",
    prefix && join(prefix, "etc", "dask"),
    unlessUnreadable("~", () => join(env.HOME || homedir(), ".config", "dask")),
    env.DASK_CONFIG,
  ].flatMap((path) => (path ? [resolve(path)] : []));
  return paths.filter((path, index) => paths.lastIndexOf(path) === index);
}

/** Dask skips what it cannot read. So do we, but only a missing file is skipped in silence. */
function unlessUnreadable<Result>(path: string, read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) !== "EACCES") return undefined;
    const message = `Dask's settings in ${plain(path)} have no effect: this user may not read them.`;
    warn({ code: "COMMYARD_DASK_SETTING_IGNORED", subject: path, message });
    return undefined;
  }
}

function filesAt(path: string): string[] {
  // A home folder that cannot be entered is usual for a service, and says nothing about Dask.
  let isFolder: boolean | undefined;
  try {
    isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  } catch {
    return [];
  }
  if (!isFolder) return isFolder === undefined ? [] : [path];
  const names = unlessUnreadable(path, () => readdirSync(path)) ?? [];
  return names
    .filter((name) => /\.(json|ya?ml)$/i.test(name))
    .sort()
    .map((name) => join(path, name));
}

export interface DaskFile extends FileRecord {
  readonly document?: Document;
}

/** Dask's files, weakest first. One that mentions none of `topNames` is not even parsed. */
export function readDaskFiles(env: Environment, topNames: readonly string[]): DaskFile[] {
  return searchPaths(env)
    .flatMap(filesAt)
    .map((file) => {
      const text = unlessUnreadable(file, () => readText(file));
      const words = (text ?? "")
        .replace(/^[ \t]*#.*/gm, "")
        .replaceAll("_", "-")
        .toLowerCase();
      if (text !== undefined && topNames.some((name) => words.includes(name))) {
        const document = parseDocument(file, text, "dask");
        return { file, status: "read", reason: "Dask's", document };
      }
      const why = text === undefined ? "it cannot be read" : "it says nothing about comms";
      return { file, status: "passed over", reason: `Dask's, but ${why}` };
    });
}

/** What a Dask process hands to its children. */
export function readInheritedConfig(env: Environment): Document[] {
  if (!env[INHERITED]) return [];
  try {
    // Python writes floats that JSON has no word for.
    const json = Buffer.from(env[INHERITED], "base64url")
      .toString()
      .replace(/("(?:[^"\\]|\\.)*")|-?Infinity|NaN/g, (word, text?: string) => text ?? `"${word}"`);
    const tree: unknown = JSON.parse(json);
    if (isTree(tree)) return [{ tree, sourceOf: () => INHERITED }];
  } catch {
    // The parser's message would quote the text, which may hold a private key.
  }
  throw badConfig(`Cannot read ${INHERITED}: it is not base64 of a JSON object. Unset it.`);
}

/** One document for each `DASK_*` variable, in the environment's order. An empty one is unset. */
export function readDaskVariables(env: Environment): Document[] {
  return Object.keys(env).flatMap((variable) => {
    const text = variable.startsWith("DASK_") ? env[variable] : undefined;
    if (text === undefined || text.trim() === "") return [];
    const name = variable.slice("DASK_".length).toLowerCase().replaceAll("__", ".");
    return { tree: { [name]: parsePythonLiteral(text) }, sourceOf: () => plain(variable) };
  });
}
