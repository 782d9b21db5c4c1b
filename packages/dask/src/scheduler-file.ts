import { open, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { CommError, type CommErrorCode } from "@commyard/core";
import { codeOf, messageOf, quote } from "@commyard/core/backend";
import {
  checkOptions,
  isRecord,
  linkSignals,
  settingsOf,
  sleep,
  throwIfAborted,
} from "@commyard/core/internal";
import { rpc } from "@commyard/rpc";
import type { DialOptions } from "@commyard/rpc/internal";
import { ignore, pollDelay, timed, TIMED_RULES } from "./polling.ts";

/** A scheduler file: the scheduler's `identity` when it started. */
export interface SchedulerFileContents {
  readonly address: string;
  readonly [field: string]: unknown;
}

export interface FindSchedulerOptions extends DialOptions {
  /** Says why a file is not the expected one, so that the wait goes on; nothing if it is. */
  readonly reject?: ((contents: SchedulerFileContents) => string | undefined) | undefined;
}

export interface FoundScheduler {
  readonly address: string;
  readonly contents: SchedulerFileContents;
  /** What the peer at `address` answered just now. */
  readonly identity: Readonly<Record<string, unknown>>;
}

const LONGEST_POLL_MS = 100;
/** What a dead or foreign peer at a stale file's address can cause. */
const STALE_FILE_ERRORS: readonly CommErrorCode[] = [
  "ERR_ABORTED",
  "ERR_COMM_CLOSED",
  "ERR_CONNECT_FAILED",
  "ERR_CONNECT_TIMEOUT",
  "ERR_HANDSHAKE_TIMEOUT",
  "ERR_MESSAGE_TOO_LARGE",
  "ERR_PROTOCOL",
  "ERR_REMOTE",
];

/**
 * Waits until the file at `path` names a live scheduler whose id is the one in the file. A missing,
 * partial or stale file is read again until `timeoutMs` has passed.
 */
export async function findScheduler(
  path: string,
  { reject, signal, ...options }: FindSchedulerOptions = {},
): Promise<FoundScheduler> {
  checkOptions("findScheduler()", { signal, timeoutMs: options.timeoutMs }, TIMED_RULES);
  const timeoutMs = options.timeoutMs ?? settingsOf(options).config.timeouts.connect;
  const look = async (deadline: AbortSignal | undefined): Promise<FoundScheduler | string> => {
    const text = await readText(path);
    const contents = text === undefined ? "it does not exist" : parse(text);
    if (typeof contents === "string") return contents;
    const check = (changed: AbortSignal) => confirm(contents, options, changed);
    return reject?.(contents) ?? whileUnchanged(path, text, deadline, check);
  };
  const outcome = await timed({ timeoutMs, signal }, async (deadline) => {
    let obstacle: string | undefined;
    for (let attempt = 3; ; attempt++) {
      const latest = await look(deadline);
      if (typeof latest !== "string") return latest;
      // A look that the deadline cut short says less than the one before it.
      if (obstacle === undefined || deadline?.aborted !== true) obstacle = latest;
      await sleep(pollDelay(attempt, LONGEST_POLL_MS), "The wait", deadline).catch(ignore);
      if (deadline?.aborted === true) return obstacle;
    }
  });
  if (typeof outcome !== "string") return outcome;
  const file = `the scheduler file ${quote(path)}`;
  throwIfAborted(`Waiting for ${file}`, signal);
  throw new CommError(
    "ERR_CONNECT_TIMEOUT",
    `Gave up on ${file} after ${timeoutMs} ms: ${outcome}. ` +
      "Start the scheduler with that file, on a file system that this process shares, or allow more time.",
  );
}

async function readText(path: string): Promise<string | undefined> {
  // Opening the folder makes an NFS client forget that it once found the file missing.
  await (async () => (await open(dirname(path))).close())().catch(ignore);
  try {
    return await readFile(path, "utf8");
  } catch (error) {
    // NFS reports ESTALE for a file that another host has just replaced.
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ESTALE") return undefined;
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      `Cannot read the scheduler file ${quote(String(path))}: ${codeOf(error) ?? messageOf(error)}. Check the path and its permissions.`,
      { cause: error },
    );
  }
}

/** The contents, or why the text is not a scheduler file yet. */
function parse(text: string): SchedulerFileContents | string {
  // Trimming also removes a byte order mark.
  const json = text.trim();
  if (json === "") return "it is empty";
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    return "it is not complete JSON in UTF-8";
  }
  if (!isRecord(value) || typeof value.address !== "string") return 'it has no "address"';
  return { ...value, address: value.address };
}

/** Runs `work` with a signal that aborts once the file no longer holds `text`, or `stop` does. */
async function whileUnchanged<T>(
  path: string,
  text: string | undefined,
  stop: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const done = linkSignals(stop);
  const { signal } = done;
  const watch = async (): Promise<void> => {
    // Polled, because a watcher misses what other NFS clients write.
    do await sleep(LONGEST_POLL_MS, "The wait", signal);
    while ((await readText(path)) === text);
  };
  void watch()
    .catch(ignore)
    .then(() => done.abort());
  return work(signal).finally(() => {
    done.release();
    done.abort();
  });
}

/** The scheduler, or why the peer at the file's address is not it. */
async function confirm(
  contents: SchedulerFileContents,
  options: DialOptions,
  signal: AbortSignal,
): Promise<FoundScheduler | string> {
  const { address, id } = contents;
  const peer = rpc(address, options);
  const names = `it names ${quote(address)}`;
  try {
    const identity = await peer.call("identity", {}, { signal });
    if (!isRecord(identity)) return `${names}, which is not a scheduler`;
    if (typeof id === "string" && identity.id !== id) {
      return `${names}, which now belongs to ${quote(String(identity.id))} and not ${quote(id)}, so it is left from an earlier run`;
    }
    return { address, contents, identity };
  } catch (error) {
    if (!(error instanceof CommError) || !STALE_FILE_ERRORS.includes(error.code)) throw error;
    return `${names}, where no scheduler answers, so it may be left from an earlier run`;
  } finally {
    await peer.close({ signal });
  }
}
