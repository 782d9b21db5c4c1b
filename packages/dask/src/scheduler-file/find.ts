import { CommError } from "@commyard/core";
import { codeOf, messageOf, quote } from "@commyard/core/backend";
import {
  checkOptions,
  linkSignals,
  settingsOf,
  sleep,
  throwIfAborted,
} from "@commyard/core/internal";
import type { DialOptions } from "@commyard/rpc/internal";
import { ignore, pollDelay, timed, TIMED_RULES } from "../polling.ts";
import { parseContents, readText, type SchedulerFileContents } from "./contents.ts";
import { nobodyAnswers, type Owner, reachOwner } from "./owner.ts";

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

/**
 * Waits until the file at `path` names a live scheduler whose id is the one in the file. A missing,
 * partial or stale file is read again until `timeoutMs` has passed.
 */
export async function findScheduler(
  path: string,
  options: FindSchedulerOptions = {},
): Promise<FoundScheduler> {
  const { signal, timeoutMs } = options;
  checkOptions("findScheduler()", { signal, timeoutMs }, TIMED_RULES);
  const { address, contents, identity, comm } = await findOwner(path, options);
  await comm.close({ signal }).catch(() => comm.abort());
  return { address, contents, identity };
}

/** As `findScheduler`, but it leaves the comm open. */
export async function findOwner(
  path: string,
  { reject, signal, ...options }: FindSchedulerOptions,
): Promise<Owner> {
  const timeoutMs = options.timeoutMs ?? settingsOf(options).config.timeouts.connect;
  const check = async (deadline: AbortSignal | undefined): Promise<Owner | string> => {
    const text = await readText(path).catch((error: unknown) => {
      throw unreadable(path, error);
    });
    if (text === undefined) return "it does not exist";
    const parsed = parseContents(text);
    if ("reason" in parsed) return parsed.reason;
    const { contents } = parsed;
    const reach = (stop: AbortSignal) =>
      reachOwner(contents, { ...options, timeoutMs, signal: stop }).catch((error: unknown) => {
        if (stop.aborted) return nobodyAnswers(contents);
        throw error;
      });
    return reject?.(contents) ?? whileUnchanged(path, text, deadline, reach);
  };
  const outcome = await timed({ timeoutMs, signal }, async (deadline) => {
    let reason: string | undefined;
    for (let attempt = 3; ; attempt++) {
      const latest = await check(deadline);
      if (typeof latest !== "string") return latest;
      // A check that the deadline cut short says less than the one before it.
      if (reason === undefined || deadline?.aborted !== true) reason = latest;
      await sleep(pollDelay(attempt, LONGEST_POLL_MS), "The wait", deadline).catch(ignore);
      if (deadline?.aborted === true) return reason;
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

function unreadable(path: string, cause: unknown): CommError {
  const fix =
    codeOf(cause) === "EACCES"
      ? 'A file that holds a cluster\'s secret is private: its owner can admit a group with "chmod g+r".'
      : "Check the path.";
  return new CommError(
    "ERR_BAD_ARGUMENT",
    `Cannot read the scheduler file ${quote(String(path))}: ${codeOf(cause) ?? messageOf(cause)}. ${fix}`,
    { cause },
  );
}

/** Runs `work` with a signal that aborts once the file no longer holds `text`, or `stop` does. */
async function whileUnchanged<T>(
  path: string,
  text: string,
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
