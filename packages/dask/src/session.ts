import { type Comm, CommError, type Registry } from "@commyard/core";
import { onAbort, sleep, untilAborted } from "@commyard/core/internal";
import type { Rpc } from "@commyard/rpc";
import { Snapshot } from "@commyard/rpc/internal";
import type { ClientStream } from "./client-stream.ts";
import { announce, Future } from "./future.ts";
import { CANCELLED_HERE, type HeldKey, HeldKeys } from "./held-keys.ts";
import { byKeyId, describeKey, idOf, type Key } from "./keys.ts";
import { ignore, type TimedOptions } from "./polling.ts";
import type { SchedulerOperations, Storable } from "./scheduler-operations.ts";

export interface SessionParts {
  readonly id: string;
  readonly scheduler: Rpc<SchedulerOperations>;
  readonly stream: ClientStream;
  readonly allowNewerDask: boolean;
  readonly registry: Registry | undefined;
  /** Opens one more connection to the scheduler. */
  readonly dial: () => Promise<Comm>;
  readonly result: (future: Future, options: TimedOptions) => Promise<unknown>;
}

/** What the parts of one client share: its connections, and the keys it holds. */
export class Session {
  readonly id: string;
  readonly scheduler: Rpc<SchedulerOperations>;
  readonly stream: ClientStream;
  readonly allowNewerDask: boolean;
  readonly dial: () => Promise<Comm>;
  readonly keys: HeldKeys;
  readonly #registry: Registry | undefined;
  readonly #result: SessionParts["result"];
  readonly #ownFutures = new WeakMap<Future, HeldKey>();
  readonly #unfinished = new Set<Promise<unknown>>();
  #version: Promise<string> | undefined;
  #closing = false;

  constructor(parts: SessionParts) {
    this.id = parts.id;
    this.scheduler = parts.scheduler;
    this.stream = parts.stream;
    this.allowNewerDask = parts.allowNewerDask;
    this.dial = parts.dial;
    this.#registry = parts.registry;
    this.#result = parts.result;
    this.keys = new HeldKeys(parts.stream);
    // Without this, each call would dial a dead scheduler until its connect timeout.
    onAbort(this.stream.ended, () => void this.scheduler.close().catch(ignore));
  }

  /** Undefined while the client is open. */
  closedError(): Error | undefined {
    if (this.#closing) return new CommError("ERR_COMM_CLOSED", "The Dask client was closed.");
    return this.stream.ended.reason as Error | undefined;
  }

  throwIfClosed(): void {
    const error = this.closedError();
    if (error !== undefined) throw error;
  }

  /** A copy of a value that is sent only after a wait, so that the program may change it at once. */
  snapshot<Value>(value: Value): Value {
    return new Snapshot(value, false, this.#registry).take();
  }

  /** How workers are to serialize values. With `cuda`, a GPU array is not copied to their host. */
  get serializers(): string[] {
    return this.stream.takesGpuFrames ? ["cuda", "dask", "pickle"] : ["dask", "pickle"];
  }

  /** The scheduler's version of `distributed`. */
  version(signal?: AbortSignal): Promise<string> {
    this.#version ??= this.scheduler.call("versions").then(
      (versions) => versions?.packages?.distributed ?? "",
      (error: unknown) => {
        this.#version = undefined;
        throw error;
      },
    );
    return untilAborted(this.#version, "Asking for the scheduler's version", signal);
  }

  /** Makes a Future that takes over one hold on a key. */
  futureOf<Value>(held: HeldKey): Future<Value> {
    const future: Future<Value> = new Future(held.key, () => this.keys.release(held), {
      status: () => held.status,
      result: (options) => this.#result(future, options),
      cancel: () => this.keys.cancel(held),
      announce: () => this.stream.flush(),
    });
    this.#ownFutures.set(future, held);
    return future;
  }

  /** The key behind a Future, if this client made it. */
  keyOf(future: Future): HeldKey | undefined {
    return this.#ownFutures.get(future);
  }

  /** A new Future for a key that is on the cluster. */
  claim<Value>(key: Key): Future<Value> {
    return this.futureOf(this.keys.claim(key));
  }

  /**
   * Holds the keys of these Futures while `work` runs, even if they are released meanwhile. They
   * may belong to another client.
   */
  async holding<Result>(
    futures: readonly Future[],
    work: (held: HeldKey[]) => Promise<Result>,
  ): Promise<Result> {
    this.throwIfClosed();
    const released = futures.find((future) => future.released);
    if (released !== undefined) throw releasedError(released.key);
    const held = futures.map((future) => this.keyOf(future));
    for (const each of held) if (each !== undefined) each.holders++;
    try {
      if (held.includes(undefined)) {
        await Promise.all(futures.filter((_, at) => held[at] === undefined).map(announce));
        for (const [at, { key }] of futures.entries()) held[at] ??= this.keys.claim(key);
        await this.stream.flush();
      }
      return await work(held as HeldKey[]);
    } finally {
      for (const each of held) if (each !== undefined) this.keys.release(each);
    }
  }

  /** How an item goes into a Variable or Queue. */
  async toStorable(item: unknown, signal: AbortSignal | undefined): Promise<Storable> {
    if (!(item instanceof Future)) return { data: item };
    const { key } = item;
    await untilAborted(announce(item), "Waiting for the scheduler", signal);
    const states = await this.scheduler.call("get_task_status", { keys: [key] }, { signal });
    if (item.released) throw releasedError(key);
    // The scheduler would wait for ever for a key that it has forgotten.
    if (byKeyId(states).get(idOf(key)) === null) throw goneError({ key, report: undefined });
    return { key };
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
    await sleep(ms, operation, signal);
    this.throwIfClosed();
  }

  /** Refuses new work, and waits for what must finish. */
  async drain(signal: AbortSignal | undefined): Promise<void> {
    this.#closing = true;
    await untilAborted(Promise.all(this.#unfinished), "Closing", signal).catch(ignore);
  }
}

function releasedError(key: Key): CommError {
  const message = `The Future of ${describeKey(key)} was released. Keep it until its last use.`;
  return new CommError("ERR_BAD_ARGUMENT", message);
}

/** For a key whose status is `cancelled`. */
export function goneError({ key, report }: Pick<HeldKey, "key" | "report">): CommError {
  if (report === CANCELLED_HERE) {
    return new CommError("ERR_ABORTED", `The task ${describeKey(key)} was cancelled.`);
  }
  return new CommError(
    "ERR_CLUSTER",
    `The cluster no longer has ${describeKey(key)}: it was cancelled, or the workers that held it or its inputs are gone. Scatter or compute it again.`,
  );
}
