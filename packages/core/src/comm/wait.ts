import { abortedError } from "../errors.ts";
import { holdEventLoop, releaseEventLoop } from "./event-loop.ts";

/** Waits for `work` on a user's behalf: holds the event loop, and stops waiting when cancelled. */
export async function waitFor<Result>(
  work: Promise<Result>,
  operation: string,
  signal: AbortSignal | undefined,
): Promise<Result> {
  let cancel = (): void => {};
  holdEventLoop();
  try {
    return await new Promise<Result>((resolve, reject) => {
      work.then(resolve, reject);
      if (signal === undefined) return;
      cancel = () => reject(abortedError(operation, signal));
      if (signal.aborted) cancel();
      else signal.addEventListener("abort", cancel);
    });
  } finally {
    signal?.removeEventListener("abort", cancel);
    releaseEventLoop();
  }
}

export interface Deferred<Result> {
  /** Rejecting it when nobody waits is no unhandled rejection. */
  readonly promise: Promise<Result>;
  readonly resolve: (result: Result) => void;
  readonly reject: (error: unknown) => void;
}

export function deferred<Result = void>(): Deferred<Result> {
  let settlers!: Omit<Deferred<Result>, "promise">;
  const promise = new Promise<Result>((resolve, reject) => (settlers = { resolve, reject }));
  promise.catch(() => {});
  return { promise, ...settlers };
}
