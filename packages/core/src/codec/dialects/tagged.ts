// For a peer with the `core.values` feature: msgpack with extensions, and no marker keys.
// docs/wire.md has the format.
import { types } from "node:util";
import { messageOf, quote } from "../../errors.ts";
import { lendThrough } from "../../memory/release.ts";
import {
  borrow,
  BUFFER_CLASSES,
  type BufferLike,
  kindOf,
  NODE_BUFFER,
  INLINE_BYTES,
  isBufferLike,
  readInlineBuffer,
  restoreBuffer,
  writeInlineBytes,
} from "../buffers.ts";
import { addFrame, type Decoding } from "../context.ts";
import { looksLikeNDArray } from "../dask/ndarray.ts";
import { Opaque } from "../dask/opaque.ts";
import { addPayload, readPayload } from "../dask/payload.ts";
import { agreedCompression } from "../dask/shards.ts";
import { addDeviceFrame, isDeviceArray, readDeviceArray } from "../device.ts";
import { malformed, Unsendable, within } from "../errors.ts";
import { HEAP_COST } from "../heap-budget.ts";
import type { Reader } from "../msgpack/reader.ts";
import { typeNamed, type ValueType } from "../value-types.ts";
import {
  bigIntOf,
  dateOf,
  ERROR_CLASSES,
  errorOf,
  fieldsOf,
  isError,
  pairsOf,
  setOf,
} from "./built-in-types.ts";
import { writeIfBin } from "./dask.ts";
import {
  type Dialect,
  isBigInt,
  isMap,
  isSet,
  type MessageWriter,
  type Row,
  row,
  writeByTable,
} from "./table.ts";

const EXTENSION = { undefined: 0, tagged: 1, inlineBuffer: 2, frameBuffer: 3 } as const;
const EXT_32 = 0xc9;
const EXT_32_HEAD_BYTES = 6;

/** A built-in type: how its data is written after its name, and how it is restored from that. */
interface BuiltIn extends Row {
  readonly name: string;
  read(data: unknown, reader: Reader<Decoding>): unknown;
}

function builtIn(name: string, data: Row, read: BuiltIn["read"]): BuiltIn {
  const write = (value: never, writer: MessageWriter) => writeTagged(name, data, value, writer);
  return { ...data, name, write, read };
}

const PAYLOAD = builtIn(
  "Payload",
  row(
    (value) => value instanceof Opaque,
    (value, writer) => writer.list(addPayload(value, writer.context)),
    [Opaque],
  ),
  (data, { context }) => {
    const [marker, index] = Array.isArray(data) ? (data as unknown[]) : [];
    if (marker === "__Serialized__" || marker === "__Pickled__") {
      return readPayload(marker, index, context);
    }
    throw malformed("a payload has no marker");
  },
);

const BUILT_INS: readonly BuiltIn[] = [
  builtIn(
    "BigInt",
    row(isBigInt, (value, writer) => writer.value(value.toString(16))),
    bigIntOf,
  ),
  builtIn(
    "Date",
    row(types.isDate, (date, writer) => writer.value(date.getTime()), [Date]),
    (data, { heap }) => dateOf(data, heap),
  ),
  builtIn("Map", row(isMap, writeEntries, [Map]), (data, { heap }) => new Map(pairsOf(data, heap))),
  builtIn(
    "Set",
    row(isSet, (set, writer) => writer.list([...set]), [Set]),
    (data, { heap }) => setOf(data, heap),
  ),
  builtIn(
    "Error",
    row(isError, (error, writer) => writer.value(fieldsOf(error)), ERROR_CLASSES),
    (data, { heap }) => errorOf(data, heap),
  ),
  builtIn(
    "DeviceArray",
    row(isDeviceArray, (array, writer) => {
      writer.list([addDeviceFrame(array, writer.context), array.dtype, array.shape]);
    }),
    (data, { context }) => {
      const [frame, dtype, shape] = Array.isArray(data) ? (data as unknown[]) : [];
      return readDeviceArray(frame, { dtype, shape }, context);
    },
  ),
  // To Node it is a plain object. The tag tells Python to make an array of it.
  builtIn(
    "NDArray",
    row(looksLikeNDArray, (array, writer) => writer.record({ ...array }, Object.keys(array))),
    (data) => data,
  ),
  PAYLOAD,
];
const BUILT_IN_BY_NAME = new Map<unknown, BuiltIn>(BUILT_INS.map((type) => [type.name, type]));

