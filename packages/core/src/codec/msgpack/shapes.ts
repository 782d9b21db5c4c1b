// The records of a list mostly have the same keys. A message spells each such set of keys, or shape,
// once, and then gives only values.

export const SHAPE_EXTENSION = 4;
export const MAX_SHAPES = 32;
export const MAX_SHAPE_KEYS = 64;
/** Compiling costs about what building this many records does. */
const USES_BEFORE_COMPILING = 500;
const MAX_CACHED_SHAPES = 128;
const MAX_CACHED_KEY_LENGTH = 256;

export interface Shape {
  readonly keys: readonly string[];
}

export function findShape(shapes: readonly Shape[], keys: readonly string[]): number {
  for (let index = 0; index < shapes.length; index++) {
    const known = shapes[index]!.keys;
    if (known.length !== keys.length) continue;
    let same = 0;
    while (same < keys.length && known[same] === keys[same]) same++;
    if (same === keys.length) return index;
  }
  return -1;
}

interface ValueSource {
  value(): unknown;
}

type RecordClass = new (source: ValueSource) => Record<string, unknown>;

const cached: RecordBuilder[] = [];
let compiledCount = 0;

/** Builds the records of one shape. */
export class RecordBuilder implements Shape {
  readonly keys: readonly string[];
  #Compiled: RecordClass | undefined = undefined;
  #uses = 0;

  private constructor(keys: readonly string[]) {
    this.keys = keys.map(internalized);
  }

  /** Builders outlive their message, so that a shape that recurs stays compiled. */
  static for(keys: readonly string[]): RecordBuilder {
    const known = cached[findShape(cached, keys)];
    if (known !== undefined) return known;
    const builder = new RecordBuilder(keys);
    if (keys.some((key) => key.length > MAX_CACHED_KEY_LENGTH)) return builder;
    if (cached.push(builder) > MAX_CACHED_SHAPES) cached.shift();
    return builder;
  }

  build(source: ValueSource): Record<string, unknown> {
    if (this.#Compiled !== undefined) return new this.#Compiled(source);
    if (++this.#uses === USES_BEFORE_COMPILING) this.#Compiled = compile(this.keys);
    // Unlike assignment, this keeps `__proto__` an ordinary key.
    if (this.keys.includes("__proto__")) {
      return Object.fromEntries(this.keys.map((key) => [key, source.value()]));
    }
    const record: Record<string, unknown> = {};
    for (const key of this.keys) record[key] = source.value();
    return record;
  }
}

/** V8's own copy of a property name. Inline caches match only that. */
function internalized(text: string): string {
  return Object.keys({ [text]: 0 })[0]!;
}

/**
 * A constructor of its own gives a shape monomorphic inline caches. The keys are arguments, so
 * nothing from the peer becomes source text.
 */
function compile(keys: readonly string[]): RecordClass | undefined {
  if (keys.includes("__proto__")) return undefined;
  const names = keys.map((_key, index) => `k${index}`);
  const steps = names.map((name) => `this[${name}] = source.value();`).join("");
  // V8 would share the caches of two functions with the same text.
  const source = `return function (source) { ${steps} }; // ${compiledCount++}`;
  try {
    // oxlint-disable-next-line typescript/no-implied-eval
    const make = new Function(...names, source) as (...keys: string[]) => RecordClass;
    return Object.assign(make(...keys), { prototype: Object.prototype });
  } catch {
    // The process runs with --disallow-code-generation-from-strings.
    return undefined;
  }
}
