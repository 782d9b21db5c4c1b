import { randomUUID } from "node:crypto";
import {
  closeSync,
  existsSync,
  linkSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { CommError } from "@commyard/core";
import { codeOf, messageOf, quote } from "@commyard/core/backend";
import { isRecord } from "@commyard/core/internal";
import { greet, type Identity } from "../greet.ts";
import type { Network } from "../network.ts";
import { clusterError } from "../wording.ts";

/** A listener that exists accepts at once, even if it is slow to answer. */
const PROBE_CONNECT_MS = 1000;
const PROBE_ANSWER_MS = 10_000;
const MOST_ATTEMPTS = 5;
/** What a dead or foreign peer at a stale file's address can cause. */
const NOBODY_THERE =
  /^ERR_(BAD_ADDRESS|COMM_CLOSED|CONNECT_|HANDSHAKE_|MESSAGE_TOO_LARGE|PROTOCOL)/;

/** The scheduler file belongs to a scheduler or rendezvous that still answers. */
export class FileInUse extends Error {
  readonly owner: Identity;

  constructor(owner: Identity) {
    super("The file is in use");
    this.owner = owner;
  }
}

/**
 * Makes the file appear whole, in place of a stale one but never of a live one. Gives the function
 * that removes it unless it has been replaced; that also runs when the process exits.
 */
export async function publishSchedulerFile(
  file: string,
  identity: Identity,
  network: Network,
  signal: AbortSignal | undefined,
): Promise<() => void> {
  const path = resolve(file);
  const text = `${JSON.stringify(identity, null, 2)}\n`;
  try {
    for (let attempt = 1; !createExclusively(path, text); attempt++) {
      const found = readIfPresent(path);
      const owner = await liveOwner(path, found ?? "", network, signal);
      if (owner !== undefined) throw inUseError(path, owner, identity);
      if (attempt === MOST_ATTEMPTS) throw new Error("something else keeps replacing it");
      removeIfUnchanged(path, found);
    }
  } catch (error) {
    if (error instanceof CommError) throw error;
    throw clusterError(
      `Cannot write the scheduler file ${quote(path)}: ${codeOf(error) ?? messageOf(error)}. Choose a path in a folder that exists and that every host shares.`,
      error,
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
function createExclusively(path: string, text: string): boolean {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    writeFileSync(draft, text, { flag: "wx", flush: true });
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

function readIfPresent(path: string): string | undefined {
  try {
    // Opening the folder makes an NFS client forget that it once found the file missing.
    closeSync(openSync(dirname(path), "r"));
  } catch {
    // A folder may let its files be read and still refuse to be listed.
  }
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ESTALE") return undefined;
    throw error;
  }
}

function removeIfUnchanged(path: string, text: string | undefined): void {
  if (text !== undefined && readIfPresent(path) === text) rmSync(path, { force: true });
}

async function liveOwner(
  path: string,
  text: string,
  network: Network,
  signal: AbortSignal | undefined,
): Promise<Identity | undefined> {
  const contents = parseLeftover(path, text.trim());
  if (typeof contents.address !== "string") return undefined;
  try {
    const { comm, identity } = await greet(network, contents.address, {
      timeoutMs: PROBE_CONNECT_MS,
      answerMs: PROBE_ANSWER_MS,
      signal,
    });
    comm.abort();
    const isOwner =
      contents.id === undefined ? identity.type === "Scheduler" : identity.id === contents.id;
    return isOwner ? { ...identity, address: contents.address } : undefined;
  } catch (error) {
    if (NOBODY_THERE.test(codeOf(error) ?? "")) return undefined;
    if (codeOf(error) === "ERR_ABORTED") throw error;
    throw clusterError(
      `Cannot tell whether the scheduler file ${quote(path)} is still in use. Remove it if it is not. ${messageOf(error)}`,
      error,
    );
  }
}

/** Throws unless the text is a scheduler file or what an interrupted writer leaves of one. */
function parseLeftover(path: string, text: string): Readonly<Record<string, unknown>> {
  try {
    const value: unknown = JSON.parse(text);
    if (isRecord(value) && ("address" in value || Object.keys(value).length === 0)) return value;
  } catch {
    if (/^(\{\s*("(type|id|address)".*|"[a-z]*)?)?$/s.test(text)) return {};
  }
  throw clusterError(
    `${quote(path)} exists and is not a scheduler file, so it was left alone. Choose another path.`,
  );
}

function inUseError(path: string, owner: Identity, own: Identity): CommError {
  const where =
    typeof owner.host === "string" ? ` (pid ${Number(owner.pid)} on ${quote(owner.host)})` : "";
  const holder = `${quote(String(owner.address))}${where}`;
  const message =
    owner.run_id === own.run_id
      ? `The run ${quote(String(own.run_id))} already has a rendezvous, at ${holder}, named in ${quote(path)}. Only one process may host it: check that one launcher gives out the ranks.`
      : `The scheduler file ${quote(path)} belongs to ${holder}, which is still running. Stop it, or choose another file.`;
  return clusterError(message, new FileInUse(owner));
}
