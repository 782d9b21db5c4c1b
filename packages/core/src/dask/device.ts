import { bytesOf } from "../codec/buffers.ts";
import {
  checkLayout,
  deviceFrameOf,
  releasable,
  restoreDeviceArray,
  upload,
} from "../codec/device.ts";
import { malformed } from "../codec/errors.ts";
import type { CodecContext, Encoding } from "../codec/message.ts";
import { itemSize, type NDArray, type TypedArray } from "../codec/ndarray.ts";
import { countStaged } from "../codec/staging.ts";
import type { DeviceArray, DeviceFrame, DeviceLayout } from "../device/types.ts";
import { isHostFrame } from "../memory/frames.ts";
import { returnLease } from "../memory/lease.ts";
import { cStrides, decodeNDArray } from "./ndarray.ts";
import type { Payload } from "./payload.ts";
import { isCOrder } from "./strided.ts";

const CUPY_CLASS = Buffer.from("ccupy\nndarray\n.");

/** To Python a GPU array is a CuPy array. */
export function encodeDeviceArray(array: DeviceArray, out: Encoding): Payload {
  const frame = deviceFrameOf(array, out);
  const { dtype, shape } = array;
  const subHeader = { typestr: dtype, shape, strides: cStrides(shape, itemSize(dtype) ?? 1) };
  const header = isHostFrame(frame)
    ? { serializer: "dask", type: "cupy.ndarray" }
    : { serializer: "cuda", compression: [false] };
  return {
    marker: "__Serialized__",
    header: Object.assign(header, { "type-serialized": CUPY_CLASS, "sub-header": subHeader }),
    frames: [frame],
  };
}

export function isDevicePayload({ header }: Payload): boolean {
  const subHeader = header["sub-header"];
  const hasCudaLayout =
    typeof subHeader === "object" && subHeader !== null && "typestr" in subHeader;
  return hasCudaLayout && (header.serializer === "cuda" || header.serializer === "dask");
}

/** Gives the array, or a promise of it. */
export function decodeDeviceArray({ header, frames }: Payload, context: CodecContext): unknown {
  const [frame] = frames;
  if (frame === undefined || frames.length > 1)
    throw malformed("a GPU array should have one frame");
  const { typestr, shape, strides } = header["sub-header"] as Record<string, unknown>;
  const layout = checkLayout(frame, typestr, shape);
  if (isHostFrame(frame))
    return restoreDeviceArray(...inCOrder(frame, layout, strides, context), context);
  const isOrdered =
    frame.byteLength === 0 ||
    !Array.isArray(strides) ||
    isCOrder(layout.shape, strides as number[], itemSize(layout.dtype)!);
  return isOrdered
    ? restoreDeviceArray(frame, layout, context)
    : reorder(frame, layout, strides, context);
}

/** Through the host, since reordering on the GPU would need a kernel. */
async function reorder(
  frame: DeviceFrame,
  layout: DeviceLayout,
  strides: unknown,
  context: CodecContext,
): Promise<unknown> {
  const memory = (await context.loadDeviceMemory())!;
  const misordered = releasable(memory.adopt(frame, layout));
  let host: Uint8Array;
  try {
    countStaged(context, frame, "notInCOrder");
    await memory.download(frame, (host = context.pool.allocate(frame.byteLength)));
  } finally {
    returnLease(misordered);
  }
  return upload(...inCOrder(host, layout, strides, context), memory);
}

/** The items in C order and little-endian. */
function inCOrder(
  bytes: Uint8Array,
  { dtype, shape }: DeviceLayout,
  strides: unknown,
  context: CodecContext,
): [Uint8Array, DeviceLayout] {
  const subHeader = { dtype: [0, dtype], shape, strides };
  const allowance = { context, byteLength: bytes.length };
  const array = decodeNDArray(subHeader, bytes, allowance) as NDArray | TypedArray;
  if ("data" in array) return [bytesOf(array.data), { dtype: array.dtype, shape }];
  return [bytesOf(array), { dtype: dtype.replace(">", "<"), shape }];
}