function writeEntries(map: ReadonlyMap<unknown, unknown>, writer: MessageWriter): void {
  writer.output.arrayHeader(2 * map.size);
  writer.entries([...map]);
}

function writeTagged<Value>(
  name: string,
  data: Pick<Row<Value>, "write">,
  value: Value,
  writer: MessageWriter,
): void {
  const { output } = writer;
  const start = output.length;
  output.head(EXT_32, 4, 0);
  output.byte(EXTENSION.tagged);
  output.text(name);
  data.write(value, writer);
  output.rewrite(start, EXT_32, 4, output.length - start - EXT_32_HEAD_BYTES);
}

const ANY_VALUE = { write: (value: unknown, writer: MessageWriter) => writer.nested(value) };

function writeRegistered(type: ValueType, value: object, writer: MessageWriter): void {
  try {
    const data = type.encode(value);
    if (data === value || data instanceof Promise) {
      throw new Unsendable("its type's encode must give other data, and at once");
    }
    writeTagged(type.name, ANY_VALUE, data, writer);
  } catch (error) {
    throw within(`<${type.name}>`, error);
  }
}

function writeBuffer(value: BufferLike, kind: number, writer: MessageWriter): void {
  if (kind === NODE_BUFFER && writeIfBin(value, writer)) return;
  const { output, context: encoding } = writer;
  const { byteLength } = value;
  if (byteLength <= INLINE_BYTES) {
    encoding.holds.noteCopied(value);
    output.sized(0xc7, 1 + byteLength);
    output.head(EXTENSION.inlineBuffer, 1, kind);
    writeInlineBytes(value, kind, byteLength, output);
  } else if (agreedCompression(encoding.context) === undefined) {
    output.head(0xc7, 2, (5 << 8) | EXTENSION.frameBuffer);
    output.head(kind, 4, addFrame(encoding, borrow(value, encoding)));
  } else {
    PAYLOAD.write(value as never, writer);
  }
}

function readTagged(reader: Reader<Decoding>): unknown {
  const decoding = reader.context;
  const name = reader.value();
  const claimedBefore = decoding.claimedCount;
  const data = reader.value();
  const known = BUILT_IN_BY_NAME.get(name);
  if (known !== undefined) return known.read(data, reader);
  if (typeof name !== "string") throw malformed("a tagged value has no name");
  const type = typeNamed(name, decoding.context.typePackages);
  if (type === undefined) throw malformed(`it has a value of the unknown type ${quote(name)}`);
  // The data may hold promises, and the second reading will give the type their values.
  if (decoding.incomplete) return null;
  reader.heap.charge(HEAP_COST.collection);
  let value: unknown;
  try {
    value = type.decode(data);
  } catch (cause) {
    throw malformed(`decoding its ${type.name} threw ${quote(messageOf(cause))}`, cause);
  }
  if (decoding.claimedCount > claimedBefore) lendThrough(value, data);
  return value;
}

function readExtension(type: number, length: number, reader: Reader<Decoding>): unknown {
  const { input } = reader;
  switch (type) {
    case EXTENSION.undefined:
      input.take(length);
      reader.metUndefined = true;
      return undefined;
    case EXTENSION.tagged:
      return readTagged(reader);
    case EXTENSION.inlineBuffer:
      if (length === 0) throw malformed("a buffer has no type");
      return readInlineBuffer(input.byte(), length - 1, reader);
    case EXTENSION.frameBuffer:
      return restoreBuffer(input.byte(), reader.context.claimHost(input.unsigned(4)));
    default:
      throw malformed(`it has the unknown msgpack extension ${type}`);
  }
}

export const taggedDialect: Dialect = {
  int64IsBigInt: false,
  packsLists: false,
  isSpecial: (record, keys) => keys.length === 3 && looksLikeNDArray(record),
  write: writeByTable(
    [
      row(
        (value) => value === undefined,
        (_value, { output }) => output.head(0xd4, 2, EXTENSION.undefined << 8),
      ),
      row(isBufferLike, (value, writer) => writeBuffer(value, kindOf(value), writer)),
      ...BUFFER_CLASSES.map((Class, kind) =>
        row(isBufferLike, (value, writer) => writeBuffer(value, kind, writer), [Class]),
      ),
      ...BUILT_INS,
    ],
    writeRegistered,
  ),
  readExtension,
};

/** For a peer that also has the `core.packed-lists` feature. */
export const packedDialect: Dialect = { ...taggedDialect, packsLists: true };
