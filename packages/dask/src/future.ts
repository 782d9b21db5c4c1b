import { CommError } from "@commyard/core";
import { isRecord } from "@commyard/core/internal";
import { isKey, type Key } from "./keys.ts";
import type { TimedOptions } from "./polling.ts";

declare const VALUE: unique symbol;

/** A value that is lost, and being computed again, is `pending` once more. */
export type FutureStatus = "pending" | "finished" | "error" | "cancelled";

/** What a Future asks of its client. */
export interface FutureOwner {
  status(): FutureStatus;
  result(options: TimedOptions): Promise<unknown>;
  cancel(): void;
  /** Resolves once the scheduler knows the key. */
  announce(): Promise<void>;
}

/** A global symbol, so that another installed copy of this package can use it. */
const ANNOUNCE = Symbol.for("commyard.dask.announce.v1");

/** Keeps one value on the cluster, until `release` or until its client closes. */
export class Future<Value = unknown> implements Disposable {
  /** Only carries the type. */
  declare readonly [VALUE]?: Value;
  readonly key: Key;
  readonly #owner: FutureOwner | undefined;
  #letGo: (() => void) | undefined;

  /** Futures come from a client: from `submit`, `map`, `scatter`, a Variable or a Queue. */
  constructor(key: Key, letGo: () => void, owner?: FutureOwner) {
    this.key = key;
    this.#letGo = letGo;
    this.#owner = owner;
  }

  /** Also true for a Future of another installed copy or version of this package. */
  static [Symbol.hasInstance](value: unknown): value is Future {
    return (
      isRecord(value) &&
      typeof value.release === "function" &&
      typeof value.released === "boolean" &&
      isKey(value.key)
    );
  }

  /** What the scheduler has last reported. */
  get status(): FutureStatus {
    return this.#owner?.status() ?? "pending";
  }

  get released(): boolean {
    return this.#letGo === undefined;
  }

  /** Waits for the value, and fetches it as JavaScript values. A failed task is `ERR_REMOTE`. */
  async result(options: TimedOptions = {}): Promise<Value> {
    if (this.#owner !== undefined) return (await this.#owner.result(options)) as Value;
    throw new CommError("ERR_BAD_ARGUMENT", "This Future has no client. Use client.gather().");
  }

  /**
   * Gives up the value, and this client's unfinished tasks that need it. A task that is running
   * runs to its end, and one that another client also wants goes on.
   */
  cancel(): void {
    if (!this.released) this.#owner?.cancel();
  }

  /** The cluster frees the value once no client, Variable or Queue holds it. */
  release(): void {
    this.#letGo?.();
    this.#letGo = undefined;
  }

  [Symbol.dispose](): void {
    this.release();
  }

  static {
    Object.defineProperty(this.prototype, ANNOUNCE, {
      value(this: Future) {
        return this.#owner?.announce();
      },
    });
  }
}

/** Resolves once the scheduler knows a Future's key, whichever client made it. */
export async function announce(future: Future): Promise<void> {
  await (future as { [ANNOUNCE]?: () => Promise<void> })[ANNOUNCE]?.();
}
