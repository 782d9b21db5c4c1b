import { performance } from "node:perf_hooks";

/** How long to wait for a peer's last word. It may be frozen, and nothing depends on it. */
export const FAREWELL_MS = 5000;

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
