import { returnLease } from "../../memory/lease.ts";
import { asBuffer } from "../../memory/frames.ts";
import { claimBytes } from "../claims.ts";
import type { Decoding, Payload } from "../context.ts";
import { malformed, Unsendable } from "../errors.ts";
import { copyToCOrder, isCOrder } from "./strided.ts";

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array
  | BigInt64Array
  | BigUint64Array;

/** A NumPy array. Any object with exactly these three properties is one. */
export interface NDArray<Data extends TypedArray = TypedArray> {
  /**
   * The items in C order. Complex numbers are pairs of floats, float16 is its bits, dates and
   * durations are 64-bit counts, text is code points, and booleans are bytes.
   */
  readonly data: Data;
  readonly shape: readonly number[];
  /** A NumPy type string, such as `<f4`. */
  readonly dtype: string;
}

export interface TypedArrayClass {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

export const CLASS_BY_DTYPE: ReadonlyMap<string, TypedArrayClass> = new Map<
  string,
  TypedArrayClass
>([
  ["|i1", Int8Array],
  ["|u1", Uint8Array],
  ["<i2", Int16Array],
  ["<u2", Uint16Array],
  ["<i4", Int32Array],
  ["<u4", Uint32Array],
  ["<i8", BigInt64Array],
  ["<u8", BigUint64Array],
  ["<f4", Float32Array],
  ["<f8", Float64Array],
]);
const CLASS_BY_PART = new Map<string, TypedArrayClass>([
  ["<f2", Uint16Array],
  ["<c8", Float32Array],
  ["<c16", Float64Array],
  ["<M8", BigInt64Array],
  ["<m8", BigInt64Array],
  ["<U", Uint32Array],
]);
const DTYPE_BY_CLASS_NAME = new Map<string, string>([
  ...[...CLASS_BY_DTYPE].map(([dtype, { name }]) => [name, dtype] as const),
  ["Uint8ClampedArray", "|u1"],
]);

const NDARRAY_CLASS = Buffer.from("cnumpy\nndarray\n.");

export function looksLikeNDArray(value: unknown): value is NDArray {
  const array = value as Partial<NDArray> | undefined;
  return (
    typeof array?.dtype === "string" &&
    ArrayBuffer.isView(array.data) &&
    Array.isArray(array.shape) &&
    Object.keys(array).length === 3
  );
}

export function dtypeOf(array: ArrayBufferView): string | undefined {
  return DTYPE_BY_CLASS_NAME.get((array as TypedArray)[Symbol.toStringTag]);
}

/** The bytes per item of a NumPy type string, if it is one with a fixed layout. */
export function itemSize(dtype: string): number | undefined {
  const match = /^[<>|]([biufcmMSUV])(\d{1,9})(\[\w+\])?$/.exec(dtype);
  return match === null ? undefined : Number(match[2]) * (match[1] === "U" ? 4 : 1);
}

export function isShape(shape: unknown): shape is number[] {
  return (
    Array.isArray(shape) &&
    shape.length <= 64 &&
    shape.every((length) => Number.isSafeInteger(length) && length >= 0)
  );
}

export function itemCount(shape: readonly number[]): number {
  return shape.includes(0) ? 0 : shape.reduce((count, length) => count * length, 1);
}

export function cStrides(shape: readonly number[], bytesPerItem: number): number[] {
  const strides = shape.map(() => bytesPerItem);
  for (let axis = shape.length - 1; axis > 0; axis--) {
    strides[axis - 1] = strides[axis]! * Math.max(shape[axis]!, 1);
  }
  return strides;
}

/** The typed array whose elements make up the items of a dtype; bytes where there is none. */
export function classOf(dtype: string): TypedArrayClass {
  const Class = CLASS_BY_DTYPE.get(dtype) ?? CLASS_BY_PART.get(dtype.replace(/\[.*|(?<=U).*/, ""));
  return Class ?? Uint8Array;
}

/** Python would read the bytes as `dtype` says, and get other numbers. Plain bytes suit any. */
export function checkDataType({ data, dtype }: NDArray): void {
  const own = dtypeOf(data) ?? "|u1";
  const { name } = classOf(dtype);
  if (own === "|u1" || own === DTYPE_BY_CLASS_NAME.get(name) || itemSize(dtype) === undefined)
    return;
  throw new Unsendable(`its dtype is ${dtype}, but its data is ${own}; use ${name} for the data`);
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

/** A typed array if it is 1-d and JavaScript has its type, else an NDArray. `bytes` is in C order. */
export function viewNDArray(bytes: Uint8Array, dtype: string, shape: readonly number[]): unknown {
  if (itemCount(shape) * (itemSize(dtype) ?? Number.NaN) !== bytes.length) {
    throw malformed("an array's shape and dtype do not match its data");
  }
  const Class = classOf(dtype);
  const data = new Class(bytes.buffer, bytes.byteOffset, bytes.length / Class.BYTES_PER_ELEMENT);
  return shape.length === 1 && CLASS_BY_DTYPE.has(dtype) ? data : { data, shape, dtype };
}

/** Gives nothing for an array that needs Python. */
export function decodeNDArray(
  subHeader: Record<string, unknown>,
  bytes: Uint8Array,
  decoding: Decoding,
): unknown {
  const { dtype, shape, strides } = subHeader;
  const typeString: unknown = Array.isArray(dtype) && dtype[0] === 0 ? dtype[1] : undefined;
  if (typeof typeString !== "string") return undefined;
  const size = itemSize(typeString);
  if (size === undefined) return undefined;
  const fullShape = subHeader.broadcast_to ?? shape;
  if (!isShape(shape) || !isShape(fullShape) || itemCount(shape) * size !== bytes.length) {
    throw malformed("an array's shape and dtype do not match its data");
  }
  const nativeType = toLittleEndian(bytes, typeString);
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
