import { CommError, type WaitOptions } from "@commyard/core";
import { codeOf, messageOf } from "@commyard/core/backend";
import { linkSignals, RULES, sleep, untilAborted } from "@commyard/core/internal";

export interface TimedOptions extends WaitOptions {
  /** Rejects with `ERR_PEER_TIMEOUT` after this long. There is no limit by default. */
  readonly timeoutMs?: number | undefined;
}

export const WAIT_RULES = { signal: RULES.signal };
export const TIMED_RULES = { ...WAIT_RULES, timeoutMs: RULES.duration };

/**
 * Gives `work` a signal that also aborts at the deadline. Unlike `bounded` it lets the work end by
 * itself, so what the work has already taken from the scheduler is never dropped.
 */
export async function timed<Result>(
  { signal, timeoutMs = Infinity }: TimedOptions,
  work: (signal: AbortSignal | undefined) => Promise<Result>,
): Promise<Result> {
  if (timeoutMs >= 2 ** 31) return work(signal);
  const limit = linkSignals(signal);
  const expiry = new Error("timeoutMs has passed.");
  sleep(timeoutMs, "The wait", limit.signal).then(() => limit.abort(expiry), ignore);
  try {
    return await work(limit.signal);
  } catch (error) {
    if (codeOf(error) !== "ERR_ABORTED" || limit.signal.reason !== expiry) throw error;
    throw new CommError("ERR_PEER_TIMEOUT", messageOf(error));
  } finally {
    limit.release();
    limit.abort();
  }
}

/** Runs tasks one at a time, in call order. */
export class SerialQueue {
  #last: Promise<unknown> = Promise.resolve();

  /** `signal` cancels the task only while it is still queued. */
  run<T>(operation: string, signal: AbortSignal | undefined, task: () => Promise<T>): Promise<T> {
    const previous = this.#last;
    const result = untilAborted(previous, operation, signal).then(task);
    this.#last = Promise.allSettled([previous, result]).then(ignore);
    return result;
  }
}

/** The pause before the next of a series of polls: short at first, `longestMs` at most. */
export function pollDelay(attempt: number, longestMs: number): number {
  return Math.min(2 ** attempt, longestMs);
}

export function ignore(): void {}
