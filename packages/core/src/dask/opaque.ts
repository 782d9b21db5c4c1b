// A Python value that passes through unread. This file is always loaded, since the class is public.
import { borrow } from "../codec/buffers.ts";
import { malformed, Unsendable } from "../codec/errors.ts";
import {
  addFrame,
  claimFrames,
  claimHostFrame,
  type CodecContext,
  type Decoding,
  type Encoding,
  wireDepth,
} from "../codec/message.ts";
import { packMsgpack, unpackMsgpack } from "../codec/msgpack/plain.ts";
import { countStaged, isStagedByLink } from "../codec/staging.ts";
import type { Frame } from "../contract.ts";
import { asBuffer, isHostFrame } from "../memory/frames.ts";
import { lendThrough } from "../memory/lease.ts";
import { isRecord } from "../options.ts";
import { daskReaders, type PickleOptions } from "./load-readers.ts";
import type { Payload } from "./payload.ts";

const PAYLOAD = Symbol.for("commyard.opaque-payload.v1");
/** The comm that it came from, whose limits hold for its contents too. */
const CONTEXT = Symbol.for("commyard.opaque-context.v1");
const MAX_ERROR_BYTES = 64 * 1024;

/** A Python value as it came, such as a pickle. It can be sent on, and is never evaluated. */
export class Opaque {
  /** Dask's name for how it is encoded, such as `pickle`. */
  readonly serializer: string;
  /** Only where Python could not serialize the value at all: its reason. */
  declare readonly error?: string;
  #typeName: string | undefined;

  /** Only the codec makes these, and `context` is its own. */
  constructor(payload: Payload, context?: object) {
    const { serializer } = payload.header;
    this.serializer = typeof serializer === "string" ? serializer : "pickle";
    const [text] = payload.frames;
    if (serializer === "error" && text !== undefined && isHostFrame(text)) {
      this.error = asBuffer(text).toString("utf8", 0, MAX_ERROR_BYTES);
    }
    Object.defineProperty(this, PAYLOAD, { value: payload });
    Object.defineProperty(this, CONTEXT, { value: context });
    lendThrough(this, payload.frames);
  }

  /** Holds for values made by any installed copy of core. */
  static [Symbol.hasInstance](value: unknown): value is Opaque {
    return typeof value === "object" && value !== null && PAYLOAD in value;
  }

  /** Its Python class, such as `numpy.int64` or `fractions.Fraction`, or else `unknown`. */
  get typeName(): string {
    return (this.#typeName ??= daskReaders().typeNameOf(payloadOf(this)));
  }

  /**
   * Reads it as data, into a copy. Nothing that it names is imported or called. Throws
   * `ERR_UNDECODABLE` if it holds a type that only Python can read.
   */
  decode<Value = unknown>(): Value {
    return decodeOpaque(this) as Value;
  }
}

function payloadOf(value: Opaque): Payload {
  return (value as unknown as { [PAYLOAD]: Payload })[PAYLOAD];
}

export function decodeOpaque(value: Opaque, options: PickleOptions = {}): unknown {
  const context = (value as unknown as { [CONTEXT]: CodecContext })[CONTEXT];
  return daskReaders().decodePayload(payloadOf(value), context, options);
}

/** What a pickle says, as `PickleNode`s and plain values. */
export function parsePickle(pickle: Opaque | Uint8Array): unknown {
  const payload = pickle instanceof Opaque ? payloadOf(pickle) : { header: {}, frames: [pickle] };
  return daskReaders().parseNodes(payload);
}

/** An Opaque's payload, with frames that the write may send. */
export function forwardedPayload(value: Opaque, out: Encoding): Payload {
  const payload = payloadOf(value);
  admitForwarding(payload.frames, out.context);
  const frames = payload.frames.map((frame) => (isHostFrame(frame) ? borrow(frame, out) : frame));
  return { ...payload, frames };
}

/** Adds a frame for the header, and then the payload's frames. Gives the header's index. */
export function addPayload({ header, frames }: Payload, out: Encoding): number {
  const index = addFrame(out, packMsgpack({ ...header, "num-sub-frames": frames.length }));
  for (const frame of frames) addFrame(out, frame);
  return index;
}

/** The reverse of `addPayload`. */
export function claimPayload(marker: unknown, index: unknown, decoding: Decoding): Payload {
  if (marker !== "__Serialized__" && marker !== "__Pickled__") {
    throw malformed("a payload has no marker");
  }
  const options = { maxDepth: wireDepth(decoding.context), heap: decoding.heap };
  const header = unpackMsgpack(claimHostFrame(index, decoding), options);
  const count = isRecord(header) ? header["num-sub-frames"] : undefined;
  if (!isRecord(header) || typeof count !== "number" || !Number.isInteger(count) || count < 0) {
    throw malformed("a payload's header does not count its frames");
  }
  return { marker, header, frames: claimFrames((index as number) + 1, count, decoding) };
}

/** For a value that only Python can open, such as a cuDF table, whose frames are on the GPU. */
function admitForwarding(frames: readonly Frame[], context: CodecContext): void {
  for (const frame of frames) {
    if (isHostFrame(frame)) continue;
    if (context.link.sendDevice === undefined) {
      throw new Unsendable(
        "it holds a Python object's GPU memory, which only ucx:// and shm:// can forward",
      );
    }
    if (isStagedByLink(context)) countStaged(context, frame, "noDeviceRoute");
  }
}
