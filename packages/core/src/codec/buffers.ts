import { Buffer, constants } from "node:buffer";
import { types } from "node:util";
import { CommError } from "../errors.ts";
import { asBuffer, LARGE_BYTES } from "../memory/frames.ts";
import { returnLease } from "../memory/lease.ts";
import type { Encoding } from "./context.ts";
import { malformed, Unsendable } from "./errors.ts";
import { HEAP_COST } from "./heap-budget.ts";
import type { Output } from "./msgpack/output.ts";
import type { Reader } from "./msgpack/reader.ts";

/** Raw bytes, or any view of them. */
export type BufferLike = ArrayBufferView | ArrayBufferLike;

/** A buffer up to this size is copied into the first frame, where the dialect allows. */
export const INLINE_BYTES = LARGE_BYTES - 1;

interface ViewClass {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): ArrayBufferView;
  readonly BYTES_PER_ELEMENT?: number;
}

/** A buffer's place in this list is its kind on the wire. */
export const BUFFER_CLASSES = [
  Uint8Array,
  Int8Array,
  Uint16Array,
  Int16Array,
  Uint32Array,
  Int32Array,
  BigUint64Array,
  BigInt64Array,
  Float32Array,
  Float64Array,
  Uint8ClampedArray,
  DataView,
  ArrayBuffer,
  Buffer,
] as const;
export const BUFFER_TYPES: readonly string[] = BUFFER_CLASSES.map(({ name }) => name);
const VIEW_CLASSES = BUFFER_CLASSES.slice(0, -2) as readonly ViewClass[];

/**
 * V8 keeps a typed array up to this size inside its heap, until something asks for its `buffer`.
 * That costs ten times what making it does, so such arrays are copied by way of a scratch view.
 */
const ON_HEAP_BYTES = 64;
const scratch = new Uint8Array(new ArrayBuffer(ON_HEAP_BYTES));
const scratchViews = VIEW_CLASSES.flatMap((Class) => {
  const width = Class.BYTES_PER_ELEMENT;
  return width ? [new Class(scratch.buffer, 0, ON_HEAP_BYTES / width) as Uint8Array] : [];
});

export function isBufferLike(value: unknown): value is BufferLike {
  return ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value);
}

/** The name by which a commyard peer restores the value's type. */
export function bufferTypeOf(value: BufferLike): string {
  if (!ArrayBuffer.isView(value)) return "ArrayBuffer";
  if (Buffer.isBuffer(value)) return "Buffer";
  const name = (value as Uint8Array)[Symbol.toStringTag];
  if (BUFFER_TYPES.includes(name)) return name;
  throw new Unsendable(`it is a ${name}; send a Uint8Array of its bytes`);
}

/** The reverse of `bufferTypeOf` and `bytesOf`. `bytes` starts an ArrayBuffer of its own. */
export function restoreBuffer(type: unknown, bytes: Uint8Array): BufferLike {
  const { buffer, byteOffset, length } = bytes;
  if (type === "Buffer") return asBuffer(bytes);
  if (type === "ArrayBuffer") {
    if (buffer.byteLength === length) return buffer;
    const exact = buffer.slice(byteOffset, byteOffset + length);
    returnLease(buffer);
    return exact;
  }
  const Class = VIEW_CLASSES[BUFFER_TYPES.indexOf(type as string)];
  const count = length / (Class?.BYTES_PER_ELEMENT ?? 1);
  if (Class !== undefined && Number.isInteger(count)) return new Class(buffer, byteOffset, count);
  throw malformed("a buffer's type is unknown or does not fit its length");
}

export function writeInlineBytes(value: BufferLike, kind: number, output: Output): void {
  const { byteLength } = value;
  const staging = scratchViews[kind];
  if (staging === undefined || byteLength === 0 || byteLength > ON_HEAP_BYTES) {
    return output.raw(bytesOf(value));
  }
  staging.set(value as Uint8Array);
  output.rawPrefix(scratch, byteLength);
}

export function readInlineBuffer<Context>(
  kind: number,
  byteLength: number,
  reader: Reader<Context>,
): BufferLike {
  const staging = scratchViews[kind];
  if (!staging || byteLength > ON_HEAP_BYTES || byteLength % staging.BYTES_PER_ELEMENT !== 0) {
    return restoreBuffer(BUFFER_TYPES[kind], reader.bin(byteLength));
  }
  const { input } = reader;
  const start = input.take(byteLength);
  reader.heap.charge(HEAP_COST.buffer + byteLength);
  for (let index = 0; index < byteLength; index++) scratch[index] = input.bytes[start + index]!;
  return staging.slice(0, byteLength / staging.BYTES_PER_ELEMENT);
}

/** The bytes of a buffer that a frame will read until its write is done. */
export function borrow(source: BufferLike, { holds }: Encoding): Uint8Array {
  const bytes = bytesOf(source);
  holds.noteRead(bytes);
  return bytes;
}

/** A view, unless the buffer can shrink: reading the pages that it gave up would end the process. */
export function bytesOf(source: BufferLike): Uint8Array {
  try {
    if (source.byteLength > constants.MAX_LENGTH) {
      throw new CommError(
        "ERR_MESSAGE_TOO_LARGE",
        `Cannot send a buffer of ${source.byteLength} bytes: this Node version's limit is ` +
          `${constants.MAX_LENGTH}. Send it in parts, or use Node 22 or later.`,
      );
    }
    const isView = ArrayBuffer.isView(source);
    const buffer: ArrayBufferLike & { resizable?: boolean } = isView ? source.buffer : source;
    const bytes = new Uint8Array(buffer, isView ? source.byteOffset : 0, source.byteLength);
    return buffer.resizable === true ? bytes.slice() : bytes;
  } catch (error) {
    if (error instanceof CommError) throw error;
    throw new Unsendable("its buffer is detached; write a message before you release it");
  }
}
