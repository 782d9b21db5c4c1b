import { malformed, Unsendable } from "./errors.ts";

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
  /** A NumPy type, such as `<f4` or `float32`. */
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
  ["bfloat16", Uint16Array],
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

/** The typed array whose elements make up the items of a dtype; bytes where there is none. */
export function classOf(dtype: string): TypedArrayClass {
  const Class = CLASS_BY_DTYPE.get(dtype) ?? CLASS_BY_PART.get(dtype.replace(/\[.*|(?<=U).*/, ""));
  return Class ?? Uint8Array;
}

/** A dtype as a full type string: `float32` and `f4` are `<f4`. Any other text is given back. */
export function typeString(dtype: string): string {
  const [, word, bits] = /^(u?int|float|complex)(8|16|32|64|128)$/.exec(dtype) ?? [];
  const code = dtype === "bool" ? "b1" : word ? `${word[0]}${Number(bits) / 8}` : dtype;
  const bare = code.replace(/^[<=|]/, "");
  if (itemSize(`<${bare}`) === undefined) return dtype;
  return (/^([biu]1$|[SV])/.test(bare) ? "|" : "<") + bare;
}

/** A reader would take the bytes as `dtype` says, and get other numbers. Plain bytes suit any. */
export function checkDataType({ data, dtype }: NDArray): void {
  const own = dtypeOf(data) ?? "|u1";
  if (own === dtype || own === "|u1") return;
  const full = typeString(dtype);
  const { name } = classOf(full);
  const isKnown = itemSize(full) !== undefined || CLASS_BY_PART.has(full);
  if (!isKnown || own === DTYPE_BY_CLASS_NAME.get(name)) return;
  throw new Unsendable(`its dtype is ${dtype}, but its data is ${own}; use ${name} for the data`);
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
