// The records of a list mostly have the same keys. A message spells each such set of keys, or shape,
// once and as one string, and then gives only values.
import { malformed } from "../errors.ts";
import { indexCost, objectCost } from "../heap-budget.ts";
import * as output from "./output.ts";

export const SHAPE_EXTENSION = 4;
export const MAX_SHAPES = 32;
const MAX_KEYS = 64;
const MAX_SPELLING_LENGTH = 4096;
const SEPARATOR = "\0";
/** The cache starts afresh at this size, since keys that are data never stop changing. */
const CACHED_BUILDERS = 256;
/** Compiling costs about what building this many records does. */
const USES_BEFORE_COMPILING = 500;

export type Shape = readonly string[];
type Members = Record<string, unknown>;
type RecordClass = new <Source>(read: (source: Source) => unknown, source: Source) => Members;

const builders = new Map<string, RecordBuilder>();
let compiledCount = 0;

/** Names a record's shape, and spells it if it is new. Returns false if it can have none. */
export function writeShape(keys: Shape, shapes: Shape[]): boolean {
  for (let id = 0; id < shapes.length; id++) {
    const known = shapes[id]!;
    if (known.length !== keys.length) continue;
    let same = 0;
    while (same < keys.length && known[same] === keys[same]) same++;
    if (same < keys.length) continue;
    output.head(0xd4, 2, (SHAPE_EXTENSION << 8) | id);
    return true;
  }
  if (shapes.length === MAX_SHAPES || !canBeShape(keys)) return false;
  output.head(0xd4, 2, (SHAPE_EXTENSION << 8) | (shapes.push(keys) - 1));
  output.text(keys.join(SEPARATOR));
  return true;
}

function canBeShape(keys: Shape): boolean {
  if (keys.length === 0 || keys.length > MAX_KEYS) return false;
  if (keys.reduce((length, key) => length + key.length + 1, 0) > MAX_SPELLING_LENGTH) return false;
  return keys.every((key) => key !== "__proto__" && !key.includes(SEPARATOR) && key.isWellFormed());
}

/** Builders outlive their message, so that a shape that recurs stays compiled. */
export function builderFor(spelling: string): RecordBuilder {
  let builder = builders.get(spelling);
  if (builder === undefined) {
    if (builders.size === CACHED_BUILDERS) builders.clear();
    builders.set(spelling, (builder = new RecordBuilder(spelling)));
  }
  return builder;
}

/** Builds the records of one shape. A property whose value is undefined is left out. */
export class RecordBuilder {
  readonly heapCost: number;
  readonly #keys: readonly string[];
  #Compiled: RecordClass | undefined = undefined;
  #uses = 0;

  constructor(spelling: string) {
    const keys = spelling.split(SEPARATOR, MAX_KEYS + 1);
    if (!canBeShape(keys)) throw malformed("a shape has keys that none may have");
    this.#keys = keys;
    this.heapCost = objectCost(keys.length) + indexCost(keys);
  }

  build<Source>(read: (source: Source) => unknown, source: Source): Members {
    if (this.#Compiled !== undefined) return new this.#Compiled(read, source);
    const keys = this.#keys;
    if (++this.#uses === USES_BEFORE_COMPILING) this.#Compiled = compile(keys);
    const record: Members = {};
    for (let index = 0; index < keys.length; index++) {
      const value = read(source);
      if (value !== undefined) record[keys[index]!] = value;
    }
    return record;
  }
}

/**
 * A constructor of its own gives a shape monomorphic inline caches. The keys are arguments, so
 * nothing from the peer becomes source text.
 */
function compile(keys: readonly string[]): RecordClass | undefined {
  const names = keys.map((_key, index) => `k${index}`);
  const steps = names.map((name) => `if ((v = read(source)) !== undefined) this[${name}] = v;`);
  // V8 would share the caches of two functions with the same text.
  const source = `return function (read, source) { let v; ${steps.join("")} }; // ${compiledCount++}`;
  try {
    // oxlint-disable-next-line typescript/no-implied-eval
    const make = new Function(...names, source) as (...keys: string[]) => RecordClass;
    // Inline caches match only V8's own copy of a property name.
    const internalized = keys.map((key) => Object.keys({ [key]: 0 })[0]!);
    return Object.assign(make(...internalized), { prototype: Object.prototype });
  } catch {
    // The process runs with --disallow-code-generation-from-strings.
    return undefined;
  }
}
