// Msgpack with no extensions or markers, as in the handshake and in a payload's header.
import { Unsendable } from "../errors.ts";
import { type HeapBudget, newHeapBudget } from "../heap-budget.ts";
import * as output from "./output.ts";
import { type ReadDialect, readWhole } from "./reader.ts";
import {
  isPlainObject,
  type WriteDialect,
  writeEntries,
  writeList,
  writeRecord,
  writeValue,
} from "./writer.ts";

const MAX_DEPTH = 1024;

const dialect: WriteDialect & ReadDialect = {
  wideIntegers: true,
  packs: false,
  isSpecial: () => false,
  write(value, out) {
    if (typeof value === "bigint") output.int64(value);
    else if (ArrayBuffer.isView(value)) {
      output.bin(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    } else if (Array.isArray(value)) writeList(value, out);
    else if (value instanceof Map) {
      output.mapHeader(value.size);
      writeEntries([...value], out);
    } else if (isPlainObject(value)) writeRecord(value, Object.keys(value), out);
    else throw new Unsendable("it is not a JSON value");
  },
};

export function packMsgpack(value: unknown): Buffer {
  const out = {
    dialect,
    maxDepth: MAX_DEPTH,
    depth: 0,
    sentShapes: undefined,
    spelledShapes: undefined,
    bundles: undefined,
  };
  const packed = output.capture(Infinity, writeValue, value, out);
  const copy = Buffer.from(packed);
  output.recycle(packed);
  return copy;
}

/** Decodes one untrusted value; nothing in it views `bytes`. */
export function unpackMsgpack(
  bytes: Uint8Array,
  { maxDepth = 16, heap = newHeapBudget() }: { maxDepth?: number; heap?: HeapBudget } = {},
): unknown {
  return readWhole(bytes, 0, {
    dialect,
    heap,
    depthLeft: maxDepth,
    shapes: [],
    bundles: undefined,
  });
}
