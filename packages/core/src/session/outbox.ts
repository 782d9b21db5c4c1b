import { setImmediate } from "node:timers";
import type { Encoding } from "../codec/context.ts";
import { finishEncoding } from "../codec/message.ts";
import { noteShapesSent } from "../codec/msgpack/shapes.ts";
import type { Link } from "../contract.ts";
import { abortedError, CommError, messageOf } from "../errors.ts";
import { isHostFrame, totalBytes } from "../memory/frames.ts";
import { restockSpares } from "../memory/spares.ts";
import { holdEventLoop, onAbort, releaseEventLoop } from "../waits.ts";
import type { Ending } from "./ending.ts";
import type { Envelope } from "./envelope.ts";
import { Fifo } from "./fifo.ts";
import { noteWriting } from "./stall-watch.ts";

const SENT = Promise.resolve();
/** After about this many small writes one resolves a turn later, so that timers and I/O can run. */
const TURN_BUDGET = 1024;
const BYTES_PER_BUDGET_UNIT = 16_384;

interface Write {
  readonly encoding: Encoding;
  /** False for the session's own messages. */
  readonly isMessage: boolean;
  /** Absent for those, and once the caller has its answer. */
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

/** Hands messages to the link one at a time, in call order. */
export class Outbox {
  messagesSent = 0;
  bytesSent = 0;
  /** The bytes of the writes that are pending. */
  queuedBytes = 0;
  /** A message that had to wait is out: the program's, or one of the session's own. */
  onAdvanced: ((wasMessage: boolean) => void) | undefined = undefined;
  readonly #link: Link;
  readonly #envelope: Envelope;
  /** The link failed, or holds half a message. */
  readonly #onBroken: (error: unknown) => void;
  readonly #waiting = new Fifo<Write>();
  #current: Write | undefined;
  #budget = TURN_BUDGET;

  constructor(link: Link, envelope: Envelope, onBroken: (error: unknown) => void) {
    this.#link = link;
    this.#envelope = envelope;
    this.#onBroken = onBroken;
  }

  get idle(): boolean {
    return this.#current === undefined;
  }

