import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { badConfig, isTree, plain } from "../../config/assignments.ts";
import { type Document, parseDocument, readText } from "../../config/document.ts";
import type { FileRecord } from "../../config/file.ts";
import { warn } from "../../diagnostics.ts";
import { codeOf } from "../../errors.ts";
import { searchPaths } from "./places.ts";
import { parsePythonLiteral } from "./python-literal.ts";
import { DASK_YAML } from "./yaml.ts";

const INHERITED = "DASK_INTERNAL_INHERIT_CONFIG";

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
export function readDaskFiles(env: NodeJS.ProcessEnv, topNames: readonly string[]): DaskFile[] {
  return searchPaths(env)
    .flatMap(filesAt)
    .map((file) => {
      const text = unlessUnreadable(file, () => readText(file));
      const words = (text ?? "")
        .replace(/^[ \t]*#.*/gm, "")
        .replaceAll("_", "-")
        .toLowerCase();
      if (text !== undefined && topNames.some((name) => words.includes(name))) {
        const document = parseDocument(file, text, DASK_YAML);
        return { file, status: "read", reason: "Dask's", document };
      }
      const why = text === undefined ? "it cannot be read" : "it says nothing about comms";
      return { file, status: "passed over", reason: `Dask's, but ${why}` };
    });
}

/** What a Dask process hands to its children. */
export function readInheritedConfig(env: NodeJS.ProcessEnv): Document[] {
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
export function readDaskVariables(env: NodeJS.ProcessEnv): Document[] {
  return Object.keys(env).flatMap((variable) => {
    const text = variable.startsWith("DASK_") ? env[variable] : undefined;
    if (text === undefined || text.trim() === "") return [];
    const name = variable.slice("DASK_".length).toLowerCase().replaceAll("__", ".");
    return { tree: { [name]: parsePythonLiteral(text) }, sourceOf: () => plain(variable) };
  });
}
