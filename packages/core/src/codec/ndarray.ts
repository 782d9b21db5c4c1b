import { malformed, type Payload, Unsendable } from "./session.ts";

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
  /** The items in C order. */
  readonly data: Data;
  readonly shape: readonly number[];
  /** A NumPy type string, such as `<f4`. */
  readonly dtype: string;
}

interface TypedArrayClass {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

const CLASS_BY_DTYPE = new Map<string, TypedArrayClass>([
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
const DTYPE_BY_CLASS_NAME = new Map<string, string>([
  ...[...CLASS_BY_DTYPE].map(([dtype, { name }]) => [name, dtype] as const),
  ["Uint8ClampedArray", "|u1"],
]);

const NDARRAY_CLASS = Buffer.from("cnumpy\nndarray\n.");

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
  return shape.reduce((count, length) => count * length, 1);
}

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

/** A typed array if it is 1-d and JavaScript has its type, else an NDArray. `bytes` is in C order. */
export function viewNDArray(bytes: Uint8Array, dtype: string, shape: readonly number[]): unknown {
  if (itemCount(shape) * (itemSize(dtype) ?? Number.NaN) !== bytes.length) {
    throw malformed("an array's shape and dtype do not match its data");
  }
  const Class: TypedArrayClass = CLASS_BY_DTYPE.get(dtype) ?? Uint8Array;
  const data = new Class(bytes.buffer, bytes.byteOffset, bytes.length / Class.BYTES_PER_ELEMENT);
  return shape.length === 1 && CLASS_BY_DTYPE.has(dtype) ? data : { data, shape, dtype };
}

/** Gives nothing for an array that needs Python. */
export function decodeNDArray(subHeader: Record<string, unknown>, bytes: Uint8Array): unknown {
  const { dtype, shape, strides, broadcast_to: broadcastTo } = subHeader;
  const typeString: unknown = Array.isArray(dtype) && dtype[0] === 0 ? dtype[1] : undefined;
  const size = typeof typeString === "string" ? itemSize(typeString) : undefined;
  if (size === undefined || !isShape(shape) || broadcastTo !== undefined) return undefined;
  if (Array.isArray(strides) && String(strides) !== String(cStrides(shape, size))) return undefined;
  return viewNDArray(bytes, typeString as string, shape);
}
