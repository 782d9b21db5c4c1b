import { abortedError, type CommError } from "../errors.ts";
import { holdEventLoop, releaseEventLoop } from "../waits.ts";
import { Fifo } from "./fifo.ts";

/** Counted for each message, so that tiny ones cannot pile up without bound. */
const BOOKKEEPING_BYTES = 256;
const DONE: IteratorReturnResult<undefined> = { done: true, value: undefined };

interface Entry {
  message: unknown;
  bytes: number;
  decoded: boolean;
  failure?: Ending;
}

interface Reader {
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: CommError) => void;
  /** Wants iterator results, and so an end in place of a clean close's error. */
  readonly iterating: boolean;
  unwatchSignal: (() => void) | undefined;
}

/** How a comm ended. */
export interface Ending {
  readonly error: CommError;
  readonly clean: boolean;
  /** Some caller has been given the error. */
  reported: boolean;
}

/** Messages that have arrived and reads that wait for them, each first come, first served. */
export class Inbox {
  readonly #limit: number;
  readonly #onRoom: () => void;
  #entries = new Fifo<Entry>();
  readonly #readers = new Fifo<Reader>();
  #bytes = 0;
  #ending: Ending | undefined;

  constructor(limit: number, onRoom: () => void) {
    this.#limit = limit;
    this.#onRoom = onRoom;
  }

  get full(): boolean {
    return this.#bytes > 0 && this.#bytes >= this.#limit;
  }

  get empty(): boolean {
    return this.#entries.length === 0;
  }

  push(message: unknown, bytes: number): void {
    const reader = this.empty ? this.#readers.shift() : undefined;
    if (reader === undefined) this.#enqueue({ message, bytes, decoded: true });
    else serve(reader, message);
  }

  /**
   * Keeps a place in line for a message that is still being decoded. If that fails, reads get the
   * messages before it and then the ending that `onFailure` gives.
   */
  reserve(
    decoded: Promise<unknown>,
    size: { readonly byteLength: number },
    onFailure: (error: unknown) => Ending,
  ): void {
    const entry: Entry = { message: undefined, bytes: size.byteLength, decoded: false };
    const entries = this.#entries;
    this.#enqueue(entry);
    decoded.then(
      (message) => {
        if (entries !== this.#entries) return;
        this.#bytes += size.byteLength - entry.bytes;
        Object.assign(entry, { message, bytes: size.byteLength, decoded: true });
        this.#dispatch();
      },
      (error: unknown) => {
        if (entries !== this.#entries) return;
        Object.assign(entry, { failure: onFailure(error) });
        this.#dispatch();
      },
    );
  }

  read(signal: AbortSignal | undefined, iterating: boolean): Promise<unknown> {
    if (signal?.aborted === true) return Promise.reject(abortedError("The read", signal));
    if (this.#entries.peek()?.decoded === true) {
      const message = this.#take();
      return Promise.resolve(iterating ? { done: false, value: message } : message);
    }
    return new Promise((resolve, reject) => {
      const reader: Reader = { resolve, reject, iterating, unwatchSignal: undefined };
      holdEventLoop();
      this.#readers.push(reader);
      if (signal !== undefined) this.#watch(signal, reader);
      if (this.#ending !== undefined) this.#dispatch();
    });
  }

  /** Reads get what has arrived, and then the ending. */
  end(ending: Ending): void {
    this.#ending ??= ending;
    this.#dispatch();
  }

  /** Drops what is unread. */
  discard(): void {
    this.#entries = new Fifo();
    this.#bytes = 0;
    this.#dispatch();
  }

  #enqueue(entry: Entry): void {
    this.#bytes += entry.bytes + BOOKKEEPING_BYTES;
    this.#entries.push(entry);
  }

  #take(): unknown {
    const entry = this.#entries.shift()!;
    const wasFull = this.full;
    this.#bytes -= entry.bytes + BOOKKEEPING_BYTES;
    // Later, since resuming the link may deliver messages, which must not overtake this one.
    if (wasFull && !this.full) queueMicrotask(this.#onRoom);
    return entry.message;
  }

  #dispatch(): void {
    while (this.#readers.length > 0 && this.#entries.peek()?.decoded === true) {
      serve(this.#readers.shift()!, this.#take());
    }
    const failure = this.#entries.peek()?.failure;
    if (failure !== undefined) {
      this.#ending = failure;
      return this.discard();
    }
    const ending = this.#ending;
    if (ending === undefined || !this.empty) return;
    for (let reader; (reader = this.#readers.shift());) {
      retire(reader);
      ending.reported = true;
      if (reader.iterating && ending.clean) reader.resolve(DONE);
      else reader.reject(ending.error);
    }
  }

  #watch(signal: AbortSignal, reader: Reader): void {
    const cancel = (): void => {
      this.#readers.remove(reader);
      retire(reader);
      reader.reject(abortedError("The read", signal));
    };
    signal.addEventListener("abort", cancel);
    reader.unwatchSignal = () => signal.removeEventListener("abort", cancel);
  }
}

function serve(reader: Reader, message: unknown): void {
  retire(reader);
  reader.resolve(reader.iterating ? { done: false, value: message } : message);
}

function retire(reader: Reader): void {
  reader.unwatchSignal?.();
  releaseEventLoop();
}
