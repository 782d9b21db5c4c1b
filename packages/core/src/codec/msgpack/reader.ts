import { allocateFresh } from "../../memory/fresh.ts";
import { malformed } from "../errors.ts";
import { HEAP_COST, type HeapBudget, MAX_ENTRIES, MAX_ITEMS, tooMany } from "../heap-budget.ts";
import { BUNDLED_TEXT, BundleReader } from "./bundle.ts";
import { Input } from "./input.ts";
import { MAX_SHAPE_KEYS, MAX_SHAPES, RecordBuilder, SHAPE_EXTENSION } from "./shapes.ts";

/** How a peer spells the values that msgpack has no form for. */
export interface ReadDialect<Context> {
  readonly int64IsBigInt: boolean;
  readonly packsLists: boolean;
  /** Turns a map with a key that starts with `__` into the value that it marks, or returns it. */
  revive?(map: Record<string, unknown>, reader: Reader<Context>): unknown;
  /** Reads the `length` bytes of an extension. Without this, extensions are refused. */
  readExtension?(type: number, length: number, reader: Reader<Context>): unknown;
}

/** V8 keeps an object with more keys as a hash table. */
const FAST_OBJECT_KEYS = 16;
/** V8 gives an object a slot for every index up to its largest, while the gap is below this. */
const DENSE_INDEX_GAP = 1024;

/** Checks and decodes untrusted msgpack in one pass, within a depth and a share of the heap. */
export class Reader<Context> {
  declare readonly input: Input;
  declare readonly context: Context;
  declare readonly heap: HeapBudget;
  /** Set by the dialect when it reads an `undefined`, which a shaped record then leaves out. */
  metUndefined = false;
  readonly #dialect: ReadDialect<Context>;
  #depthLeft = 0;
  #shapes: RecordBuilder[] | undefined = undefined;
  #bundles: BundleReader | undefined = undefined;
  #shapeCosts: number[] | undefined = undefined;

  constructor(
    dialect: ReadDialect<Context>,
    context: Context,
    heap: HeapBudget,
    bytes: Uint8Array,
    start: number,
    maxDepth: number,
  ) {
    this.input = new Input(bytes, start, heap);
    this.context = context;
    this.heap = heap;
    this.#dialect = dialect;
    this.#depthLeft = maxDepth;
  }

  /** Reads the one value that fills the bytes. */
  whole(): unknown {
    const value = this.value();
    if (this.input.at === (this.#bundles?.start ?? this.input.end)) return value;
    throw malformed("bytes follow the end of its msgpack value");
  }

  value(): unknown {
    const { input } = this;
    const type = input.byte();
    if (type < 0x80) return type;
    if (type === BUNDLED_TEXT && this.#dialect.packsLists) {
      return (this.#bundles ??= new BundleReader(input)).next(input.byte());
    }
    if (type < 0x90) return this.#map(type - 0x80);
    if (type < 0xa0) return this.#list(type - 0x90);
    if (type < 0xc0) return input.text(type - 0xa0);
    if (type >= 0xe0) return type - 0x100;
    switch (type) {
      case 0xc0:
        return null;
      case 0xc2:
        return false;
      case 0xc3:
        return true;
      case 0xc4:
      case 0xc5:
      case 0xc6:
        return this.bin(input.unsigned(1 << (type - 0xc4)));
      case 0xc7:
      case 0xc8:
      case 0xc9:
        return this.#extension(input.unsigned(1 << (type - 0xc7)));
      case 0xca:
      case 0xcb:
        this.heap.charge(HEAP_COST.number);
        return input.float(type === 0xca ? 4 : 8);
      case 0xcc:
        return input.byte();
      case 0xcd:
        return input.unsigned(2);
      case 0xce:
        this.heap.charge(HEAP_COST.number);
        return input.unsigned(4);
      case 0xcf:
      case 0xd3:
        this.heap.charge(HEAP_COST.bigint);
        return input.int64(type === 0xd3, this.#dialect.int64IsBigInt);
      case 0xd0:
      case 0xd1:
      case 0xd2:
        return input.signed(1 << (type - 0xd0));
      case 0xd4:
      case 0xd5:
      case 0xd6:
      case 0xd7:
      case 0xd8:
        return this.#extension(1 << (type - 0xd4));
      case 0xd9:
      case 0xda:
      case 0xdb:
        return input.text(input.unsigned(1 << (type - 0xd9)));
      case 0xdc:
      case 0xdd:
        return this.#list(input.unsigned(type === 0xdc ? 2 : 4));
      case 0xde:
      case 0xdf:
        return this.#map(input.unsigned(type === 0xde ? 2 : 4));
      default:
        throw malformed("it has the byte 0xc1, which starts no msgpack value");
    }
  }

  /** Copies the next bytes to the start of an ArrayBuffer of their own. */
  bin(length: number): Buffer {
    const { input } = this;
    const start = input.take(length);
    this.heap.charge(HEAP_COST.buffer);
    const copy = allocateFresh(length);
    copy.set(input.bytes.subarray(start, input.at));
    return copy;
  }

  #list(count: number): unknown[] {
    this.input.expect(count);
    if (count > MAX_ITEMS) throw tooMany("items in one array", MAX_ITEMS);
    this.#enter(HEAP_COST.array + count * HEAP_COST.item);
    // V8 would make a longer one a hash table.
    // oxlint-disable-next-line unicorn/no-new-array
    const items = new Array<unknown>(Math.min(count, 2 ** 25));
    for (let index = 0; index < count; index++) items[index] = this.value();
    this.#depthLeft++;
    return items;
  }

  /** A map whose keys are all strings becomes an object, and any other a Map. */
  #map(count: number): unknown {
    this.input.expect(2 * count);
    if (count > MAX_ENTRIES) throw tooMany("keys in one map", MAX_ENTRIES);
    this.#enter(objectCost(count));
    const record: Record<string, unknown> = {};
    for (let index = 0; index < count; index++) {
      const key = this.value();
      if (typeof key !== "string" || needsCare(key)) {
        return this.#restOfMap(Object.entries(record), key, count - index);
      }
      record[key] = this.value();
    }
    this.#depthLeft++;
    return record;
  }

  #restOfMap(entries: [unknown, unknown][], key: unknown, count: number): unknown {
    this.heap.charge((entries.length + count) * HEAP_COST.pair);
    entries.push([key, this.value()]);
    while (--count > 0) entries.push([this.value(), this.value()]);
    this.#depthLeft++;
    const keys = entries.map(([name]) => name);
    if (!keys.every((name) => typeof name === "string")) {
      this.heap.chargeCollection(keys.length);
      return new Map(entries);
    }
    this.heap.charge(indexCost(keys));
    const map = Object.fromEntries(entries as [string, unknown][]);
    return this.#dialect.revive === undefined ? map : this.#dialect.revive(map, this);
  }

  #extension(length: number): unknown {
    const { input } = this;
    const type = input.byte();
    if (type === SHAPE_EXTENSION && length === 1 && this.#dialect.packsLists) {
      return this.#shapedRecord(input.byte());
    }
    if (this.#dialect.readExtension === undefined) {
      throw malformed("it has a msgpack extension, which Dask does not use");
    }
    const end = input.at + length;
    this.#enter(0);
    const value = this.#dialect.readExtension(type, length, this);
    this.#depthLeft++;
    if (input.at !== end) throw malformed("an extension does not have the length that it claims");
    return value;
  }

