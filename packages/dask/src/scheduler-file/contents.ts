import { open, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf } from "@commyard/core/backend";
import { isRecord } from "@commyard/core/internal";
import { ignore } from "../polling.ts";

/** A scheduler file: the scheduler's `identity` when it started. */
export interface SchedulerFileContents {
  readonly address: string;
  /** Of a cluster that made its own. Dask never writes one. */
  readonly secret?: string | undefined;
  readonly [field: string]: unknown;
}

/** Nothing else is taken for a secret, since the setting would read `file:` as a path to open. */
const SECRET = /^[\da-f]{64}$/;
/** The start of a scheduler file, as an interrupted writer leaves it. */
const UNFINISHED = /^(\{\s*("(type|id|address)".*|"[a-z]*)?)?$/s;

/** Gives nothing if there is no such file. */
export async function readText(path: string): Promise<string | undefined> {
  // Opening the folder makes an NFS client forget that it once found the file missing.
  await open(dirname(path)).then((folder) => folder.close(), ignore);
  try {
    return await readFile(path, "utf8");
  } catch (error) {
    // NFS reports ESTALE for a file that another host has just replaced.
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ESTALE") return undefined;
    throw error;
  }
}

/** A text that cannot be used as a scheduler file. */
export interface Unusable {
  readonly reason: string;
  /** Whether it is the remains of one, which may be replaced. */
  readonly isRemains: boolean;
}

export function parseContents(text: string): { contents: SchedulerFileContents } | Unusable {
  // Trimming also removes a byte order mark.
  const json = text.trim();
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    const reason = json === "" ? "it is empty" : "it is not complete JSON in UTF-8";
    return { reason, isRemains: UNFINISHED.test(json) };
  }
  if (!isRecord(value) || typeof value.address !== "string") {
    const isRemains = isRecord(value) && ("address" in value || /^\{\s*\}$/.test(json));
    return { reason: 'it has no "address"', isRemains };
  }
  const { address, secret } = value;
  if (secret !== undefined && (typeof secret !== "string" || !SECRET.test(secret))) {
    return { reason: 'its "secret" is not one that a cluster made', isRemains: false };
  }
  return { contents: { ...value, address } };
}
