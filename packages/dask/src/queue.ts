import { CommError, type WaitOptions } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import { checkOptions } from "@commyard/core/internal";
import { isRemote } from "./messages.ts";
import {
  pollDelay,
  timed,
  TIMED_RULES,
  type TimedOptions,
  SerialQueue,
  WAIT_RULES,
} from "./polling.ts";
import type { Stored } from "./scheduler-operations.ts";
import type { Session } from "./session.ts";

export interface QueueOptions extends WaitOptions {
  /** `put` waits while this many items are queued. Only the queue's first user decides it. */
  readonly maxSize?: number | undefined;
}

/** A named queue on the scheduler: Python's `distributed.Queue`. */
export interface Queue<Item = unknown> {
  readonly name: string;
  /** Adds a small value or a Future, in call order. A cancelled put may still take effect. */
  put(item: Item, options?: WaitOptions): Promise<void>;
  /**
   * Waits for the next item. A cancellation or a timeout never loses one: it may still be returned.
   */
  get(options?: TimedOptions): Promise<Item>;
  size(options?: WaitOptions): Promise<number>;
  /** Stops using the queue. The scheduler drops it, items included, when its last user does. */
  close(options?: WaitOptions): Promise<void>;
}

const LONGEST_POLL_MS = 50;
/** This timeout expires only if another consumer took the item first. */
const TAKE_TIMEOUT_SECONDS = 0.1;

export class SchedulerQueue<Item> implements Queue<Item> {
  readonly name: string;
  readonly #session: Session;
  readonly #onClose: () => void;
  readonly #puts = new SerialQueue();
  readonly #gets = new SerialQueue();
  #hasPut = false;
  #closed = false;

  constructor(session: Session, name: string, onClose: () => void) {
    this.#session = session;
    this.name = name;
    this.#onClose = onClose;
  }

  async put(value: Item, options: WaitOptions = {}): Promise<void> {
    checkOptions("put()", options, WAIT_RULES);
    const { signal } = options;
    const item = this.#session.snapshot(value);
    return this.#puts.run("Putting an item into a queue", signal, async () => {
      this.#throwIfClosed();
      const request = { name: this.name, ...(await this.#session.toStorable(item, signal)) };
      this.#hasPut = true;
      await this.#session.scheduler.call("queue_put", request, { signal });
    });
  }

  async get(options: TimedOptions = {}): Promise<Item> {
    checkOptions("get()", options, TIMED_RULES);
    return timed(options, (signal) => this.#get(signal));
  }

  async size({ signal }: WaitOptions = {}): Promise<number> {
    this.#throwIfClosed();
    return this.#session.scheduler.call("queue_qsize", { name: this.name }, { signal });
  }

  async close({ signal }: WaitOptions = {}): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#onClose();
    this.#session.stream.send({ op: "queue_release", name: this.name });
    await this.#session.stream.flush(signal);
  }

  /** As `close`, unless that could drop items that this side put and nobody has taken yet. */
  async leave(signal: AbortSignal | undefined): Promise<void> {
    const { scheduler } = this.#session;
    const request = { name: this.name };
    if (this.#hasPut && (await scheduler.call("queue_qsize", request, { signal })) > 0) {
      this.#closed = true;
    }
    await this.close({ signal });
  }

  #get(signal: AbortSignal | undefined): Promise<Item> {
    const operation = `Waiting for the queue ${quote(this.name)}`;
    // A get left waiting on the scheduler would swallow the next item even after its connection
    // is gone. So this waits here, and asks only when there is an item.
    return this.#gets.run(operation, signal, async () => {
      for (let attempt = 0; ; attempt++) {
        if ((await this.size({ signal })) > 0) {
          this.#throwIfClosed();
          const taken = await this.#session.finishBeforeClose(this.#take());
          if (taken !== undefined) return taken.item;
        }
        await this.#session.pause(pollDelay(attempt, LONGEST_POLL_MS), operation, signal);
      }
    });
  }

  async #take(): Promise<{ item: Item } | undefined> {
    const { name } = this;
    let stored: Stored;
    try {
      const request = { name, timeout: TAKE_TIMEOUT_SECONDS };
      stored = await this.#session.scheduler.call("queue_get", request);
    } catch (error) {
      if (isRemote(error, "TimeoutError")) return undefined;
      throw error;
    }
    if (stored.type !== "Future") return { item: stored.value as Item };
    const future = this.#session.claim(stored.value);
    this.#session.stream.send({ op: "queue-future-release", name, key: stored.value });
    return { item: future as Item };
  }

  #throwIfClosed(): void {
    this.#session.throwIfClosed();
    if (this.#closed) {
      throw new CommError("ERR_COMM_CLOSED", `The queue ${quote(this.name)} was closed.`);
    }
  }
}
