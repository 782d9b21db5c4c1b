import { setTimeout as sleep } from "node:timers/promises";
import { type Comm, CommError } from "@commyard/core";
import type { ClientStream } from "./client-stream.ts";
import { Future } from "./future.ts";
import { byKeyId, describeKey, idOf, type Key } from "./keys.ts";
import type { Rpc } from "@commyard/rpc";
import type { SchedulerOperations, Storable } from "./scheduler-operations.ts";
import { ignore, throwIfAborted, untilAborted } from "./waits.ts";

/** What the parts of one client share: its connections, and the keys it holds. */
export class Session {
  readonly id: string;
  readonly scheduler: Rpc<SchedulerOperations>;
  readonly stream: ClientStream;
  /** Opens one more connection to the scheduler. */
  readonly dial: () => Promise<Comm>;
  readonly #holders = new Map<string, number>();
  readonly #unfinished = new Set<Promise<unknown>>();
  #closing = false;

  constructor(
    id: string,
    scheduler: Rpc<SchedulerOperations>,
    stream: ClientStream,
    dial: () => Promise<Comm>,
  ) {
    this.id = id;
    this.scheduler = scheduler;
    this.stream = stream;
    this.dial = dial;
  }

  throwIfClosed(): void {
    if (this.#closing) throw new CommError("ERR_COMM_CLOSED", "The Dask client was closed.");
    this.stream.throwIfEnded();
  }

  /** Counts one more holder of a key. The scheduler hears of it when the last lets go. */
  hold<Value>(key: Key): Future<Value> {
    const id = idOf(key);
    this.#holders.set(id, (this.#holders.get(id) ?? 0) + 1);
    return new Future(key, () => {
      const left = (this.#holders.get(id) ?? 1) - 1;
      if (left > 0) {
        this.#holders.set(id, left);
        return;
      }
      this.#holders.delete(id);
      this.stream.send({ op: "client-releases-keys", keys: [key] });
    });
  }

  /** As `hold`, for a key that the scheduler does not yet know this client to want. */
  claim<Value>(key: Key): Future<Value> {
    this.stream.send({ op: "client-desires-keys", keys: [key] });
    return this.hold(key);
  }

  /** How an item goes into a Variable or Queue. */
  async toStorable(item: unknown, signal: AbortSignal | undefined): Promise<Storable> {
    if (!(item instanceof Future)) return { data: item };
    const keys = [item.key];
    const states = await this.scheduler.call("get_task_status", { keys }, { signal });
    // The scheduler would wait for ever for a key that it has forgotten.
    if (item.released || byKeyId(states).get(idOf(item.key)) === null) throw goneError(item);
    return { key: item.key };
  }

  /**
   * Marks work that the scheduler will finish even if its connection is cut, and that would then
   * leave data behind or lose an item. Closing waits for it.
   */
  finishBeforeClose<T>(work: Promise<T>): Promise<T> {
    const settled: Promise<unknown> = work
      .catch(ignore)
      .then(() => this.#unfinished.delete(settled));
    this.#unfinished.add(settled);
    return work;
  }

  /** Pauses between two polls. */
  async pause(ms: number, operation: string, signal: AbortSignal | undefined): Promise<void> {
    await sleep(ms, null, { signal }).catch(ignore);
    throwIfAborted(operation, signal);
    this.throwIfClosed();
  }

  /** Refuses new work, and waits for what must finish. */
  async drain(signal: AbortSignal): Promise<void> {
    this.#closing = true;
    await untilAborted(Promise.all(this.#unfinished), "Closing", signal).catch(ignore);
  }
}

export function goneError(future: Future): CommError {
  const key = describeKey(future.key);
  return future.released
    ? new CommError(
        "ERR_BAD_ARGUMENT",
        `The Future of ${key} was released. Keep it until its last use.`,
      )
    : new CommError(
        "ERR_CLUSTER",
        `The cluster no longer has ${key}: it was cancelled, or the workers that held it are gone. Scatter or compute it again.`,
      );
}
