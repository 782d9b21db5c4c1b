// Checks and decodes untrusted msgpack in one pass, within a depth and a share of the heap. Nothing
// in the result views the input.
import { takeSpare } from "../../memory/frames.ts";
import { malformed } from "../errors.ts";
import {
  charge,
  chargeCollection,
  HEAP_COST,
  type HeapBudget,
  indexCost,
  MAX_ENTRIES,
  MAX_ITEMS,
  objectCost,
  tooMany,
} from "../heap-budget.ts";
import { BUNDLED_TEXT, BundleReader } from "./bundle.ts";
import * as input from "./input.ts";
import { builderFor, type RecordBuilder, SHAPE_EXTENSION } from "./shapes.ts";

/** How a peer spells the values that msgpack has no form for. */
export interface ReadDialect {
  readonly packs: boolean;
  /** Turns a map with a key that starts with `__` into the value that it marks, or returns it. */
  revive?(map: Record<string, unknown>, reading: Reading): unknown;
  /** Reads the `length` bytes of an extension. Without this, extensions are refused. */
  readExtension?(type: number, length: number, reading: Reading): unknown;
}

/** The state of one pass. */
export interface Reading {
  readonly dialect: ReadDialect;
  readonly heap: HeapBudget;
  depthLeft: number;
  /** The shapes that the peer has spelled, by id. */
  shapes: readonly (RecordBuilder | undefined)[];
  bundles: BundleReader | undefined;
  /** After a failure: a byte of the value that caused it. */
  failedAt?: number | undefined;
}

/** Reads the one value that fills `bytes` from `start`. */
export function readWhole(bytes: Uint8Array, start: number, reading: Reading): unknown {
  return input.readAll(bytes, start, readRoot, reading);
}

function readRoot(reading: Reading): unknown {
  try {
    return readValue(reading);
  } catch (error) {
    reading.failedAt ??= input.at - 1;
    throw error;
  }
}

export function readValue(reading: Reading): unknown {
  const type = input.byte();
  if (type < 0x80) return type;
  if (type === BUNDLED_TEXT && reading.dialect.packs) {
    return (reading.bundles ??= new BundleReader()).next(input.byte(), reading.heap);
  }
  if (type < 0x90) return readMap(type - 0x80, reading);
  if (type < 0xa0) return readList(type - 0x90, reading);
  if (type < 0xc0) return input.text(type - 0xa0, reading.heap);
  if (type === 0xc0) return null;
  if (type === BUNDLED_TEXT) throw malformed("it has the byte 0xc1, which starts no msgpack value");
  if (type < 0xc4) return type === 0xc3;
  if (type < 0xc7) return readBin(input.unsigned(1 << (type - 0xc4)), reading.heap);
  if (type < 0xca) return readExtension(input.unsigned(1 << (type - 0xc7)), reading);
  if (type < 0xd4) return readNumber(type, reading);
  if (type < 0xd9) return readExtension(1 << (type - 0xd4), reading);
  if (type < 0xdc) return input.text(input.unsigned(1 << (type - 0xd9)), reading.heap);
  if (type < 0xde) return readList(input.unsigned(2 << (type - 0xdc)), reading);
  if (type < 0xe0) return readMap(input.unsigned(2 << (type - 0xde)), reading);
  return type - 0x100;
}

/** Copies the next bytes to the start of an ArrayBuffer of their own. */
export function readBin(length: number, heap: HeapBudget): Buffer {
  const start = input.take(length);
  charge(heap, HEAP_COST.buffer);
  const copy = takeSpare(length);
  copy.set(new Uint8Array(input.view.buffer, input.view.byteOffset + start, length));
  return copy;
}

function readNumber(type: number, { heap }: Reading): number | bigint {
  if (type === 0xcc || type === 0xcd) return input.unsigned(type - 0xcb);
  if (type === 0xd0) return input.view.getInt8(input.take(1));
  if (type === 0xd1) return input.view.getInt16(input.take(2));
  if (type === 0xd2) return input.view.getInt32(input.take(4));
  charge(heap, type < 0xcf ? HEAP_COST.number : HEAP_COST.bigint);
  if (type === 0xca) return input.view.getFloat32(input.take(4));
  if (type === 0xcb) return input.view.getFloat64(input.take(8));
  return type === 0xce ? input.unsigned(4) : input.int64(type === 0xd3);
}

