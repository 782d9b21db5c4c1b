// For a commyard peer without the `core.values` feature: Dask's msgpack, and one more marker key.
import {
  borrow,
  type BufferLike,
  BUFFER_TYPES,
  kindOf,
  isBufferLike,
  restoreBuffer,
} from "../buffers.ts";
import { addFrame, type Decoding } from "../context.ts";
import { looksLikeNDArray } from "../dask/ndarray.ts";
import { Opaque } from "../dask/opaque.ts";
import { addDeviceFrame, isDeviceArray, readDeviceArray } from "../device.ts";
import { malformed } from "../errors.ts";
import { isPlainObject } from "../msgpack/plain.ts";
import type { Reader } from "../msgpack/reader.ts";
import type { PlainObject } from "../msgpack/writer.ts";
import { bigIntOf, pairsOf } from "./built-in-types.ts";
import {
  DASK_MARKERS,
  fitsInt64,
  markerIn,
  reviveDask,
  writeIfBin,
  writePayload,
  writeSet,
} from "./dask.ts";
import {
  type Dialect,
  isBigInt,
  isMap,
  isSet,
  type MessageWriter,
  row,
  writeByTable,
} from "./table.ts";

const JS_MARKER = "__Js__";
const MARKERS = [...DASK_MARKERS, JS_MARKER];

/** `parts` alternates keys and values. */
function writeMarked(writer: MessageWriter, kind: unknown, ...parts: unknown[]): void {
  writer.output.mapHeader(1 + Math.ceil(parts.length / 2));
  for (const part of [JS_MARKER, kind, ...parts]) writer.value(part);
}

function writeEntries(kind: string, entries: [unknown, unknown][], writer: MessageWriter): void {
  writeMarked(writer, kind, "entries");
  writer.output.arrayHeader(2 * entries.length);
  writer.entries(entries);
}

function writeBuffer(value: BufferLike, writer: MessageWriter): void {
  if (writeIfBin(value, writer)) return;
  const encoding = writer.context;
  if (encoding.context.config.compression !== false) return writePayload(value, writer);
  writeMarked(
    writer,
    BUFFER_TYPES[kindOf(value)],
    "frame",
    addFrame(encoding, borrow(value, encoding)),
  );
}

function reviveMarked(map: PlainObject, { context, heap }: Reader<Decoding>): unknown {
  const { [JS_MARKER]: kind, frame, hex, entries } = map;
  if (kind === "DeviceArray") return readDeviceArray(frame, map, context);
  if (frame !== undefined)
    return restoreBuffer(BUFFER_TYPES.indexOf(kind), context.claimHost(frame));
  if (kind === "BigInt") return bigIntOf(hex);
  const pairs = [...pairsOf(entries, heap)];
  if (kind === "Map") return new Map(pairs);
  if (kind === "Object" && pairs.every(([key]) => typeof key === "string")) {
    return Object.fromEntries(pairs as [string, unknown][]);
  }
  throw malformed("it has a JavaScript type marker that this version does not know");
}

export const markedDialect: Dialect = {
  int64IsBigInt: true,
  packsLists: false,
  isSpecial: (record, keys) => markerIn(record, keys, MARKERS) !== undefined,
  write: writeByTable([
    row(isBufferLike, writeBuffer, [Buffer]),
    row(isBigInt, (value, writer) => {
      if (fitsInt64(value)) writer.output.int64(value);
      else writeMarked(writer, "BigInt", "hex", value.toString(16));
    }),
    row(isMap, (map, writer) => writeEntries("Map", [...map], writer)),
    row(isSet, (set, writer) => writeSet([...set], writer)),
    row(isPlainObject, (record, writer) => {
      const keys = Object.keys(record);
      if (markerIn(record, keys, MARKERS) === undefined) return writer.record(record, keys);
      const defined = Object.entries(record).filter(([, member]) => member !== undefined);
      writeEntries("Object", defined, writer);
    }),
    row(isDeviceArray, (array, writer) => {
      const frame = addDeviceFrame(array, writer.context);
      writeMarked(
        writer,
        "DeviceArray",
        "frame",
        frame,
        "dtype",
        array.dtype,
        "shape",
        array.shape,
      );
    }),
    row((value) => value instanceof Opaque || looksLikeNDArray(value), writePayload, [Opaque]),
  ]),
  revive: (map, reader) => (JS_MARKER in map ? reviveMarked : reviveDask)(map, reader),
};
