// The records of a list mostly have the same keys. A message spells each such set of keys, or shape,
// once, and then gives only values.

export const SHAPE_EXTENSION = 4;
export const MAX_SHAPES = 32;
export const MAX_SHAPE_KEYS = 64;
/** Compiling costs about what building this many records does. */
const USES_BEFORE_COMPILING = 500;
const MAX_CACHED_SHAPES = 128;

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

type Build = (source: ValueSource) => Record<string, unknown>;

const cached: RecordBuilder[] = [];
let compiledCount = 0;

/** Builds the records of one shape. */
export class RecordBuilder implements Shape {
  readonly keys: readonly string[];
  #compiled: Build | undefined = undefined;
  #uses = 0;

  private constructor(keys: readonly string[]) {
    this.keys = keys;
  }

  /** Builders outlive their message, so that a shape that recurs stays compiled. */
  static for(keys: readonly string[]): RecordBuilder {
    const known = cached[findShape(cached, keys)];
    if (known !== undefined) return known;
    const builder = new RecordBuilder(keys);
    if (keys.some((key) => key.length > 256)) return builder;
    if (cached.push(builder) > MAX_CACHED_SHAPES) cached.shift();
    return builder;
  }

  build(source: ValueSource): Record<string, unknown> {
    if (this.#compiled !== undefined) return this.#compiled(source);
    if (++this.#uses === USES_BEFORE_COMPILING) this.#compiled = compile(this.keys);
    const record: Record<string, unknown> = {};
    for (const key of this.keys) setOwn(record, key, source.value());
    return record;
  }
}

/** Unlike assignment, this keeps `__proto__` an ordinary key. */
export function setOwn(record: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== "__proto__") record[key] = value;
  else {
    const descriptor = { value, writable: true, enumerable: true, configurable: true };
    Object.defineProperty(record, key, descriptor);
  }
}

/**
 * A function of its own gives a shape monomorphic inline caches. The keys are its arguments, so
 * nothing from the peer becomes source text.
 */
function compile(keys: readonly string[]): Build | undefined {
  const names = keys.map((_key, index) => `k${index}`);
  const members = names.map((name) => `[${name}]: source.value()`).join();
  try {
    // V8 would share the caches of two functions with the same text.
    // oxlint-disable-next-line typescript/no-implied-eval
    const make = new Function(...names, `return (source) => ({${members}}); // ${compiledCount++}`);
    return (make as (...keys: string[]) => Build)(...keys);
  } catch {
    // The process runs with --disallow-code-generation-from-strings.
    return undefined;
  }
}
