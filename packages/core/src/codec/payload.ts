import { type BufferLike, bufferTypeOf, bytesOf, isBufferLike, restoreBuffer } from "./buffers.ts";
import { decodeCollection } from "./collection.ts";
import {
  admitForwarding,
  decodeDeviceArray,
  encodeDeviceArray,
  isDeviceArray,
  isDevicePayload,
} from "./device.ts";
import { unpackMsgpack } from "./msgpack.ts";
import {
  checkDataType,
  decodeNDArray,
  dtypeOf,
  encodeNDArray,
  type NDArray,
  type TypedArray,
} from "./ndarray.ts";
import { Opaque, payloadOf } from "./opaque.ts";
import {
  asBuffer,
  type CodecSession,
  type Decoding,
  type EncodedMessage,
  isHostFrame,
  type Payload,
  Unsendable,
} from "./session.ts";
import { fromShards, isPacked, toShards } from "./shards.ts";

const BYTES_CLASS = Buffer.from("cbuiltins\nbytes\n.");
/** A header key, for commyard peers, naming a JavaScript type that Python has no twin of. */
const JS_TYPE = "js-type";
const TYPES_UNKNOWN_TO_PYTHON = ["ArrayBuffer", "DataView", "Uint8ClampedArray"];

export function looksLikeNDArray(value: object): value is NDArray {
  const { data, shape, dtype } = value as Record<string, unknown>;
  return (
    ArrayBuffer.isView(data) &&
    Array.isArray(shape) &&
    typeof dtype === "string" &&
    Object.keys(value).length === 3
  );
}

/** Encodes a value that travels outside the first frame. */
export function encodePayload(value: object, session: CodecSession, out: EncodedMessage): Payload {
  // A GPU array's host copy is filled later, so there is nothing to compress yet.
  if (isDeviceArray(value)) return toShards(encodeDeviceArray(value, session, out), session, false);
  if (value instanceof Opaque) admitForwarding(payloadOf(value).frames, session);
  return toShards(encodeHostPayload(value), session, true);
}

function encodeHostPayload(value: object): Payload {
  if (isBufferLike(value)) return encodeBuffer(value);
  if (value instanceof Opaque) {
    const payload = payloadOf(value);
    const frames = payload.frames.map((frame) => (isHostFrame(frame) ? bytesOf(frame) : frame));
    return { ...payload, frames };
  }
  if (looksLikeNDArray(value)) {
    checkDataType(value);
    return encodeNDArray(bytesOf(value.data), value.dtype, value.shape);
  }
  const name = (value.constructor as { name?: string } | undefined)?.name ?? "unknown class";
  throw new Unsendable(`it is an instance of ${name}; convert it to plain data`);
}

function encodeBuffer(value: BufferLike): Payload {
  const type = bufferTypeOf(value);
  const bytes = bytesOf(value);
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
export function decodePayload(sharded: Payload, decoding: Decoding): unknown {
  const payload = fromShards(sharded, decoding);
  if (isPacked(payload) || payload.marker !== "__Serialized__") return new Opaque(payload);
  if (isDevicePayload(payload)) return decodeDeviceArray(payload, decoding.session);
  const { header, frames } = payload;
  if (header["is-collection"] === true) {
    return decodeCollection(payload, (item) => decodePayload(item, decoding));
  }
  const [bytes] = frames;
  if (frames.length !== 1 || bytes === undefined || !isHostFrame(bytes)) return new Opaque(payload);
  if (header.serializer === "msgpack") {
    const maxDepth = decoding.session.config.limits.depth;
    return unpackMsgpack(bytes, { maxDepth, partOf: decoding });
  }
  return decodeBuffer(header, bytes, decoding) ?? new Opaque(payload);
}

function decodeBuffer(header: Payload["header"], bytes: Uint8Array, decoding: Decoding): unknown {
  if (header.serializer !== "dask") return undefined;
  if (header[JS_TYPE] !== undefined) return restoreBuffer(header[JS_TYPE], bytes);
  if (header.type === "bytes" || header.type === "bytearray") return asBuffer(bytes);
  if (header.type !== "numpy.ndarray") return undefined;
  return decodeNDArray((header["sub-header"] ?? {}) as Record<string, unknown>, bytes, decoding);
}
