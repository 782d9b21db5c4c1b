import { constants } from "node:buffer";
import { types } from "node:util";
import { CommError } from "../errors.ts";
import { asBuffer, malformed, Unsendable } from "./session.ts";

/** Raw bytes, or any view of them. */
export type BufferLike = ArrayBufferView | ArrayBufferLike;

interface ViewClass {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): ArrayBufferView;
  readonly BYTES_PER_ELEMENT?: number;
  readonly name: string;
}

const CLASSES: readonly ViewClass[] = [
  DataView,
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
];
const CLASS_BY_NAME = new Map(CLASSES.map((Class) => [Class.name, Class]));

export function isBufferLike(value: object): value is BufferLike {
  return ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value);
}

/** The name by which a commyard peer restores the value's type. */
export function bufferTypeOf(value: BufferLike): string {
  if (!ArrayBuffer.isView(value)) return "ArrayBuffer";
  if (Buffer.isBuffer(value)) return "Buffer";
  const name = (value as Uint8Array)[Symbol.toStringTag];
  if (CLASS_BY_NAME.has(name)) return name;
  throw new Unsendable(`it is a ${name}; send a Uint8Array of its bytes`);
}

/** The reverse of `bufferTypeOf` and `bytesOf`. `bytes` starts an ArrayBuffer of its own. */
export function restoreBuffer(type: unknown, bytes: Uint8Array): BufferLike {
  const { buffer, byteOffset, length } = bytes;
  if (type === "Buffer") return asBuffer(bytes);
  if (type === "ArrayBuffer") {
    return buffer.byteLength === length ? buffer : buffer.slice(byteOffset, byteOffset + length);
  }
  const Class = CLASS_BY_NAME.get(type as string);
  const count = length / (Class?.BYTES_PER_ELEMENT ?? 1);
  if (Class !== undefined && Number.isInteger(count)) return new Class(buffer, byteOffset, count);
  throw malformed("a buffer's type is unknown or does not fit its length");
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
