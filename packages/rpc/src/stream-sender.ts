import { setImmediate } from "node:timers/promises";
import { Fifo, type Port, type RootNames, Sequence } from "@commyard/core/internal";
import {
  ignore,
  ITEM,
  itemNamesOf,
  now,
  type StreamName,
  violation,
  whenSent,
  WINDOW_ITEMS,
} from "./protocol.ts";
import { awaitTurn, isTurnFree, promisePending, promiseSettled } from "./turns.ts";

/** A sender also waits once this many bytes lack credit, so that large items cannot pile up. */
const WINDOW_BYTES = 4 * 2 ** 20;
/** So many items may lack credit whatever their size: one travels while the other is read. */
const LEAST_WINDOW_ITEMS = 2;
/** A source that never waits leaves the event loop a turn this often. */
const SLICE_MS = 1;

export type Source = AsyncIterable<unknown> | Iterable<unknown>;

/** One immediate may run before the event loop has looked for input again, and a second cannot. */
function afterInput(): Promise<void> {
  return setImmediate().then(() => setImmediate());
}

export function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}

/** The sending end of one stream. It asks its source for an item only when it may send one. */
export class StreamSender {
  /** Whatever ends the stream must follow its items. */
  readonly sequence = new Sequence();
  /** The reader has taken an item. */
  isRead = false;
  /** Runs once, before the source is next asked for an item. */
  #pause: (() => Promise<void>) | undefined;
  readonly #port: Port;
  readonly #id: number;
  readonly #name: StreamName;
  readonly #itemNames: RootNames;
  readonly #iterator: AsyncIterator<unknown> | Iterator<unknown>;
  readonly #isAsync: boolean;
  /** The size of each item that lacks credit, oldest first. */
  readonly #sizes = new Fifo<number>();
  #bytes = 0;
  #wake = ignore;
  #isBegun = false;
  #sourceEnded = false;
  #stopping: Promise<unknown> | undefined;

  constructor(port: Port, id: number, name: StreamName, source: Source) {
    this.#port = port;
    this.#id = id;
    this.#name = name;
    this.#itemNames = itemNamesOf(name);
    this.#isAsync = isAsyncIterable(source);
    this.#iterator = isAsyncIterable(source)
      ? source[Symbol.asyncIterator]()
      : source[Symbol.iterator]();
  }

  /** Whether items have been sent, and the reader has taken none. */
  get isUnread(): boolean {
    return !this.isRead && this.#sizes.length > 0;
  }

  /** Sends the items. Gives true if the source ended, and false if the stream was stopped. */
  async run(transfers: (item: unknown) => boolean): Promise<boolean> {
    try {
      for (let sliceEnd = now() + SLICE_MS; this.#goesOn();) {
        const wait = this.#pause?.() ?? (this.#isWindowFull() ? this.#woken() : undefined);
        if (wait !== undefined || now() > sliceEnd) {
          await (wait ?? afterInput());
          sliceEnd = now() + SLICE_MS;
          continue;
        }
        if (!isTurnFree()) await new Promise<void>(awaitTurn);
        if (!this.#goesOn()) break;
        this.#isBegun = true;
        let step = this.#iterator.next();
        if (this.#isAsync) {
          promisePending();
          try {
            step = await step;
          } finally {
            promiseSettled();
          }
        }
        const { done, value } = step as IteratorResult<unknown, unknown>;
        if (!this.#goesOn()) break;
        if (done === true) return (this.#sourceEnded = true);
        const sending = this.#send(value, transfers(value));
        if (sending !== undefined) await sending;
      }
      return false;
    } finally {
      this.stop();
      await this.#stopping;
    }
  }

  /** Between two items, calls `leave`, waits for a reader, and then waits for `reenter`. */
  park(leave: () => void, reenter: (isStopped: boolean) => Promise<void>): void {
    this.#pause = async () => {
      this.#pause = undefined;
      if (this.isRead) return;
      leave();
      while (!this.isRead && this.#goesOn()) await this.#woken();
      await reenter(!this.#goesOn());
    };
    this.#wake();
  }

  credit(count: number): void {
    if (count > this.#sizes.length) throw violation(this.#port, "credit for items never sent");
    while (count-- > 0) this.#bytes -= this.#sizes.shift()!;
    this.isRead = true;
    this.#wake();
  }

  /** Ends the source at once, since a source that waits for events may never yield again. */
  stop(): void {
    if (this.#sourceEnded) return;
    // This runs the source's code, which may write to an array that another has just yielded.
    this.#stopping ??= new Promise<void>(awaitTurn)
      .then(() => {
        // A generator, a Readable's too, frees its resources only if it has begun.
        const mustBegin = !this.#isBegun && this.#name !== null;
        return Promise.all([mustBegin && this.#iterator.next(), this.#iterator.return?.()]);
      })
      .catch(ignore);
    this.#wake();
  }

  #goesOn(): boolean {
    return this.#stopping === undefined && this.#port.open;
  }

  #woken(): Promise<void> {
    return new Promise((resolve) => (this.#wake = resolve));
  }

  #isWindowFull(): boolean {
    const items = this.#sizes.length;
    return items >= WINDOW_ITEMS || (items >= LEAST_WINDOW_ITEMS && this.#bytes >= WINDOW_BYTES);
  }

  /** Gives a promise for an item that may yet prove unsendable, as one on a GPU may. */
  #send(item: unknown, transfer: boolean): Promise<void> | undefined {
    const message = [ITEM, this.#id, this.#name, item ?? null];
    const write = this.#port.pack(message, transfer, this.#itemNames);
    const { byteLength, preparations } = write.encoding;
    this.#sizes.push(byteLength);
    this.#bytes += byteLength;
    const sending = preparations && whenSent(write);
    this.#port.send(write, this.sequence);
    return sending;
  }
}
