import { isHostFrame, asBuffer } from "../../memory/frames.ts";
import { isRecord } from "../../options.ts";
import {
  borrow,
  type BufferLike,
  BUFFER_TYPES,
  kindOf,
  isBufferLike,
  restoreBuffer,
} from "../buffers.ts";
import { claimFrames, claimHostFrame, decodeOnce } from "../claims.ts";
import { addFrame, type Decoding, type Encoding, type Payload } from "../context.ts";
import {
  admitForwarding,
  decodeDeviceArray,
  encodeDeviceArray,
  isDeviceArray,
  isDevicePayload,
} from "../device.ts";
import { malformed } from "../errors.ts";
import { wireDepth } from "../message.ts";
import { packMsgpack, unpackMsgpack } from "../msgpack/plain.ts";
import { decodeCollection } from "./collection.ts";
import {
  checkDataType,
  decodeNDArray,
  dtypeOf,
  encodeNDArray,
  type NDArray,
  type TypedArray,
} from "./ndarray.ts";
import { Opaque, payloadOf } from "./opaque.ts";
import { fromShards, isPacked, toShards } from "./shards.ts";

const BYTES_CLASS = Buffer.from("cbuiltins\nbytes\n.");
/** A header key, for commyard peers, naming a JavaScript type that Python has no twin of. */
const JS_TYPE = "js-type";
const TYPES_UNKNOWN_TO_PYTHON = ["ArrayBuffer", "DataView", "Uint8ClampedArray"];

/**
 * Adds the header and the frames of a buffer, an NDArray, a GPU array or an Opaque. Gives the marker
 * and the header's index.
 */
export function addPayload(value: object, out: Encoding): [Payload["marker"], number] {
  // A GPU array's host copy is filled later, so there is nothing to compress yet.
  const { marker, header, frames } = isDeviceArray(value)
    ? toShards(encodeDeviceArray(value, out), out.context, false)
    : toShards(encodeHostPayload(value, out), out.context, true);
  const index = addFrame(out, packMsgpack({ ...header, "num-sub-frames": frames.length }));
  for (const frame of frames) addFrame(out, frame);
  return [marker, index];
}

/** Gives the value of the payload whose header is the frame `index`, or a promise of it. */
export function readPayload(
  marker: Payload["marker"],
  index: unknown,
  decoding: Decoding,
): unknown {
  return decodeOnce(decoding, () => {
    const options = { maxDepth: wireDepth(decoding.context), heap: decoding.heap };
    const header = unpackMsgpack(claimHostFrame(index, decoding), options);
    const count = isRecord(header) ? header["num-sub-frames"] : undefined;
    if (!isRecord(header) || typeof count !== "number" || !Number.isInteger(count) || count < 0) {
      throw malformed("a payload's header does not count its frames");
    }
    const frames = claimFrames((index as number) + 1, count, decoding);
    return decodePayload({ marker, header, frames }, decoding);
  });
}

function encodeHostPayload(value: object, out: Encoding): Payload {
  if (isBufferLike(value)) return encodeBuffer(value, out);
  if (value instanceof Opaque) {
    const payload = payloadOf(value);
    admitForwarding(payload.frames, out.context);
    const frames = payload.frames.map((frame) => (isHostFrame(frame) ? borrow(frame, out) : frame));
    return { ...payload, frames };
  }
  const array = value as NDArray;
  checkDataType(array);
  return encodeNDArray(borrow(array.data, out), array.dtype, array.shape);
}

function encodeBuffer(value: BufferLike, out: Encoding): Payload {
  const type = BUFFER_TYPES[kindOf(value)] as string;
  const bytes = borrow(value, out);
  const dtype = type === "Buffer" ? undefined : dtypeOf(value as TypedArray);
  const payload =
    dtype === undefined
      ? encodeBytes(bytes)
      : encodeNDArray(bytes, dtype, [(value as TypedArray).length]);
  if (!TYPES_UNKNOWN_TO_PYTHON.includes(type)) return payload;
  return { ...payload, header: { ...payload.header, [JS_TYPE]: type } };
}

function encodeBytes(bytes: Uint8Array): Payload {
  const header = {
    serializer: "dask",
    type: "bytes",
    "type-serialized": BYTES_CLASS,
    "sub-header": {},
  };
  return { marker: "__Serialized__", header, frames: [bytes] };
}

/** Gives the payload's value, or a promise of it. What needs Python stays opaque. */
function decodePayload(sharded: Payload, decoding: Decoding): unknown {
  const payload = fromShards(sharded, decoding);
  const opaque = () => new Opaque(payload, decoding.context);
  if (isPacked(payload) || payload.marker !== "__Serialized__") return opaque();
  if (isDevicePayload(payload)) return decodeDeviceArray(payload, decoding.context);
  const { header, frames } = payload;
  if (header["is-collection"] === true) {
    return decodeCollection(payload, (item) => decodePayload(item, decoding));
  }
  const [bytes] = frames;
  if (frames.length !== 1 || bytes === undefined || !isHostFrame(bytes)) return opaque();
  if (header.serializer === "msgpack") {
    const maxDepth = decoding.context.config.limits.depth;
    return unpackMsgpack(bytes, { maxDepth, heap: decoding.heap });
  }
  return decodeBuffer(header, bytes, decoding) ?? opaque();
}

function decodeBuffer(header: Payload["header"], bytes: Uint8Array, decoding: Decoding): unknown {
  if (header.serializer !== "dask") return undefined;
  if (header[JS_TYPE] !== undefined)
    return restoreBuffer(BUFFER_TYPES.indexOf(header[JS_TYPE]), bytes);
  if (header.type === "bytes" || header.type === "bytearray") return asBuffer(bytes);
  const subHeader = isRecord(header["sub-header"]) ? header["sub-header"] : {};
  // A subclass, such as numpy.memmap, has a name of its own and an array's sub-header.
  const isArray =
    header.type === "numpy.ndarray" || ("strides" in subHeader && "writeable" in subHeader);
  return isArray ? decodeNDArray(subHeader, bytes, decoding) : undefined;
}
