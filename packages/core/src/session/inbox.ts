import { Undecodable } from "../codec/undecodable.ts";
import type { Config } from "../config/types.ts";
import { abortedError } from "../errors.ts";
import { release } from "../memory/lease.ts";
import { holdEventLoop, inMicrotask, onAbort, releaseEventLoop } from "../waits.ts";
import type { Ending } from "./ending.ts";
import { Fifo } from "./fifo.ts";
import { noteFull } from "./stall-watch.ts";
import { QueueShare } from "./total-queue.ts";

/** Counted for each message, so that tiny ones cannot pile up without bound. */
const BOOKKEEPING_BYTES = 256;
const DONE: IteratorReturnResult<undefined> = { done: true, value: undefined };

interface Entry {
  message: unknown;
  bytes: number;
  frameBytes: number;
  decoded: boolean;
  failure?: Ending;
}

interface Reader {
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
  /** Wants iterator results, and so an end in place of a clean close's error. */
  readonly iterating: boolean;
  readonly holdsEventLoop: boolean;
  unwatchSignal: (() => void) | undefined;
}

/** Takes messages as they arrive, in place of reads. What it throws ends the comm. */
export interface Listener {
  /** `frameBytes` is the size that its sender saw. `message` may be an `Undecodable`. */
  message(message: unknown, frameBytes: number): void;
  /** Comes once, after the last message. */
  end(ending: Ending): void;
}

export interface InboxEvents {
  /** `admit` may now say yes. */
  room(): void;
  /** A read has been given the ending. */
  exhausted(): void;
  /** The listener threw. */
  fail(error: unknown): void;
}

/** Messages that have arrived and reads that wait for them, each first come, first served. */
export class Inbox {
  /** What the unread messages take, their objects included. */
  bytes = 0;
  readonly #limit: number;
  readonly #events: InboxEvents;
  readonly #share: QueueShare | undefined;
  #entries = new Fifo<Entry>();
  readonly #readers = new Fifo<Reader>();
  /** The size of the message that the link is taking in. */
  #admittedBytes = 0;
  #ending: Ending | undefined;
  #listener: Listener | undefined;
  /** It has refused a message, and has not been read since. */
  #isStalled = false;

  constructor({ receiveQueue, totalReceiveQueue }: Config["limits"], events: InboxEvents) {
    this.#limit = receiveQueue;
    this.#events = events;
    if (totalReceiveQueue !== null) this.#share = new QueueShare(totalReceiveQueue, this.#onRoom);
  }

  /** Whether nothing more can be read. */
  get exhausted(): boolean {
    return this.#ending !== undefined && this.#isEmpty();
  }

