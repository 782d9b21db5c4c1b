import {
  borrow,
  BUFFER_TYPES,
  type BufferLike,
  isBufferLike,
  kindOf,
  restoreBuffer,
} from "../codec/buffers.ts";
import { isDeviceArray } from "../codec/device.ts";
import { decodeOnce, type Decoding, type Encoding } from "../codec/message.ts";
import { unpackMsgpack } from "../codec/msgpack/plain.ts";
import {
  checkDataType,
  dtypeOf,
  type NDArray,
  type TypedArray,
  typeString,
} from "../codec/ndarray.ts";
import { asBuffer, isHostFrame } from "../memory/frames.ts";
import { isRecord } from "../options.ts";
import { decodeCollection } from "./collection.ts";
import { decodeDeviceArray, encodeDeviceArray, isDevicePayload } from "./device.ts";
import { decodeNDArray, encodeNDArray } from "./ndarray.ts";
import { claimPayload, forwardedPayload, Opaque } from "./opaque.ts";
import type { Payload } from "./payload.ts";
import { isCompressed } from "./read-opaque.ts";
import { fromShards, toShards } from "./shards.ts";

const BYTES_CLASS = Buffer.from("cbuiltins\nbytes\n.");
/** A header key that names a JavaScript type which Python lacks. A scheduler passes it on unread. */
const JS_TYPE = "js-type";
const TYPES_UNKNOWN_TO_PYTHON = ["ArrayBuffer", "DataView", "Uint8ClampedArray"];

/** The payload of a buffer, an NDArray, a GPU array or an Opaque, in shards. */
export function payloadFor(value: object, out: Encoding): Payload {
  // A GPU array's host copy is filled later, so there is nothing to compress yet.
  return isDeviceArray(value)
    ? toShards(encodeDeviceArray(value, out), out.context, false)
    : toShards(encodeHostPayload(value, out), out.context, true);
}

/** Gives the value of the payload whose header is the frame `index`, or a promise of it. */
export function readPayload(marker: string, index: unknown, decoding: Decoding): unknown {
  return decodeOnce(decoding, () => decodePayload(claimPayload(marker, index, decoding), decoding));
}

function encodeHostPayload(value: object, out: Encoding): Payload {
  if (isBufferLike(value)) return encodeBuffer(value, out);
  if (value instanceof Opaque) return forwardedPayload(value, out);
  const array = value as NDArray;
  checkDataType(array);
  return encodeNDArray(borrow(array.data, out), typeString(array.dtype), array.shape);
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
  if (isCompressed(payload) || payload.marker !== "__Serialized__") return opaque();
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