  #shapedRecord(id: number): unknown {
    const shape = this.#shapes?.[id] ?? this.#defineShape(id);
    this.#enter(this.#shapeCosts![id]!);
    const record = shape.build(this);
    if (this.metUndefined && shape.keys.some((key) => record[key] === undefined)) {
      // Deleting a key turns the object into a hash table.
      this.heap.charge(shape.keys.length * HEAP_COST.hashEntry);
      for (const key of shape.keys) if (record[key] === undefined) delete record[key];
    }
    this.#depthLeft++;
    return record;
  }

  #defineShape(id: number): RecordBuilder {
    const shapes = (this.#shapes ??= []);
    const { input } = this;
    const type = input.byte();
    const count = type === 0xdc ? input.unsigned(2) : type < 0xa0 ? type - 0x90 : 0;
    if (id !== shapes.length || id >= MAX_SHAPES || count < 1 || count > MAX_SHAPE_KEYS) {
      throw malformed("a record has a shape that was not defined");
    }
    const keys: string[] = [];
    this.#enter(0);
    while (keys.length < count) {
      const key = this.value();
      if (typeof key !== "string") throw malformed("a shape has a key that is not a string");
      keys.push(key);
    }
    this.#depthLeft++;
    (this.#shapeCosts ??= []).push(objectCost(count) + indexCost(keys));
    return (shapes[id] = RecordBuilder.for(keys));
  }

  #enter(heapBytes: number): void {
    if (this.#depthLeft-- === 0) throw malformed("it is nested deeper than limits.depth allows");
    this.heap.charge(heapBytes);
  }
}

/** Markers and `__proto__` start with `__`. An object would reorder keys that start with a digit. */
function needsCare(key: string): boolean {
  const first = key.length > 0 ? key.charCodeAt(0) : 0;
  return (first === 0x5f && key.startsWith("__")) || (first >= 0x30 && first <= 0x39);
}

function objectCost(keyCount: number): number {
  const perKey = keyCount > FAST_OBJECT_KEYS ? HEAP_COST.hashEntry : HEAP_COST.property;
  return HEAP_COST.object + keyCount * perKey;
}

function indexCost(keys: readonly string[]): number {
  let slots = 0;
  for (const key of keys) {
    const index = Number(key);
    if (index > slots && index < slots + DENSE_INDEX_GAP) slots = index;
  }
  return 2 * HEAP_COST.item * Math.ceil(slots);
}
