import type { Comm } from "@commyard/core";
import {
  bytesWrittenSince,
  ignore,
  ITEM,
  type StreamName,
  TRANSFER,
  violation,
  WINDOW_ITEMS,
} from "./protocol.ts";

/** A sender also waits once this many bytes lack credit, so that large items cannot pile up. */
const WINDOW_BYTES = 4 * 2 ** 20;
/** So many items may lack credit whatever their size: one travels while the other is read. */
const LEAST_WINDOW_ITEMS = 2;

export type Source = AsyncIterable<unknown> | Iterable<unknown>;

export function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}

/** The sending end of one stream. It asks its source for an item only when it may send one. */
export class StreamSender {
  readonly #comm: Comm;
  readonly #id: number;
  readonly #name: StreamName;
  readonly #iterator: AsyncIterator<unknown> | Iterator<unknown>;
  /** The size of each item that lacks credit, oldest first. */
  readonly #sizes: number[] = [];
  #bytes = 0;
  #wake = ignore;
  #sourceEnded = false;
  #stopping: Promise<unknown> | undefined;

  constructor(comm: Comm, id: number, name: StreamName, source: Source) {
    this.#comm = comm;
    this.#id = id;
    this.#name = name;
    this.#iterator = isAsyncIterable(source)
      ? source[Symbol.asyncIterator]()
      : source[Symbol.iterator]();
  }

  /** Sends the items. Gives true if the source ended, and false if the stream was stopped. */
  async run(transfers: (item: unknown) => boolean): Promise<boolean> {
    try {
      while (this.#stopping === undefined) {
        if (this.#windowIsFull) {
          await new Promise<void>((resolve) => (this.#wake = resolve));
          continue;
        }
        const step = await this.#iterator.next();
        if (this.#stopping !== undefined) break;
        if (step.done === true) return (this.#sourceEnded = true);
        await this.#send(step.value, transfers(step.value));
      }
      return false;
    } finally {
      this.stop();
      await this.#stopping;
    }
  }

  credit(count: number): void {
    if (count > this.#sizes.length) throw violation(this.#comm, "credit for items never sent");
    for (const size of this.#sizes.splice(0, count)) this.#bytes -= size;
    this.#wake();
  }

  /** Ends the source at once, since a source that waits for events may never yield again. */
  stop(): void {
    if (this.#sourceEnded) return;
    this.#stopping ??= (async () => this.#iterator.return?.())().catch(ignore);
    this.#wake();
  }

  get #windowIsFull(): boolean {
    const items = this.#sizes.length;
    return items >= WINDOW_ITEMS || (items >= LEAST_WINDOW_ITEMS && this.#bytes >= WINDOW_BYTES);
  }

  #send(item: unknown, transfer: boolean): Promise<void> {
    const comm = this.#comm;
    const before = comm.stats;
    const message = [ITEM, this.#id, this.#name, item ?? null];
    const writing = comm.write(message, transfer ? TRANSFER : undefined);
    const size = bytesWrittenSince(before, comm);
    this.#sizes.push(size);
    this.#bytes += size;
    return writing;
  }
}
