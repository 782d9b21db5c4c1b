import type { Key } from "./keys.ts";

declare const VALUE: unique symbol;

/** Keeps one value on the cluster, until `release` or until its client closes. */
export class Future<Value = unknown> implements Disposable {
  /** Only carries the type. */
  declare readonly [VALUE]?: Value;
  readonly key: Key;
  #letGo: (() => void) | undefined;

  /** Futures come from a client: from `scatter`, a Variable or a Queue. */
  constructor(key: Key, letGo: () => void) {
    this.key = key;
    this.#letGo = letGo;
  }

  get released(): boolean {
    return this.#letGo === undefined;
  }

  /** The cluster frees the value once no client, Variable or Queue holds it. */
  release(): void {
    this.#letGo?.();
    this.#letGo = undefined;
  }

  [Symbol.dispose](): void {
    this.release();
  }
}
