import type { Frame } from "../contract.ts";
import { CommError, messageOf } from "../errors.ts";
import { Holds } from "../memory/holds.ts";
import { wireDepth } from "./dask/payload.ts";
import { type CodecContext, Decoding, type Encoding } from "./context.ts";
import type { Dialect } from "./dialects/table.ts";
import { malformed, Unsendable, within } from "./errors.ts";
import { recycleOutput } from "./msgpack/output.ts";
import { Reader } from "./msgpack/reader.ts";
import { Writer } from "./msgpack/writer.ts";

const NO_FRAME = new Uint8Array(0);

/** Turns one comm's messages into frames and back: msgpack first, and then each large buffer. */
export class Codec {
  readonly context: CodecContext;
  readonly #dialect: Dialect;
  /** The bytes at the start of the first frame that are the session's. */
  readonly #headroom: number;

  constructor(dialect: Dialect, context: CodecContext, headroom: number) {
    this.context = context;
    this.#dialect = dialect;
    this.#headroom = headroom;
  }

  /** Large buffers are viewed, and all else is read now. Give the result to `finishEncoding`. */
  encode(message: unknown, transfer: boolean): Encoding {
    const { context } = this;
    const { depth, messageSize } = context.config.limits;
    const encoding = encodingOf(NO_FRAME, context, transfer);
    try {
      // A reader could not tell it from the end of its iterator.
      if (message === undefined) throw new Unsendable("it is undefined; use null");
      const writer = new Writer(this.#dialect, encoding, depth, messageSize);
      writer.output.reserve(this.#headroom);
      writer.value(message);
      encoding.frames[0] = writer.finish();
      encoding.byteLength += writer.output.length;
      return encoding;
    } catch (error) {
      finishEncoding(encoding);
      throw explain(within("", error));
    }
  }

  /**
   * The first frame is only borrowed, and the message keeps the others. Gives a promise if
   * `decoding.incomplete` is then set.
   */
  decode(frames: readonly Frame[], decoding: Decoding): unknown {
    const body = frames[0] as Uint8Array;
    const message = this.#read(body, decoding);
    if (!decoding.incomplete) return message;
    const ownBody = Buffer.from(body);
    return Promise.all(decoding.payloads!).then((settled) => {
      const again = new Decoding(this.context, frames);
      again.settled = settled.values();
      return this.#read(ownBody, again);
    });
  }

  #read(body: Uint8Array, decoding: Decoding): unknown {
    const maxDepth = wireDepth(this.context);
    const reader = new Reader(
      this.#dialect,
      decoding,
      decoding.heap,
      body,
      this.#headroom,
      maxDepth,
    );
    try {
      return reader.whole();
    } catch (error) {
      throw error instanceof CommError ? error : malformed(messageOf(error), error);
    }
  }
}

export function encodingOf(body: Uint8Array, context: CodecContext, transfer: boolean): Encoding {
  const holds = new Holds(transfer);
  return { context, frames: [body], holds, byteLength: body.length, preparations: undefined };
}

/** Call it once the frames are no longer read, whether or not they were sent. */
export function finishEncoding({ frames, holds }: Encoding): void {
  recycleOutput(frames[0]);
  holds.release();
}

function explain(error: Error): Error {
  if (!(error instanceof Unsendable)) return error;
  const steps = error.path.toReversed();
  const path = steps.slice(0, 13).join("") + (steps.length > 13 ? "…" : "");
  const options = error.cause === undefined ? undefined : { cause: error.cause };
  return new CommError("ERR_UNSENDABLE", `Cannot send message${path}: ${error.message}.`, options);
}
