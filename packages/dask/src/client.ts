import { randomUUID } from "node:crypto";
import { CommError, type WaitOptions } from "@commyard/core";
import { codeOf, quote } from "@commyard/core/backend";
import {
  checkOptions,
  isPlainObject,
  RULES,
  settingsOf,
  untilAborted,
} from "@commyard/core/internal";
import { type Rpc, rpc, type RpcOptions } from "@commyard/rpc";
import { dial, type DialOptions } from "@commyard/rpc/internal";
import { ClientStream } from "./client-stream.ts";
import { getDataset } from "./datasets.ts";
import type { Future } from "./future.ts";
import { checkKey, type Key } from "./keys.ts";
import { timed, TIMED_RULES, type TimedOptions, WAIT_RULES } from "./polling.ts";
import { type Queue, type QueueOptions, SchedulerQueue } from "./queue.ts";
import { asCompleted } from "./results/completion.ts";
import { gather } from "./results/gather.ts";
import { Results } from "./results/results.ts";
import { scatter, type ScatterOptions } from "./scatter.ts";
import { findScheduler } from "./scheduler-file/find.ts";
import type { SchedulerIdentity, SchedulerOperations } from "./scheduler-operations.ts";
import { Session, type SessionParts } from "./session.ts";
import { map, type MapOptions, submit, type SubmitOptions } from "./tasks/submit.ts";
import { SchedulerVariable, type Variable } from "./variable.ts";

export interface ClientOptions extends DialOptions, RpcOptions {
  /** Submits tasks even to a release of Dask that is newer than those this client was tested with. */
  readonly allowNewerDask?: boolean | undefined;
}

/** Runs Python functions on a Dask cluster, and moves data to and from it. */
export interface Client extends AsyncDisposable {
  /** The name that the scheduler knows this client by. */
  readonly id: string;
  /** For calls that the client has no method for. */
  readonly scheduler: Rpc;
  identity(options?: WaitOptions): Promise<SchedulerIdentity>;
  /** The value at a path of the scheduler's metadata, or null if there is none. */
  getMetadata<Value = unknown>(
    path: string | readonly string[],
    options?: WaitOptions,
  ): Promise<Value | null>;
  setMetadata(
    path: string | readonly string[],
    value: unknown,
    options?: WaitOptions,
  ): Promise<void>;
  /**
   * Runs the Python function of that name, such as `numpy.linalg.svd`, on a worker. A Future in the
   * arguments, at any depth, stands for its value.
   */
  submit<Value = unknown>(
    name: string,
    args?: readonly unknown[],
    options?: SubmitOptions,
  ): Promise<Future<Value>>;
  /** As `submit`, once for each item, which is the function's one argument. */
  map<Value = unknown>(
    name: string,
    items: Iterable<unknown>,
    options?: MapOptions,
  ): Promise<Future<Value>[]>;
  /** Yields each Future once it has finished, failed or been cancelled, in that order of time. */
  asCompleted<Value>(
    futures: Iterable<Future<Value>>,
    options?: TimedOptions,
  ): AsyncGenerator<Future<Value>, void>;
  /** The names under which Python clients have published datasets. */
  listDatasets(options?: WaitOptions): Promise<Key[]>;
  /** A published value. Futures in it arrive as Futures, and a Dask collection is computed. */
  getDataset<Value = unknown>(name: Key, options?: TimedOptions): Promise<Value>;
  /** Puts one value into a worker's memory. */
  scatter<Value>(value: Value, options?: ScatterOptions): Promise<Future<Value>>;
  /**
   * Waits for a value and fetches it. A key need not exist yet. An array is one tuple key.
   * What needs a pickle stays an `Opaque`, where `Future.result` would read it.
   */
  gather<Value = unknown>(target: Future<Value> | Key, options?: TimedOptions): Promise<Value>;
  /** As `gather`, for several values in one request. */
  gatherAll<Value = unknown>(
    targets: readonly (Future<Value> | Key)[],
    options?: TimedOptions,
  ): Promise<Value[]>;
  variable<Item = unknown>(name: string): Variable<Item>;
  /** Opens the queue of that name, and creates it if there is none. */
  queue<Item = unknown>(name: string, options?: QueueOptions): Promise<Queue<Item>>;
  /** Frees the client's Futures and queues. What it put into a Variable or Queue stays. */
  close(options?: WaitOptions): Promise<void>;
}

/** Connects to the scheduler at an address, or to the one that a scheduler file names. */
export async function connectClient(
  target: string | { readonly schedulerFile: string },
  { signal, maxConnections, allowNewerDask = false, ...options }: ClientOptions = {},
): Promise<Client> {
  checkOptions("connectClient()", { allowNewerDask }, { allowNewerDask: RULES.flag });
  const address = await addressOf(target, { ...options, signal });
  const scheduler = rpc<SchedulerOperations>(address, { ...options, maxConnections });
  const { timeouts } = settingsOf(options).config;
  const id = `Client-commyard-${randomUUID()}`;
  const comm = await dial(address, { ...options, signal });
  const timeoutMs = options.handshakeTimeoutMs ?? timeouts.handshake;
  const stream = await timed({ timeoutMs, signal }, (deadline) =>
    ClientStream.register(comm, id, deadline),
  ).catch((error: unknown) => {
    if (codeOf(error) !== "ERR_PEER_TIMEOUT") throw error;
    const message = `The scheduler at ${address} did not register the client within ${timeoutMs} ms. See its log, or raise timeouts.handshake.`;
    throw new CommError("ERR_HANDSHAKE_TIMEOUT", message);
  });
  const dialAgain = () => dial(address, { ...options, signal: stream.ended });
  return new SchedulerClient(
    { id, scheduler, stream, allowNewerDask, registry: options.registry, dial: dialAgain },
    timeouts.close,
  );
}

