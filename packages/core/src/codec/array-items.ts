// What the items of a NumPy array mean.
import { classOf, itemCount, itemSize, type NDArray, typeString } from "./ndarray.ts";

const NOT_A_TIME = -(2n ** 63n);
const MS_PER_UNIT: Readonly<Record<string, number>> = {
  W: 604_800_000,
  D: 86_400_000,
  h: 3_600_000,
  m: 60_000,
  s: 1000,
  ms: 1,
};
const UNITS_PER_MS: Readonly<Record<string, number>> = {
  us: 1e3,
  ns: 1e6,
  ps: 1e9,
  fs: 1e12,
  as: 1e15,
};

/**
 * The items in C order: numbers, bigints, booleans, strings, Buffers, `{ real, imag }`, Dates,
 * durations in milliseconds, and null for NaT. Gives nothing if JavaScript has no such item.
 */
export function arrayItems(array: NDArray): ArrayLike<unknown> | undefined {
  const dtype = typeString(array.dtype);
  const { buffer, byteOffset, byteLength } = array.data;
  const Class = classOf(dtype);
  const isAligned = byteOffset % Class.BYTES_PER_ELEMENT === 0;
  const data = new Class(
    isAligned ? buffer : buffer.slice(byteOffset, byteOffset + byteLength),
    isAligned ? byteOffset : 0,
    byteLength / Class.BYTES_PER_ELEMENT,
  );
  const width = (itemSize(dtype) ?? 2) / Class.BYTES_PER_ELEMENT;
  const each = (read: (at: number) => unknown) =>
    Array.from({ length: itemCount(array.shape) }, (_, index) => read(index * width));
  const padded = (at: number) => {
    const parts = Array.from(data.subarray(at, at + width) as Uint32Array);
    return parts.slice(0, parts.findLastIndex((part) => part !== 0) + 1);
  };

  if (dtype === "bfloat16") return new Float32Array(shifted(data as Uint16Array).buffer);
  if (dtype === "<f2") return each((at) => fromHalf(data[at] as number));
  switch (dtype.startsWith(">") ? "" : dtype.charAt(1)) {
    case "b":
      return each((at) => data[at] !== 0);
    case "i":
    case "u":
    case "f":
      return width === 1 ? data : undefined;
    case "c":
      return width === 2 ? each((at) => ({ real: data[at], imag: data[at + 1] })) : undefined;
    case "S":
      return each((at) => Buffer.from(padded(at)));
    case "U":
      return each((at) => padded(at).reduce((text, code) => text + String.fromCodePoint(code), ""));
    case "M":
    case "m":
      return timesOf(data as BigInt64Array, dtype);
    default:
      return undefined;
  }
}

const shifted = (bits: Uint16Array) => Uint32Array.from(bits, (upperHalf) => upperHalf << 16);

function timesOf(counts: BigInt64Array, dtype: string): unknown[] | undefined {
  const [, multiple, unit = ""] = /\[(\d*)(\w+)\]/.exec(dtype) ?? [];
  const read = dtype.charAt(1) === "M" ? dateOf : millisecondsOf;
  const times = Array.from(counts, (count) =>
    count === NOT_A_TIME ? null : read(count * BigInt(multiple || 1), unit),
  );
  return times.some((time) => Number.isNaN(Number(time))) ? undefined : times;
}

/** NaN for a unit that has no fixed length. */
function millisecondsOf(units: bigint, unit: string): number {
  const perMs = UNITS_PER_MS[unit];
  return perMs === undefined ? Number(units) * (MS_PER_UNIT[unit] ?? NaN) : Number(units) / perMs;
}

function dateOf(units: bigint, unit: string): Date {
  if (unit === "Y" || unit === "M") {
    return new Date(Date.UTC(1970, Number(units) * (unit === "Y" ? 12 : 1)));
  }
  if (UNITS_PER_MS[unit] === undefined) return new Date(millisecondsOf(units, unit));
  const perMs = BigInt(UNITS_PER_MS[unit]);
  return new Date(Number(units / perMs) - (units % perMs < 0n ? 1 : 0));
}

function fromHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 1024;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : Number.NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}