  /** These two are methods because private getters are slow in V8. */
  #isEmpty(): boolean {
    return this.#entries.length === 0;
  }

  #isFull(): boolean {
    return this.bytes > 0 && this.bytes >= this.#limit;
  }

  /**
   * Whether the link may take in a message of this size now. A read that waits is always served, so
   * that comms which nobody reads cannot block one that somebody does.
   */
  admit(byteLength: number): boolean {
    if (this.#takesIn(byteLength)) return true;
    if (this.#ending === undefined) this.#noteFull(true);
    return false;
  }

  #takesIn(byteLength: number): boolean {
    if (this.#isFull()) return false;
    if (this.#share === undefined || this.#listener !== undefined) return true;
    this.#count(0, 0);
    if (!this.#share.hasRoom() && this.#readers.length === 0) return false;
    this.#count(0, byteLength);
    return true;
  }

  listen(listener: Listener): void {
    this.#listener = listener;
    this.#noteFull(false);
    this.#dispatch();
    inMicrotask(this.#onRoom);
  }

  push(message: unknown, bytes: number, frameBytes: number): void {
    if (this.#listener !== undefined && this.#isEmpty()) return this.#tell(message, frameBytes);
    const reader = this.#isEmpty() ? this.#readers.shift() : undefined;
    if (reader === undefined) return this.#enqueue({ message, bytes, frameBytes, decoded: true });
    this.#count(0, 0);
    serve(reader, message);
  }

  /**
   * Keeps a place in line for a message that is still being decoded. If that fails, reads get the
   * messages before it and then the ending that `onFailure` gives.
   */
  reserve(
    decoded: Promise<unknown>,
    bytes: number,
    frameBytes: number,
    onFailure: (error: unknown) => Ending,
  ): void {
    const entry: Entry = { message: undefined, bytes, frameBytes, decoded: false };
    const entries = this.#entries;
    this.#enqueue(entry);
    decoded.then(
      (message) => {
        if (entries !== this.#entries) return release(message);
        Object.assign(entry, { message, decoded: true });
        this.#dispatch();
      },
      (error: unknown) => {
        if (entries !== this.#entries) return;
        entry.failure = onFailure(error);
        this.#dispatch();
      },
    );
  }

  read(
    signal: AbortSignal | undefined,
    iterating: boolean,
    holdsEventLoop: boolean,
  ): Promise<unknown> {
    if (signal?.aborted === true) return Promise.reject(abortedError("The read", signal));
    if (this.#isStalled) this.#noteFull(false);
    if (this.#entries.peek()?.decoded === true) {
      const message = this.#take();
      if (message instanceof Undecodable) return Promise.reject(message.error);
      return Promise.resolve(iterating ? { done: false, value: message } : message);
    }
    return new Promise((resolve, reject) => {
      const reader: Reader = {
        resolve,
        reject,
        iterating,
        holdsEventLoop,
        unwatchSignal: undefined,
      };
      if (holdsEventLoop) holdEventLoop();
      this.#readers.push(reader);
      if (signal !== undefined) this.#watch(signal, reader);
      if (this.#ending !== undefined) this.#dispatch();
      else if (this.#share !== undefined) inMicrotask(this.#onRoom);
    });
  }

  /** Reads get what has arrived, and then the ending. The first ending stands. */
  end(ending: Ending): void {
    this.#ending ??= ending;
    this.#noteFull(false);
    this.#share?.stopWaiting();
    this.#count(0, 0);
    this.#dispatch();
  }

  /** Drops what is unread, and gives its memory back. */
  discard(): void {
    for (let entry; (entry = this.#entries.shift());) release(entry.message);
    this.#entries = new Fifo();
    this.#count(-this.bytes, 0);
    this.#dispatch();
  }

  readonly #onRoom = (): void => this.#events.room();

  #noteFull(isFull: boolean): void {
    this.#isStalled = isFull;
    noteFull(this, isFull);
  }

  #count(change: number, admittedBytes: number): void {
    this.bytes += change;
    this.#admittedBytes = admittedBytes;
    this.#share?.set(this.bytes + admittedBytes);
  }

  #enqueue(entry: Entry): void {
    this.#count(entry.bytes + BOOKKEEPING_BYTES, 0);
    this.#entries.push(entry);
  }

  #take(): unknown {
    const entry = this.#entries.shift()!;
    const wasFull = this.#isFull();
    this.#count(-entry.bytes - BOOKKEEPING_BYTES, this.#admittedBytes);
    // Later, since resuming the link may deliver messages, which must not overtake this one.
    if (wasFull && !this.#isFull()) inMicrotask(this.#onRoom);
    return entry.message;
  }

  #tell(message: unknown, frameBytes: number): void {
    try {
      this.#listener!.message(message, frameBytes);
    } catch (error) {
      this.#entries = new Fifo();
      this.#count(-this.bytes, 0);
      this.#events.fail(error);
    }
  }

  #dispatch(): void {
    while (this.#listener !== undefined && this.#entries.peek()?.decoded === true) {
      const { frameBytes } = this.#entries.peek()!;
      this.#tell(this.#take(), frameBytes);
    }
    while (this.#readers.length > 0 && this.#entries.peek()?.decoded === true) {
      serve(this.#readers.shift()!, this.#take());
    }
    const failure = this.#entries.peek()?.failure;
    if (failure !== undefined) {
      this.#ending = failure;
      return this.discard();
    }
    const ending = this.#ending;
    const listener = this.#listener;
    if (ending === undefined || !this.#isEmpty()) return;
    if (listener === undefined && this.#readers.length === 0) return;
    this.#listener = undefined;
    // Later, so that the session has failed the unsent writes by then.
    if (listener !== undefined) inMicrotask(() => listener.end(ending));
    for (let reader; (reader = this.#readers.shift());) {
      retire(reader);
      if (reader.iterating && ending.clean) reader.resolve(DONE);
      else reader.reject(ending.report());
    }
    this.#events.exhausted();
  }

  #watch(signal: AbortSignal, reader: Reader): void {
    reader.unwatchSignal = onAbort(signal, () => {
      this.#readers.remove(reader);
      retire(reader);
      reader.reject(abortedError("The read", signal));
    });
  }
}

function serve(reader: Reader, message: unknown): void {
  retire(reader);
  if (message instanceof Undecodable) reader.reject(message.error);
  else reader.resolve(reader.iterating ? { done: false, value: message } : message);
}

function retire(reader: Reader): void {
  reader.unwatchSignal?.();
  if (reader.holdsEventLoop) releaseEventLoop();
}
