// The records of a list mostly have the same keys. A message spells each such set of keys, or shape,
// once, and then gives only values.
import { malformed } from "../errors.ts";
import { charge, HEAP_COST, type HeapBudget, indexCost, objectCost } from "../heap-budget.ts";
import * as input from "./input.ts";
import * as output from "./output.ts";
import { readText } from "./text.ts";

export const SHAPE_EXTENSION = 4;
const MAX_SHAPES = 32;
const MAX_SHAPE_KEYS = 64;
/** Compiling costs about what building this many records does. */
const USES_BEFORE_COMPILING = 500;
const MAX_CACHED_SHAPES = 128;
const MAX_CACHED_KEY_LENGTH = 256;

export interface Shape {
  readonly keys: readonly string[];
}

type Members = Record<string, unknown>;
type RecordClass = new <Source>(read: (source: Source) => unknown, source: Source) => Members;

/** Builders outlive their message, so that a shape that recurs stays compiled. */
const cached: RecordBuilder[] = [];
let compiledCount = 0;

/** Names a record's shape, and defines it if it is new. Returns false if it can have none. */
export function writeShape(keys: readonly string[], shapes: Shape[]): boolean {
  const known = findShape(shapes, keys);
  const fits = shapes.length < MAX_SHAPES && keys.length > 0 && keys.length <= MAX_SHAPE_KEYS;
  if (known < 0 && !fits) return false;
  output.head(0xd4, 2, (SHAPE_EXTENSION << 8) | (known < 0 ? shapes.push({ keys }) - 1 : known));
  if (known >= 0) return true;
  output.byte(keys.length);
  for (const key of keys) output.text(key);
  return true;
}

export function readShape(shapes: RecordBuilder[], heap: HeapBudget): RecordBuilder {
  const id = input.byte();
  if (id < shapes.length) return shapes[id]!;
  const count = input.byte();
  if (id > shapes.length || id >= MAX_SHAPES || count < 1 || count > MAX_SHAPE_KEYS) {
    throw malformed("a record has a shape that was not defined");
  }
  const keys: string[] = [];
  while (keys.length < count) keys.push(readKey(heap));
  return (shapes[id] = cached[findShape(cached, keys)] ?? new RecordBuilder(keys));
}

function readKey(heap: HeapBudget): string {
  const type = input.byte();
  if (type >= 0xa0 && type < 0xc0) return readText(type - 0xa0, heap);
  if (type >= 0xd9 && type < 0xdc) return readText(input.unsigned(1 << (type - 0xd9)), heap);
  throw malformed("a shape has a key that is not a string");
}

function findShape(shapes: readonly Shape[], keys: readonly string[]): number {
  for (let index = 0; index < shapes.length; index++) {
    const known = shapes[index]!.keys;
    if (known.length !== keys.length) continue;
    let same = 0;
    while (same < keys.length && known[same] === keys[same]) same++;
    if (same === keys.length) return index;
  }
  return -1;
}

/** Builds the records of one shape. */
export class RecordBuilder implements Shape {
  readonly keys: readonly string[];
  readonly heapCost: number;
  #Compiled: RecordClass | undefined = undefined;
  #uses = 0;

  constructor(keys: readonly string[]) {
    // Inline caches match only V8's own copy of a property name.
    this.keys = keys.map((key) => Object.keys({ [key]: 0 })[0]!);
    this.heapCost = objectCost(keys.length) + indexCost(keys);
    if (keys.some((key) => key.length > MAX_CACHED_KEY_LENGTH)) return;
    if (cached.push(this) > MAX_CACHED_SHAPES) cached.shift();
  }

  build<Source>(read: (source: Source) => unknown, source: Source): Members {
    if (this.#Compiled !== undefined) return new this.#Compiled(read, source);
    // Unlike assignment, this keeps `__proto__` an ordinary key.
    if (this.keys.includes("__proto__")) {
      return Object.fromEntries(this.keys.map((key) => [key, read(source)]));
    }
    if (++this.#uses === USES_BEFORE_COMPILING) this.#Compiled = compile(this.keys);
    const record: Members = {};
    for (const key of this.keys) record[key] = read(source);
    return record;
  }

  dropUndefined(record: Members, heap: HeapBudget): void {
    const absent = this.keys.filter((key) => record[key] === undefined);
    // Deleting a key turns the object into a hash table.
    if (absent.length > 0) charge(heap, this.keys.length * HEAP_COST.hashEntry);
    for (const key of absent) delete record[key];
  }
}

/**
 * A constructor of its own gives a shape monomorphic inline caches. The keys are arguments, so
 * nothing from the peer becomes source text.
 */
function compile(keys: readonly string[]): RecordClass | undefined {
  const names = keys.map((_key, index) => `k${index}`);
  const steps = names.map((name) => `this[${name}] = read(source);`).join("");
  // V8 would share the caches of two functions with the same text.
  const source = `return function (read, source) { ${steps} }; // ${compiledCount++}`;
  try {
    // oxlint-disable-next-line typescript/no-implied-eval
    const make = new Function(...names, source) as (...keys: string[]) => RecordClass;
    return Object.assign(make(...keys), { prototype: Object.prototype });
  } catch {
    // The process runs with --disallow-code-generation-from-strings.
    return undefined;
  }
}