async function addressOf(target: unknown, options: DialOptions): Promise<string> {
  if (typeof target === "string") return target;
  if (
    isPlainObject(target) &&
    typeof target.schedulerFile === "string" &&
    Object.keys(target).length === 1
  ) {
    return (await findScheduler(target.schedulerFile, options)).address;
  }
  throw new CommError(
    "ERR_BAD_ARGUMENT",
    "connectClient() takes an address or { schedulerFile }, and then its options.",
  );
}

class SchedulerClient implements Client {
  readonly id: string;
  readonly scheduler: Rpc;
  readonly #session: Session;
  readonly #closeTimeoutMs: number;
  readonly #queues = new Set<SchedulerQueue<unknown>>();
  #closing: Promise<void> | undefined;

  constructor(parts: Omit<SessionParts, "result">, closeTimeoutMs: number) {
    const session = new Session({
      ...parts,
      result: (future, options) => results.of(future, options),
    });
    const results: Results = new Results(session);
    this.id = session.id;
    this.scheduler = session.scheduler as unknown as Rpc;
    this.#session = session;
    this.#closeTimeoutMs = closeTimeoutMs;
  }

  async identity(options?: WaitOptions): Promise<SchedulerIdentity> {
    return this.#open().scheduler.call("identity", {}, options);
  }

  async getMetadata<Value>(
    path: string | readonly string[],
    options?: WaitOptions,
  ): Promise<Value | null> {
    const request = { keys: [path].flat(), default: null };
    return (await this.#open().scheduler.call("get_metadata", request, options)) as Value | null;
  }

  async setMetadata(
    path: string | readonly string[],
    value: unknown,
    options?: WaitOptions,
  ): Promise<void> {
    await this.#open().scheduler.call("set_metadata", { keys: [path].flat(), value }, options);
  }

  async submit<Value>(
    name: string,
    args: readonly unknown[] = [],
    options: SubmitOptions = {},
  ): Promise<Future<Value>> {
    return submit(this.#open(), name, args, options);
  }

  async map<Value>(
    name: string,
    items: Iterable<unknown>,
    options: MapOptions = {},
  ): Promise<Future<Value>[]> {
    return map(this.#open(), name, items, options);
  }

  asCompleted<Value>(
    futures: Iterable<Future<Value>>,
    options: TimedOptions = {},
  ): AsyncGenerator<Future<Value>, void> {
    return asCompleted(this.#session, futures, options);
  }

  async listDatasets(options?: WaitOptions): Promise<Key[]> {
    return this.#open().scheduler.call("publish_list", {}, options);
  }

  async getDataset<Value>(name: Key, options: TimedOptions = {}): Promise<Value> {
    checkOptions("getDataset()", options, TIMED_RULES);
    return (await timed(options, (signal) =>
      getDataset(this.#open(), checkKey(name), signal),
    )) as Value;
  }

  async scatter<Value>(value: Value, options: ScatterOptions = {}): Promise<Future<Value>> {
    return scatter(this.#open(), value, options);
  }

  async gather<Value>(target: Future<Value> | Key, options?: TimedOptions): Promise<Value> {
    const [value] = await this.gatherAll([target], options);
    return value as Value;
  }

  async gatherAll<Value>(
    targets: readonly (Future<Value> | Key)[],
    options: TimedOptions = {},
  ): Promise<Value[]> {
    checkOptions("gather()", options, TIMED_RULES);
    return (await timed(options, (signal) => gather(this.#open(), targets, signal))) as Value[];
  }

  variable<Item>(name: string): Variable<Item> {
    return new SchedulerVariable(this.#session, checkName(name));
  }

  async queue<Item>(name: string, options: QueueOptions = {}): Promise<Queue<Item>> {
    checkOptions("queue()", options, { ...WAIT_RULES, maxSize: RULES.checkedLater });
    const { maxSize = 0, signal } = options;
    if (!Number.isSafeInteger(maxSize) || maxSize < 0) {
      throw new CommError("ERR_BAD_ARGUMENT", "maxSize must be a whole number, or 0 for no limit.");
    }
    const session = this.#open();
    const request = { name: checkName(name), maxsize: maxSize };
    const created = session.scheduler.call("queue_create", request).then(() => {
      const queue: SchedulerQueue<Item> = new SchedulerQueue(session, name, () =>
        this.#queues.delete(queue),
      );
      this.#queues.add(queue);
      return queue;
    });
    return untilAborted(
      session.finishBeforeClose(created),
      `Opening the queue ${quote(name)}`,
      signal,
    );
  }

  close({ signal }: WaitOptions = {}): Promise<void> {
    // Past the deadline the connections are cut, which frees the client's Futures just the same.
    return (this.#closing ??= timed(
      { timeoutMs: this.#closeTimeoutMs, signal },
      async (deadline) => {
        await this.#session.drain(deadline);
        await Promise.allSettled([...this.#queues].map((queue) => queue.leave(deadline)));
        await this.#session.scheduler.close({ signal: deadline });
        await this.#session.stream.close(deadline);
      },
    ));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #open(): Session {
    this.#session.throwIfClosed();
    return this.#session;
  }
}

function checkName(name: unknown): string {
  if (typeof name === "string") return name;
  throw new CommError("ERR_BAD_ARGUMENT", "The name of a Variable or Queue must be a string.");
}
