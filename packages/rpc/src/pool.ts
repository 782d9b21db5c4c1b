import type { Comm, CommError } from "@commyard/core";
import { throwIfAborted, untilAborted } from "@commyard/core/internal";

function ignore(): void {}

/** Connections to one peer, each lent to one caller at a time. */
export class ConnectionPool {
  readonly #dial: (signal: AbortSignal) => Promise<Comm>;
  readonly #closedError: () => CommError;
  readonly #idle: Comm[] = [];
  readonly #lent = new Set<Comm>();
  readonly #dials = new Set<AbortController>();
  readonly #waiting = new Set<() => void>();
  #freeSlots: number;
  #closed = false;

  constructor(
    dial: (signal: AbortSignal) => Promise<Comm>,
    limit: number,
    closedError: () => CommError,
  ) {
    this.#dial = dial;
    this.#freeSlots = limit;
    this.#closedError = closedError;
  }

  /** Lends a connection to `use`. If that throws, its state is unknown and it is not reused. */
  async lend<T>(
    operation: string,
    signal: AbortSignal | undefined,
    use: (comm: Comm) => Promise<T>,
  ): Promise<T> {
    throwIfAborted(operation, signal);
    if (this.#freeSlots > 0) this.#freeSlots--;
    else await this.#waitForSlot(operation, signal);
    let comm: Comm | undefined;
    try {
      if (this.#closed) throw this.#closedError();
      comm = this.#takeIdle() ?? (await this.#open(operation, signal));
      if (this.#closed) throw this.#closedError();
      this.#lent.add(comm);
      const result = await use(comm);
      if (this.#closed) await comm.close().catch(ignore);
      else this.#idle.push(comm);
      return result;
    } catch (error) {
      comm?.abort();
      throw this.#closed ? this.#closedError() : error;
    } finally {
      if (comm !== undefined) this.#lent.delete(comm);
      this.#freeSlot();
    }
  }

  /** Fails the calls in progress, and closes idle connections once their writes are delivered. */
  async close(signal: AbortSignal | undefined): Promise<void> {
    this.#closed = true;
    for (const dial of this.#dials) dial.abort();
    for (const comm of this.#lent) comm.abort();
    await Promise.allSettled(this.#idle.splice(0).map((comm) => comm.close({ signal })));
  }

  #takeIdle(): Comm | undefined {
    let comm = this.#idle.pop();
    while (comm?.closed === true) comm = this.#idle.pop();
    return comm;
  }

  async #open(operation: string, signal: AbortSignal | undefined): Promise<Comm> {
    throwIfAborted(operation, signal);
    const dial = new AbortController();
    const cancel = (): void => dial.abort(signal?.reason);
    signal?.addEventListener("abort", cancel);
    this.#dials.add(dial);
    try {
      return await this.#dial(dial.signal);
    } finally {
      this.#dials.delete(dial);
      signal?.removeEventListener("abort", cancel);
    }
  }

  async #waitForSlot(operation: string, signal: AbortSignal | undefined): Promise<void> {
    let grant = ignore;
    const granted = new Promise<void>((resolve) => (grant = resolve));
    this.#waiting.add(grant);
    try {
      await untilAborted(granted, operation, signal);
    } catch (error) {
      if (!this.#waiting.delete(grant)) this.#freeSlot();
      throw error;
    }
  }

  #freeSlot(): void {
    const [next] = this.#waiting;
    if (next === undefined) {
      this.#freeSlots++;
      return;
    }
    this.#waiting.delete(next);
    next();
  }
}