function readList(count: number, reading: Reading): unknown[] {
  input.expect(count);
  if (count > MAX_ITEMS) throw tooMany("items in one array", MAX_ITEMS);
  enter(reading, HEAP_COST.array + count * HEAP_COST.item);
  // V8 would make a longer one a hash table.
  // oxlint-disable-next-line unicorn/no-new-array
  const items = new Array<unknown>(Math.min(count, 2 ** 25));
  for (let index = 0; index < count; index++) items[index] = readValue(reading);
  reading.depthLeft++;
  return items;
}

/** A map whose keys are all strings becomes an object, and any other a Map. */
function readMap(count: number, reading: Reading): unknown {
  input.expect(2 * count);
  if (count > MAX_ENTRIES) throw tooMany("keys in one map", MAX_ENTRIES);
  enter(reading, objectCost(count));
  const record: Record<string, unknown> = {};
  for (let index = 0; index < count; index++) {
    const key = readValue(reading);
    if (typeof key !== "string" || needsCare(key)) {
      return readRestOfMap(Object.entries(record), key, count - index, reading);
    }
    record[key] = readValue(reading);
  }
  reading.depthLeft++;
  return record;
}

/** Markers and `__proto__` start with `__`. An object would reorder keys that start with a digit. */
function needsCare(key: string): boolean {
  const first = key === "" ? 0 : key.charCodeAt(0);
  return (first === 0x5f && key.startsWith("__")) || (first <= 0x39 && first >= 0x30);
}

function readRestOfMap(
  entries: [unknown, unknown][],
  key: unknown,
  count: number,
  reading: Reading,
): unknown {
  const { dialect, heap } = reading;
  charge(heap, (entries.length + count) * HEAP_COST.pair);
  entries.push([key, readValue(reading)]);
  while (--count > 0) entries.push([readValue(reading), readValue(reading)]);
  reading.depthLeft++;
  const keys = entries.map(([name]) => name);
  if (!keys.every((name) => typeof name === "string")) {
    chargeCollection(heap, keys.length);
    return new Map(entries);
  }
  charge(heap, indexCost(keys));
  const map = Object.fromEntries(entries as [string, unknown][]);
  return dialect.revive === undefined ? map : dialect.revive(map, reading);
}

function readExtension(length: number, reading: Reading): unknown {
  const { dialect } = reading;
  const type = input.byte();
  if (length === 1 && dialect.packs) {
    if (type === SHAPE_EXTENSION.known) return readShaped(reading.shapes[input.byte()], reading);
    if (type === SHAPE_EXTENSION.spelled) return readShaped(readSpelling(reading), reading);
  }
  if (dialect.readExtension === undefined) {
    throw malformed("it has a msgpack extension, where only plain msgpack is allowed");
  }
  const end = input.at + length;
  let value: unknown;
  try {
    enter(reading, 0);
    value = dialect.readExtension(type, length, reading);
  } catch (error) {
    reading.failedAt ??= end - length - 1;
    throw error;
  }
  reading.depthLeft++;
  if (input.at !== end) throw malformed("an extension does not have the length that it claims");
  return value;
}

function readShaped(shape: RecordBuilder | undefined, reading: Reading): unknown {
  if (shape === undefined) throw malformed("a record has a shape that was not spelled");
  enter(reading, shape.heapCost);
  const record = shape.build(readValue, reading);
  reading.depthLeft++;
  return record;
}

function readSpelling(reading: Reading): RecordBuilder {
  const id = input.byte();
  // A spelling that spells a shape in turn must not recurse without end.
  enter(reading, 0);
  const spelling = readValue(reading);
  reading.depthLeft++;
  if (typeof spelling !== "string") throw malformed("a shape's spelling is not text");
  // A message that is read again needs the list as it was.
  const shapes = (reading.shapes = reading.shapes.slice());
  return (shapes[id] = builderFor(spelling));
}

function enter(reading: Reading, heapBytes: number): void {
  if (reading.depthLeft-- === 0) throw malformed("it is nested deeper than limits.depth allows");
  charge(reading.heap, heapBytes);
}
