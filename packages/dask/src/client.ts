import { randomUUID } from "node:crypto";
import { CommError, type WaitOptions } from "@commyard/core";
import { codeOf, quote, settingsOf } from "@commyard/core/internal";
import { type Rpc, rpc, type RpcOptions } from "@commyard/rpc";
import { dial, type DialOptions } from "@commyard/rpc/internal";
import { ClientStream } from "./client-stream.ts";
import type { Future } from "./future.ts";
import { gather } from "./gather.ts";
import type { Key } from "./keys.ts";
import { isRecord } from "./messages.ts";
import { checkOptions } from "./options.ts";
import { type Queue, type QueueOptions, SchedulerQueue } from "./queue.ts";
import { scatter, type ScatterOptions } from "./scatter.ts";
import { findScheduler } from "./scheduler-file.ts";
import type { SchedulerIdentity, SchedulerOperations } from "./scheduler-operations.ts";
import { Session } from "./session.ts";
import { SchedulerVariable, type Variable } from "./variable.ts";
import { untilAborted, withDeadline } from "./waits.ts";

export interface ClientOptions extends DialOptions, RpcOptions {}

/** Moves data to and from a Dask cluster. It submits no tasks. */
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
  /** Puts one value into a worker's memory. */
  scatter<Value>(value: Value, options?: ScatterOptions): Promise<Future<Value>>;
  /** Waits for a value and fetches it. A key need not exist yet. An array is one tuple key. */
  gather<Value = unknown>(target: Future<Value> | Key, options?: WaitOptions): Promise<Value>;
  /** As `gather`, for several values in one request. */
  gatherAll<Value = unknown>(
    targets: readonly (Future<Value> | Key)[],
    options?: WaitOptions,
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
  { signal, maxConnections, ...options }: ClientOptions = {},
): Promise<Client> {
  const address = await addressOf(target, { ...options, signal });
  const scheduler = rpc<SchedulerOperations>(address, { ...options, maxConnections });
  const { timeouts } = settingsOf(options).config;
  const id = `Client-commyard-${randomUUID()}`;
  const comm = await dial(address, { ...options, signal });
  const timeoutMs = options.handshakeTimeoutMs ?? timeouts.handshake;
  const stream = await withDeadline(timeoutMs, signal, (deadline) =>
    ClientStream.register(comm, id, deadline),
  ).catch((error: unknown) => {
    if (codeOf(error) !== "ERR_ABORTED" || signal?.aborted === true) throw error;
    const message = `The scheduler at ${address} did not register the client within ${timeoutMs} ms. See its log, or raise timeouts.handshake.`;
    throw new CommError("ERR_HANDSHAKE_TIMEOUT", message);
  });
  const session = new Session(id, scheduler, stream, () => dial(address, options));
  return new SchedulerClient(session, timeouts.close);
}

async function addressOf(target: unknown, options: DialOptions): Promise<string> {
  if (typeof target === "string") return target;
  if (
    isRecord(target) &&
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

  constructor(session: Session, closeTimeoutMs: number) {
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

  async scatter<Value>(value: Value, options: ScatterOptions = {}): Promise<Future<Value>> {
    return scatter(this.#open(), value, options);
  }

  async gather<Value>(target: Future<Value> | Key, options?: WaitOptions): Promise<Value> {
    const [value] = await this.gatherAll([target], options);
    return value as Value;
  }

  async gatherAll<Value>(
    targets: readonly (Future<Value> | Key)[],
    options?: WaitOptions,
  ): Promise<Value[]> {
    return (await gather(this.#open(), targets, checkOptions("gather", options).signal)) as Value[];
  }

  variable<Item>(name: string): Variable<Item> {
    return new SchedulerVariable(this.#session, checkName(name));
  }

  async queue<Item>(name: string, options?: QueueOptions): Promise<Queue<Item>> {
    const { maxSize = 0, signal } = checkOptions("queue", options, "maxSize");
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
    return (this.#closing ??= withDeadline(this.#closeTimeoutMs, signal, async (deadline) => {
      await this.#session.drain(deadline);
      await Promise.allSettled([...this.#queues].map((queue) => queue.leave(deadline)));
      await this.#session.scheduler.close({ signal: deadline });
      await this.#session.stream.close(deadline);
    }));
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
