import { performance } from "node:perf_hooks";

/**
 * How long a close waits for the peer's answer. The peer may be frozen, and the answer is optional.
 */
export const CLOSE_WAIT_MS = 5000;

export function ignore(): void {}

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
