import { setMaxListeners } from "node:events";

/** How long to wait for a peer's last word. It may be frozen, and nothing depends on it. */
export const FAREWELL_MS = 5000;

export function ignore(): void {}

/** A signal that aborts when any of `signals` does. `release` detaches it from them. */
export function linkSignals(
  ...signals: (AbortSignal | undefined)[]
): AbortController & { release: () => void } {
  const controller = new AbortController();
  // Closing gives one signal to every comm at once.
  setMaxListeners(0, controller.signal);
  const forward = (event: Event) => controller.abort((event.target as AbortSignal).reason);
  for (const signal of signals) {
    if (signal?.aborted === true) controller.abort(signal.reason);
    signal?.addEventListener("abort", forward);
  }
  return Object.assign(controller, {
    release() {
      for (const signal of signals) signal?.removeEventListener("abort", forward);
    },
  });
}

/** One time limit for a series of steps. */
export class Deadline {
  readonly #end: number;

  constructor(timeoutMs: number) {
    this.#end = performance.now() + timeoutMs;
  }

  /** Never below 1, so that it is a valid timeout. */
  get remainingMs(): number {
    return Math.max(1, Math.ceil(this.#end - performance.now()));
  }
}
