// Msgpack with no markers, as in the handshake and in the headers of Dask's payloads.
import { Unsendable } from "../errors.ts";
import { HeapBudget } from "../heap-budget.ts";
import { recycleOutput } from "./output.ts";
import { type ReadDialect, Reader } from "./reader.ts";
import { type PlainObject, type WriteDialect, Writer } from "./writer.ts";

const MAX_DEPTH = 1024;

const PLAIN: WriteDialect<undefined> & ReadDialect<undefined> = {
  int64IsBigInt: false,
  packsLists: false,
  isSpecial: () => false,
  write(value, writer) {
    if (typeof value === "bigint") writer.output.int64(value);
    else if (ArrayBuffer.isView(value)) {
      writer.output.bin(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    } else if (Array.isArray(value)) writer.list(value);
    else if (value instanceof Map) {
      writer.output.mapHeader(value.size);
      writer.entries([...value]);
    } else if (isPlainObject(value)) writer.record(value, Object.keys(value));
    else throw new Unsendable("it is not a JSON value");
  },
};

/** Holds for an object with no prototype too, and for one of another realm, such as a test runner's. */
export function isPlainObject(value: unknown): value is PlainObject {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function packMsgpack(value: unknown): Buffer {
  const writer = new Writer(PLAIN, undefined, MAX_DEPTH, Infinity);
  writer.value(value);
  const packed = writer.finish();
  const copy = Buffer.from(packed);
  recycleOutput(packed);
  return copy;
}

/** Decodes one untrusted value; nothing in it views `bytes`. */
export function unpackMsgpack(
  bytes: Uint8Array,
  { maxDepth, heap = new HeapBudget() }: { maxDepth: number; heap?: HeapBudget },
): unknown {
  return new Reader(PLAIN, undefined, heap, bytes, 0, maxDepth).whole();
}
