import {
  existsSync,
  linkSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { resolve } from "node:path";
import { CommError } from "@commyard/core";
import { codeOf, messageOf, quote } from "@commyard/core/backend";
import { warn } from "@commyard/core/internal";
import type { DialOptions } from "@commyard/rpc/internal";
import { parseContents, readText, type SchedulerFileContents } from "./contents.ts";
import { type Owner, reachOwner } from "./owner.ts";

/** A listener that exists accepts at once, even if it is slow to answer. */
const PROBE_TIMEOUTS = { timeoutMs: 1000, handshakeTimeoutMs: 10_000 };
const MOST_ATTEMPTS = 5;

/** The scheduler file belongs to a scheduler or rendezvous that still answers. */
export class FileInUse extends Error {
  readonly owner: Owner["identity"];

  constructor(owner: Owner["identity"]) {
    super("The file is in use");
    this.owner = owner;
  }
}

/**
 * Makes the file appear whole, in place of a stale one but never of a live one. Gives the function
 * that removes it unless it has been replaced; that also runs when the process exits. `options`
 * are for asking an earlier file's owner whether it lives.
 */
export async function publishSchedulerFile(
  file: string,
  contents: SchedulerFileContents,
  options: DialOptions,
): Promise<() => void> {
  const path = resolve(file);
  const text = `${JSON.stringify(contents, null, 2)}\n`;
  const isPrivate = contents.secret !== undefined;
  try {
    for (let attempt = 1; !createExclusively(path, text, isPrivate); attempt++) {
      const found = (await readText(path)) ?? "";
      await requireStale(path, found, contents, options);
      if (attempt === MOST_ATTEMPTS) throw new Error("something else keeps replacing it");
      removeIfUnchanged(path, found);
    }
    if (isPrivate) warnIfExposed(path);
  } catch (cause) {
    if (cause instanceof CommError) throw cause;
    throw new CommError(
      "ERR_CLUSTER",
      `Cannot write the scheduler file ${quote(path)}: ${codeOf(cause) ?? messageOf(cause)}. Choose a path of your own, in a folder that exists and that every host shares.`,
      { cause },
    );
  }

  const withdraw = (): void => {
    process.off("exit", withdraw);
    try {
      removeIfUnchanged(path, text);
    } catch {
      // A file that stays is stale, and readers wait through that.
    }
  };
  process.on("exit", withdraw);
  return withdraw;
}

/** Gives false if the path is taken. Unlike a rename, a link lets only one of two writers win. */
function createExclusively(path: string, text: string, isPrivate: boolean): boolean {
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  try {
    writeFileSync(draft, text, { flag: "wx", flush: true, mode: isPrivate ? 0o600 : 0o666 });
    try {
      linkSync(draft, path);
    } catch (error) {
      if (codeOf(error) === "EEXIST" || existsSync(path)) return false;
      // Some file systems have no hard links.
      renameSync(draft, path);
    }
    return true;
  } finally {
    rmSync(draft, { force: true });
  }
}

function warnIfExposed(path: string): void {
  if ((statSync(path).mode & 0o004) === 0) return;
  warn({
    code: "COMMYARD_SECRET_EXPOSED",
    subject: path,
    message: `The scheduler file ${quote(path)} holds the cluster's secret, but its file system lets every user read it. Choose a path on one that keeps permissions.`,
  });
}

/** Synchronous, since it also runs when the process exits. */
function removeIfUnchanged(path: string, text: string): void {
  try {
    if (readFileSync(path, "utf8") === text) rmSync(path);
  } catch (error) {
    if (codeOf(error) !== "ENOENT" && codeOf(error) !== "ESTALE") throw error;
  }
}

/** Throws unless `text` is a scheduler file whose owner is gone, or the remains of one. */
async function requireStale(
  path: string,
  text: string,
  own: SchedulerFileContents,
  options: DialOptions,
): Promise<void> {
  const parsed = parseContents(text);
  if ("reason" in parsed) {
    if (parsed.isRemains) return;
    throw new CommError(
      "ERR_CLUSTER",
      `${quote(path)} exists and is not a scheduler file, so it was left alone. Choose another path.`,
    );
  }
  // An earlier run had the same port.
  if (parsed.contents.address === own.address) return;
  const owner = await reachOwner(parsed.contents, { ...options, ...PROBE_TIMEOUTS }).catch(
    (cause: unknown) => {
      if (codeOf(cause) === "ERR_ABORTED") throw cause;
      throw new CommError(
        "ERR_CLUSTER",
        `Cannot tell whether the scheduler file ${quote(path)} is still in use. Remove it if it is not. ${messageOf(cause)}`,
        { cause },
      );
    },
  );
  if (typeof owner === "string") return;
  owner.comm.abort();
  throw inUseError(path, owner, own);
}

function inUseError(path: string, { address, identity }: Owner, own: SchedulerFileContents) {
  const { host, pid, run_id: runId } = identity;
  const where = typeof host === "string" ? ` (pid ${Number(pid)} on ${quote(host)})` : "";
  const holder = `${quote(address)}${where}`;
  const message =
    runId === own.run_id
      ? `The run ${quote(String(runId))} already has a rendezvous, at ${holder}, named in ${quote(path)}. Only one process may host it: check that one launcher gives out the ranks.`
      : `The scheduler file ${quote(path)} belongs to ${holder}, which is still running. Stop it, or choose another file.`;
  return new CommError("ERR_CLUSTER", message, { cause: new FileInUse(identity) });
}
