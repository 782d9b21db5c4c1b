import type { TypedArray } from "@commyard/core";
import { CommError, type DeviceLayout, messageOf } from "@commyard/core/backend";
import { CLASS_BY_DTYPE, classOf, dtypeOf as knownDtypeOf } from "@commyard/core/internal";
import { badArgument } from "./arguments.ts";

export type HostArray = TypedArray;

/** Those that have a typed array, and those that a GPU computes with though JavaScript lacks them. */
const DTYPES = [...CLASS_BY_DTYPE.keys(), "|b1", "<f2", "<c8", "<c16"];

/** Checks a layout that a user gave, and measures it. */
export function layoutOf(request: {
  readonly dtype?: string | undefined;
  readonly shape: readonly number[];
}): DeviceLayout & { readonly byteLength: number } {
  const { dtype = "|u1", shape } = request;
  if (!DTYPES.includes(dtype)) {
    throw badArgument("dtype", dtype, `one of ${DTYPES.join(", ")}`);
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
  const dtype = ArrayBuffer.isView(data) ? knownDtypeOf(data) : undefined;
  if (dtype !== undefined) return dtype;
  throw badArgument("The data", data, "a typed array");
}

/** Plain bytes for a dtype that only a peer could have chosen. */
export function hostArrayOf(dtype: string, byteLength: number): HostArray {
  try {
    const buffer = new ArrayBuffer(byteLength);
    // Copies go through a byte view, which has a lower limit than wider arrays have.
    const bytes = new Uint8Array(buffer);
    if (!DTYPES.includes(dtype)) return bytes;
    const Host = classOf(dtype);
    return new Host(buffer, 0, byteLength / Host.BYTES_PER_ELEMENT);
  } catch (cause) {
    throw new CommError(
      "ERR_OUT_OF_MEMORY",
      `Node cannot make a host array of ${byteLength} bytes (${messageOf(cause)}). Copy it in ` +
        "parts, with DeviceBuffer.wrap.",
      { cause },
    );
  }
}
