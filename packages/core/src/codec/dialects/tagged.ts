// commyard's own dialect: msgpack with extensions, and no marker keys.
// docs/wire.md has the format.
import {
  borrow,
  BUFFER_CLASSES,
  type BufferLike,
  INLINE_BYTES,
  isBufferLike,
  kindOf,
  NODE_BUFFER,
  readInlineBuffer,
  restoreBuffer,
  writeIfBin,
  writeInlineBytes,
} from "../buffers.ts";
import { claimHostFrame } from "../claims.ts";
import { addFrame, type Decoding, type Dialect, type Encoding } from "../context.ts";
import { malformed } from "../errors.ts";
import * as input from "../msgpack/input.ts";
import * as output from "../msgpack/output.ts";
import { looksLikeNDArray } from "../ndarray.ts";
import { row, writeByTable } from "./table.ts";
import {
  BUILT_INS,
  readTagged,
  TAGGED_EXTENSION,
  writeIfCompressed,
  writeRegistered,
} from "./tagged-values.ts";

const EXTENSION = { undefined: 0, inlineBuffer: 2, frameBuffer: 3 } as const;

function writeBuffer(value: BufferLike, kind: number, out: Encoding): void {
  if (kind === NODE_BUFFER && writeIfBin(value, out)) return;
  const { byteLength } = value;
  if (byteLength <= INLINE_BYTES) {
    out.holds?.noteCopied(value);
    output.sized(0xc7, 1 + byteLength);
    output.head8(EXTENSION.inlineBuffer, kind);
    return writeInlineBytes(value, kind, byteLength);
  }
  const bytes = borrow(value, out);
  if (out.context.config.compression !== false && writeIfCompressed(bytes, kind, out)) return;
  output.head16(0xc7, (5 << 8) | EXTENSION.frameBuffer);
  output.head32(kind, addFrame(out, bytes));
}

function readExtension(type: number, length: number, decoding: Decoding): unknown {
  switch (type) {
    case EXTENSION.undefined:
      input.take(length);
      return undefined;
    case TAGGED_EXTENSION:
      return readTagged(decoding);
    case EXTENSION.inlineBuffer:
      if (length === 0) throw malformed("a buffer has no type");
      return readInlineBuffer(input.byte(), length - 1, decoding.heap);
    case EXTENSION.frameBuffer:
      return restoreBuffer(input.byte(), claimHostFrame(input.unsigned(4), decoding));
    default:
      throw malformed(`it has the unknown msgpack extension ${type}`);
  }
}

export const taggedDialect: Dialect = {
  wideIntegers: true,
  packs: false,
  isSpecial: (record, keys) =>
    keys.length === 3 && keys.includes("dtype") && looksLikeNDArray(record),
  write: writeByTable(
    [
      row(
        (value) => value === undefined,
        () => output.head16(0xd4, EXTENSION.undefined << 8),
      ),
      row(isBufferLike, (value, out) => writeBuffer(value, kindOf(value), out)),
      ...BUFFER_CLASSES.map((Class, kind) =>
        row(isBufferLike, (value, out) => writeBuffer(value, kind, out), [Class]),
      ),
      ...BUILT_INS,
    ],
    writeRegistered,
    "; convert it to plain data, or use registerType",
  ),
  readExtension,
};

/** For a peer that also has the `core.packed` feature. */
export const packedDialect: Dialect = { ...taggedDialect, packs: true, wideIntegers: false };