  write(encoding: Encoding, signal: AbortSignal | undefined): Promise<void> {
    const started = this.idle && encoding.preparations === undefined;
    encoding.holds?.take(encoding.frames, started ? this.#link.memory : undefined);
    const sending = started ? this.#send(encoding, true) : undefined;
    if (started && sending === undefined) {
      return this.#finish(encoding) ? new Promise((resolve) => setImmediate(resolve)) : SENT;
    }
    return new Promise((resolve, reject) => {
      const write: Write = {
        encoding,
        isMessage: true,
        caller: { resolve, reject, signal },
        started,
      };
      holdEventLoop();
      this.queuedBytes += encoding.byteLength;
      if (sending === undefined) this.#enqueue(write);
      else this.#follow(write, sending);
      if (signal !== undefined && write.caller !== undefined) this.#watch(signal, write);
    });
  }

  /** Queues one of the session's own messages. Nobody waits for it. */
  post(encoding: Encoding): void {
    this.#enqueue({ encoding, isMessage: false, caller: undefined, started: false });
  }

  /** Rejects every pending write. The link keeps the frames it has until it lets go of them. */
  cancel(ending: Ending): void {
    noteWriting(this, false);
    if (this.#current !== undefined) this.#refuse(this.#current, ending);
    this.cancelUnstarted(ending);
  }

  /** Rejects the writes that the link does not have yet. */
  cancelUnstarted(ending: Ending): void {
    if (this.#current?.started === false) this.#refuse(this.#current, ending);
    for (let write; (write = this.#waiting.shift());) {
      finishEncoding(write.encoding);
      this.#refuse(write, ending);
    }
  }

  #enqueue(write: Write): void {
    this.#waiting.push(write);
    if (this.idle) this.#sendWaiting();
  }

  #sendWaiting(): void {
    for (let write; this.idle && (write = this.#waiting.shift());) {
      if (write.encoding.preparations === undefined) this.#start(write);
      else void this.#prepare(write);
    }
  }

  async #prepare(write: Write): Promise<void> {
    this.#current = write;
    try {
      for (const preparation of write.encoding.preparations ?? []) {
        if (write.caller !== undefined) await preparation();
      }
    } catch (error) {
      this.#takeCaller(write)?.reject(unsendable(messageOf(error), error));
    }
    this.#current = undefined;
    if (write.caller === undefined) finishEncoding(write.encoding);
    else this.#start(write);
    this.#advance(write);
  }

  #start(write: Write): void {
    if (totalBytes(write.encoding.frames) !== write.encoding.byteLength) {
      finishEncoding(write.encoding);
      this.#takeCaller(write)?.reject(unsendable("one of its buffers was detached or resized"));
      return;
    }
    write.started = true;
    const sending = this.#send(write.encoding, write.isMessage);
    if (sending === undefined) this.#complete(write);
    else this.#follow(write, sending);
  }

  #send(encoding: Encoding, isMessage: boolean): Promise<void> | undefined {
    const { frames, holds, byteLength } = encoding;
    noteShapesSent(encoding);
    this.#envelope.stamp(frames[0] as Uint8Array, isMessage);
    if (isMessage) {
      this.messagesSent += 1;
      this.bytesSent += byteLength;
    }
    const transfer = holds?.transfer ?? false;
    try {
      if (frames.length === 1 || frames.every(isHostFrame)) {
        return this.#link.send(frames as Uint8Array[], transfer);
      }
      return this.#link.sendDevice!(frames, transfer);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  #follow(write: Write, sending: Promise<void>): void {
    this.#current = write;
    noteWriting(this, write.caller !== undefined);
    sending.then(
      () => {
        noteWriting(this, false);
        this.#current = undefined;
        this.#complete(write);
        this.#advance(write);
      },
      (error: unknown) => {
        noteWriting(this, false);
        finishEncoding(write.encoding);
        this.#onBroken(error);
      },
    );
  }

  #advance({ isMessage }: Write): void {
    this.#sendWaiting();
    this.onAdvanced?.(isMessage);
  }

  #complete(write: Write): void {
    const turnIsDue = this.#finish(write.encoding);
    const caller = this.#takeCaller(write);
    if (caller === undefined) return;
    if (turnIsDue) setImmediate(caller.resolve);
    else caller.resolve();
  }

  /** Lets go of a sent message, and returns whether the event loop is due a turn. */
  #finish(encoding: Encoding): boolean {
    // A frame that went by reference took no time. It is detached by now, and so counts as empty.
    const copied = encoding.holds?.transfer ? totalBytes(encoding.frames) : encoding.byteLength;
    this.#budget -= 1 + Math.floor(copied / BYTES_PER_BUDGET_UNIT);
    finishEncoding(encoding);
    restockSpares();
    if (this.#budget > 0) return false;
    this.#budget = TURN_BUDGET;
    return true;
  }

  #watch(signal: AbortSignal, write: Write): void {
    const caller = write.caller!;
    caller.unwatchSignal = onAbort(signal, () => {
      const error = abortedError("The write", signal);
      this.#takeCaller(write)?.reject(error);
      if (write.started) this.#onBroken(error);
      else if (this.#waiting.remove(write)) finishEncoding(write.encoding);
    });
  }

  #takeCaller(write: Write): Caller | undefined {
    const { caller } = write;
    if (caller === undefined) return undefined;
    write.caller = undefined;
    this.queuedBytes -= write.encoding.byteLength;
    caller.unwatchSignal?.();
    releaseEventLoop();
    return caller;
  }

  #refuse(write: Write, ending: Ending): void {
    const caller = this.#takeCaller(write);
    // Its signal may be the very one that ended the comm, by cancelling an earlier write.
    if (caller?.signal?.aborted === true) caller.reject(abortedError("The write", caller.signal));
    else caller?.reject(ending.report());
  }
}

function unsendable(reason: string, cause?: unknown): CommError {
  if (cause instanceof CommError) return cause;
  return new CommError("ERR_UNSENDABLE", `Cannot send the message: ${reason}.`, { cause });
}
