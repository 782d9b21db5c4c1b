import { finishEncoded } from "../codec/encode.ts";
import { type EncodedMessage, isHostFrame, totalBytes } from "../codec/session.ts";
import type { Link } from "../contract.ts";
import { abortedError, CommError, messageOf } from "../errors.ts";
import { holdEventLoop, releaseEventLoop } from "../waits.ts";
import { Fifo } from "./fifo.ts";
import type { Ending } from "./inbox.ts";

const SENT = Promise.resolve();
/** After about this many small writes one resolves a turn later, so that timers and I/O can run. */
const TURN_BUDGET = 2048;
const BYTES_PER_BUDGET_UNIT = 8192;

interface Write {
  readonly encoded: EncodedMessage;
  readonly bytes: number;
  /** Absent for core's own messages, and once the caller has its answer. */
  caller: Caller | undefined;
  /** The link has it, so it can no longer be taken back. */
  started: boolean;
}

interface Caller {
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
  readonly signal: AbortSignal | undefined;
  unwatchSignal?: () => void;
}

export interface OutboxEvents {
  /** The link failed, or holds half a message. */
  broken(error: unknown): void;
  /** A message that had to wait is out. */
  advanced(): void;
}

/** Hands messages to the link one at a time, in call order. */
export class Outbox {
  readonly #link: Link;
  readonly #events: OutboxEvents;
  readonly #waiting = new Fifo<Write>();
  #current: Write | undefined;
  #budget = TURN_BUDGET;

  constructor(link: Link, events: OutboxEvents) {
    this.#link = link;
    this.#events = events;
  }

  get idle(): boolean {
    return this.#current === undefined;
  }

  write(encoded: EncodedMessage, bytes: number, signal: AbortSignal | undefined): Promise<void> {
    let sending: Promise<void> | undefined;
    if (this.idle && encoded.preparations === undefined) {
      sending = this.#send(encoded);
      if (sending === undefined) {
        finishEncoded(encoded);
        return this.#spend(bytes) ? new Promise((resolve) => setImmediate(resolve)) : SENT;
      }
    }
    return new Promise((resolve, reject) => {
      const started = sending !== undefined;
      const write: Write = { encoded, bytes, caller: { resolve, reject, signal }, started };
      holdEventLoop();
      if (signal !== undefined) this.#watch(signal, write);
      if (sending === undefined) this.#enqueue(write);
      else this.#follow(write, sending);
    });
  }

  /** Queues one of core's own messages. Nobody waits for it. */
  post(frame: Uint8Array): void {
    const encoded = { frames: [frame] };
    this.#enqueue({ encoded, bytes: frame.length, caller: undefined, started: false });
  }

  /** Rejects every pending write. The link keeps the frames it has until it lets go of them. */
  cancel(ending: Ending): void {
    if (this.#current !== undefined) refuse(this.#current, ending);
    this.cancelUnstarted(ending);
  }

  /** Rejects the writes that the link does not have yet. */
  cancelUnstarted(ending: Ending): void {
    if (this.#current?.started === false) refuse(this.#current, ending);
    for (let write; (write = this.#waiting.shift());) {
      finishEncoded(write.encoded);
      refuse(write, ending);
    }
  }

  #enqueue(write: Write): void {
    this.#waiting.push(write);
    if (this.idle) this.#sendWaiting();
  }

  #sendWaiting(): void {
    for (let write; this.idle && (write = this.#waiting.shift());) {
      if (write.encoded.preparations === undefined) this.#start(write);
      else void this.#prepare(write);
    }
  }

  async #prepare(write: Write): Promise<void> {
    this.#current = write;
    try {
      for (const preparation of write.encoded.preparations ?? []) {
        if (write.caller !== undefined) await preparation();
      }
    } catch (error) {
      takeCaller(write)?.reject(unsendable(messageOf(error), error));
    }
    this.#current = undefined;
    if (write.caller === undefined) finishEncoded(write.encoded);
    else this.#start(write);
    this.#advance();
  }

  #start(write: Write): void {
    if (totalBytes(write.encoded.frames) !== write.bytes) {
      finishEncoded(write.encoded);
      takeCaller(write)?.reject(unsendable("one of its buffers was detached or resized"));
      return;
    }
    write.started = true;
    const sending = this.#send(write.encoded);
    if (sending === undefined) this.#complete(write);
    else this.#follow(write, sending);
  }

  #send({ frames }: EncodedMessage): Promise<void> | undefined {
    try {
      if (frames.length === 1 || frames.every(isHostFrame)) {
        return this.#link.send(frames as Uint8Array[]);
      }
      return this.#link.sendDevice!(frames);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  #follow(write: Write, sending: Promise<void>): void {
    this.#current = write;
    sending.then(
      () => {
        this.#current = undefined;
        this.#complete(write);
        this.#advance();
      },
      (error: unknown) => {
        finishEncoded(write.encoded);
        this.#events.broken(error);
      },
    );
  }

  #advance(): void {
    this.#sendWaiting();
    this.#events.advanced();
  }

  #complete(write: Write): void {
    finishEncoded(write.encoded);
    const caller = takeCaller(write);
    if (caller === undefined) return;
    if (this.#spend(write.bytes)) setImmediate(caller.resolve);
    else caller.resolve();
  }

  /** Returns whether the event loop is due a turn. */
  #spend(bytes: number): boolean {
    this.#budget -= 1 + Math.floor(bytes / BYTES_PER_BUDGET_UNIT);
    if (this.#budget > 0) return false;
    this.#budget = TURN_BUDGET;
    return true;
  }

  #watch(signal: AbortSignal, write: Write): void {
    const cancel = (): void => {
      const error = abortedError("The write", signal);
      takeCaller(write)?.reject(error);
      if (write.started) this.#events.broken(error);
      else if (this.#waiting.remove(write)) finishEncoded(write.encoded);
    };
    signal.addEventListener("abort", cancel);
    write.caller!.unwatchSignal = () => signal.removeEventListener("abort", cancel);
  }
}

function takeCaller(write: Write): Caller | undefined {
  const { caller } = write;
  if (caller === undefined) return undefined;
  write.caller = undefined;
  caller.unwatchSignal?.();
  releaseEventLoop();
  return caller;
}

function refuse(write: Write, ending: Ending): void {
  const caller = takeCaller(write);
  if (caller === undefined) return;
  // Its signal may be the very one that ended the comm, by cancelling an earlier write.
  if (caller.signal?.aborted === true)
    return caller.reject(abortedError("The write", caller.signal));
  ending.reported = true;
  caller.reject(ending.error);
}

function unsendable(reason: string, cause?: unknown): CommError {
  if (cause instanceof CommError) return cause;
  return new CommError("ERR_UNSENDABLE", `Cannot send the message: ${reason}.`, { cause });
}
