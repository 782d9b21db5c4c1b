// For a commyard peer without the `core.values` feature: Dask's msgpack, and one more marker key.
import {
  borrow,
  type BufferLike,
  BUFFER_TYPES,
  kindOf,
  isBufferLike,
  restoreBuffer,
} from "../buffers.ts";
import { claimHostFrame } from "../claims.ts";
import { addFrame, type Decoding, type Dialect, type Encoding } from "../context.ts";
import { looksLikeNDArray } from "../dask/ndarray.ts";
import { Opaque } from "../dask/opaque.ts";
import { addDeviceFrame, isDeviceArray, readDeviceArray } from "../device.ts";
import { malformed } from "../errors.ts";
import * as output from "../msgpack/output.ts";
import { isPlainObject } from "../msgpack/plain.ts";
import { type PlainObject, writeEntries, writeRecord, writeValue } from "../msgpack/writer.ts";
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
import { isBigInt, isMap, isSet, row, writeByTable } from "./table.ts";

const JS_MARKER = "__Js__";
const MARKERS = [...DASK_MARKERS, JS_MARKER];

/** `parts` alternates keys and values. */
function writeMarked(out: Encoding, kind: unknown, ...parts: unknown[]): void {
  output.mapHeader(1 + Math.ceil(parts.length / 2));
  for (const part of [JS_MARKER, kind, ...parts]) writeValue(part, out);
}

function writeMarkedEntries(kind: string, entries: [unknown, unknown][], out: Encoding): void {
  writeMarked(out, kind, "entries");
  output.arrayHeader(2 * entries.length);
  writeEntries(entries, out);
}

function writeBuffer(value: BufferLike, out: Encoding): void {
  if (writeIfBin(value, out)) return;
  if (out.context.config.compression !== false) return writePayload(value, out);
  writeMarked(out, BUFFER_TYPES[kindOf(value)], "frame", addFrame(out, borrow(value, out)));
}

function reviveMarked(map: PlainObject, decoding: Decoding): unknown {
  const { [JS_MARKER]: kind, frame, hex, entries } = map;
  if (kind === "DeviceArray") return readDeviceArray(frame, map, decoding);
  if (frame !== undefined)
    return restoreBuffer(BUFFER_TYPES.indexOf(kind), claimHostFrame(frame, decoding));
  if (kind === "BigInt") return bigIntOf(hex);
  const pairs = [...pairsOf(entries, decoding.heap)];
  if (kind === "Map") return new Map(pairs);
  if (kind === "Object" && pairs.every(([key]) => typeof key === "string")) {
    return Object.fromEntries(pairs as [string, unknown][]);
  }
  throw malformed("it has a JavaScript type marker that this version does not know");
}

export const markedDialect: Dialect = {
  wideIntegers: false,
  int64IsBigInt: true,
  packs: false,
  isSpecial: (record, keys) => markerIn(record, keys, MARKERS) !== undefined,
  write: writeByTable([
    row(isBufferLike, writeBuffer, [Buffer]),
    row(isBigInt, (value, out) => {
      if (fitsInt64(value)) output.int64(value);
      else writeMarked(out, "BigInt", "hex", value.toString(16));
    }),
    row(isMap, (map, out) => writeMarkedEntries("Map", [...map], out)),
    row(isSet, (set, out) => writeSet([...set], out)),
    row(isPlainObject, (record, out) => {
      const keys = Object.keys(record);
      if (markerIn(record, keys, MARKERS) === undefined) return writeRecord(record, keys, out);
      const defined = Object.entries(record).filter(([, member]) => member !== undefined);
      writeMarkedEntries("Object", defined, out);
    }),
    row(isDeviceArray, (array, out) => {
      const frame = addDeviceFrame(array, out);
      writeMarked(out, "DeviceArray", "frame", frame, "dtype", array.dtype, "shape", array.shape);
    }),
    row((value) => value instanceof Opaque || looksLikeNDArray(value), writePayload, [Opaque]),
  ]),
  revive: (map, decoding) => (JS_MARKER in map ? reviveMarked : reviveDask)(map, decoding),
};
