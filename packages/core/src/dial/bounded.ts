import { abortedError, type CommError } from "../errors.ts";

export interface Bounds<Result> {
  /** Names the wait in the error for a cancellation. */
  readonly operation: string;
  readonly signal: AbortSignal | undefined;
  readonly timeoutMs: number;
  timeoutError(): CommError;
  /** Frees a result that arrives after the wait has ended. */
  discard?(late: Result): unknown;
}

/**
 * Waits for work that a plugin or the system does, and ends the wait on time even if the work
 * ignores its signal. That signal never aborts once the work has succeeded.
 */
export function bounded<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
  bounds: Bounds<Result>,
): Promise<Result> {
  const { operation, signal } = bounds;
  if (signal?.aborted) return Promise.reject(abortedError(operation, signal));

  return new Promise((resolve, reject) => {
    const controller = new AbortController();
    let lastTurn: NodeJS.Immediate | undefined;
    const stopWatching = () => {
      clearTimeout(timer);
      clearImmediate(lastTurn);
      signal?.removeEventListener("abort", cancel);
    };
    const giveUp = (error: unknown) => {
      stopWatching();
      reject(error);
      controller.abort(error);
    };
    const cancel = () => giveUp(abortedError(operation, signal as AbortSignal));
    // The extra turn lets work that finished while this process was busy be seen first.
    const expire = () => (lastTurn = setImmediate(() => giveUp(bounds.timeoutError())));
    const timer = setTimeout(expire, bounds.timeoutMs);
    signal?.addEventListener("abort", cancel);

    const finish = async () => {
      const result = await work(controller.signal);
      stopWatching();
      if (controller.signal.aborted) await bounds.discard?.(result);
      else resolve(result);
    };
    finish().catch(giveUp);
  });
}
