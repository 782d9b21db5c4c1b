import { malformed, Unsendable } from "../codec/errors.ts";
import { type Allowance, claimBytes } from "../codec/message.ts";
import { classOf, isShape, itemCount, itemSize, viewNDArray } from "../codec/ndarray.ts";
import { asBuffer } from "../memory/frames.ts";
import { returnLease } from "../memory/lease.ts";
import type { Payload } from "./payload.ts";
import { copyToCOrder, isCOrder } from "./strided.ts";

const NDARRAY_CLASS = Buffer.from("cnumpy\nndarray\n.");

export function cStrides(shape: readonly number[], bytesPerItem: number): number[] {
  const strides = shape.map(() => bytesPerItem);
  for (let axis = shape.length - 1; axis > 0; axis--) {
    strides[axis - 1] = strides[axis]! * Math.max(shape[axis]!, 1);
  }
  return strides;
}

export function encodeNDArray(bytes: Uint8Array, dtype: string, shape: readonly number[]): Payload {
  const size = itemSize(dtype);
  if (size === undefined)
    throw new Unsendable('its dtype is not a NumPy type string such as "<f4"');
  if (!isShape(shape) || itemCount(shape) * size !== bytes.length) {
    throw new Unsendable(`its shape and dtype do not match the ${bytes.length} bytes of its data`);
  }
  return {
    marker: "__Serialized__",
    header: {
      serializer: "dask",
      type: "numpy.ndarray",
      "type-serialized": NDARRAY_CLASS,
      "sub-header": { dtype: [0, dtype], shape, strides: cStrides(shape, size), writeable: [true] },
    },
    frames: [bytes],
  };
}

/** Gives nothing for an array that needs Python. */
export function decodeNDArray(
  subHeader: Record<string, unknown>,
  bytes: Uint8Array,
  decoding: Allowance,
): unknown {
  const { dtype, shape, strides } = subHeader;
  const written: unknown = Array.isArray(dtype) && dtype[0] === 0 ? dtype[1] : undefined;
  if (typeof written !== "string") return undefined;
  const size = itemSize(written);
  if (size === undefined) return undefined;
  const fullShape = subHeader.broadcast_to ?? shape;
  if (!isShape(shape) || !isShape(fullShape) || itemCount(shape) * size !== bytes.length) {
    throw malformed("an array's shape and dtype do not match its data");
  }
  const nativeType = toLittleEndian(bytes, written);
  const fullBytes = itemCount(fullShape) * size;
  if (fullBytes === 0) return viewNDArray(bytes.subarray(0, 0), nativeType, fullShape);
  const steps = broadcastStrides(shape, strides ?? cStrides(shape, size), fullShape);
  const lastItemAt = steps.reduce((at, step, axis) => at + step * (fullShape[axis]! - 1), 0);
  if (lastItemAt + size > bytes.length) throw malformed("an array's strides lead outside its data");
  if (isCOrder(fullShape, steps, size)) return viewNDArray(bytes, nativeType, fullShape);

  claimBytes(fullBytes - bytes.length, decoding);
  const ordered = decoding.context.pool.allocate(fullBytes);
  copyToCOrder(bytes, ordered, fullShape, steps, size);
  returnLease(bytes.buffer);
  return viewNDArray(ordered, nativeType, fullShape);
}

/** The strides that spread an array of `shape` over `fullShape`, by NumPy's rule. */
function broadcastStrides(
  shape: readonly number[],
  strides: unknown,
  fullShape: readonly number[],
): number[] {
  const added = fullShape.length - shape.length;
  if (added < 0 || !Array.isArray(strides) || strides.length !== shape.length) {
    throw malformed("an array's strides do not match its shape");
  }
  return fullShape.map((length, axis) => {
    const ownLength = shape[axis - added] ?? 1;
    if (ownLength === 1) return 0;
    const stride = strides[axis - added] as number;
    if (ownLength === length && Number.isSafeInteger(stride) && stride >= 0) return stride;
    throw malformed("an array's strides do not match its shape");
  });
}

/** Swaps big-endian items in place, and gives the dtype that they then have. */
function toLittleEndian(bytes: Uint8Array, dtype: string): string {
  if (!dtype.startsWith(">")) return dtype;
  const swapped = `<${dtype.slice(1)}`;
  const width = classOf(swapped).BYTES_PER_ELEMENT;
  if (width === 1) return dtype;
  asBuffer(bytes)[width === 2 ? "swap16" : width === 4 ? "swap32" : "swap64"]();
  return swapped;
}
