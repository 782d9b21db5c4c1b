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
    const stopWatching = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
    };
    const giveUp = (error: unknown) => {
      stopWatching();
      reject(error);
      controller.abort(error);
    };
    const cancel = () => giveUp(abortedError(operation, signal as AbortSignal));
    const timer = setTimeout(() => giveUp(bounds.timeoutError()), bounds.timeoutMs);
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
