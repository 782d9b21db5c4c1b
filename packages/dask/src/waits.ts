import { abortedError } from "@commyard/core/internal";

export function throwIfAborted(operation: string, signal: AbortSignal | undefined): void {
  if (signal?.aborted === true) throw abortedError(operation, signal);
}

/** Waits for `work` until `signal` aborts. The work itself goes on. */
export function untilAborted<T>(
  work: Promise<T>,
  operation: string,
  signal: AbortSignal | undefined,
): Promise<T> {
  if (signal === undefined) return work;
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(abortedError(operation, signal));
    if (signal.aborted) cancel();
    else signal.addEventListener("abort", cancel, { once: true });
    work.finally(() => signal.removeEventListener("abort", cancel)).then(resolve, reject);
  });
}

/** Runs `work` with a signal that aborts after `timeoutMs`, or when `signal` does. */
export async function withDeadline<T>(
  timeoutMs: number,
  signal: AbortSignal | undefined,
  work: (deadline: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const stop = (): void => deadline.abort(signal?.reason);
  // Node fires a longer timer at once.
  const timer = setTimeout(stop, Math.min(timeoutMs, 2 ** 31 - 1));
  signal?.addEventListener("abort", stop);
  if (signal?.aborted === true) stop();
  try {
    return await work(deadline.signal);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
  }
}

/** Runs tasks one at a time, in call order. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  /** `signal` cancels only the wait for the turn; after that it is the task's business. */
  take<T>(operation: string, signal: AbortSignal | undefined, task: () => Promise<T>): Promise<T> {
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
