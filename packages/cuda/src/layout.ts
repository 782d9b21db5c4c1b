import { CommError } from "@commyard/core/backend";
import {
  CLASS_BY_DTYPE,
  type DeviceLayout,
  messageOf,
  type TypedArrayClass,
} from "@commyard/core/internal";
import { badArgument } from "./arguments.ts";

export type HostArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** A dtype that JavaScript lacks shares the array of an earlier entry. */
const HOST_ARRAYS = new Map<string, TypedArrayClass>([
  ...CLASS_BY_DTYPE,
  ["|b1", Uint8Array],
  ["<f2", Uint16Array],
  ["<c8", Float32Array],
  ["<c16", Float64Array],
]);

/** Checks a layout that a user gave, and measures it. */
export function layoutOf(request: {
  readonly dtype?: string | undefined;
  readonly shape: readonly number[];
}): DeviceLayout & { readonly byteLength: number } {
  const { dtype = "|u1", shape } = request;
  if (!HOST_ARRAYS.has(dtype)) {
    throw badArgument("dtype", dtype, `one of ${[...HOST_ARRAYS.keys()].join(", ")}`);
  }
  const isLength = (length: number) => Number.isSafeInteger(length) && length >= 0;
  const byteLength =
    Array.isArray(request.shape) && [...shape].every(isLength)
      ? shape.reduce((product, length) => product * length, Number(dtype.slice(2)))
      : Number.NaN;
  if (!isLength(byteLength)) {
    throw badArgument("shape", shape, "an array of whole, non-negative lengths, under 2^53 bytes");
  }
  return { dtype, shape, byteLength };
}

export function dtypeOf(data: HostArray): string {
  // By tag, which also holds for a Buffer and for an array from another realm.
  const tag = ArrayBuffer.isView(data) ? data[Symbol.toStringTag]?.replace("Clamped", "") : "";
  for (const [dtype, Host] of HOST_ARRAYS) if (Host.name === tag) return dtype;
  throw badArgument("The data", data, "a typed array");
}

/** Plain bytes for a dtype that only a peer could have chosen. */
export function hostArrayOf(dtype: string, byteLength: number): HostArray {
  try {
    const buffer = new ArrayBuffer(byteLength);
    // Copies go through a byte view, which has a lower limit than wider arrays have.
    const bytes = new Uint8Array(buffer);
    const Host = HOST_ARRAYS.get(dtype);
    return Host === undefined ? bytes : new Host(buffer, 0, byteLength / Host.BYTES_PER_ELEMENT);
  } catch (cause) {
    throw new CommError(
      "ERR_OUT_OF_MEMORY",
      `Node cannot make a host array of ${byteLength} bytes (${messageOf(cause)}). Copy it in ` +
        "parts, with DeviceBuffer.wrap.",
      { cause },
    );
  }
}
