import { malformed } from "../errors.ts";
import { indexCost, objectCost } from "../heap-budget.ts";
import { MAX_KEYS, MAX_SPELLING_LENGTH, SEPARATOR } from "./shapes.ts";

/** The cache starts afresh at this size. */
const CACHED_BUILDERS = 256;
/** Compiling costs about what building this many records does. */
const USES_BEFORE_COMPILING = 500;

type Members = Record<string, unknown>;
type Build = <Source>(read: (source: Source) => unknown, source: Source) => Members;

const builders = new Map<string, RecordBuilder>();
let compiledCount = 0;

/** All comms share the builders, so that a shape is compiled once. */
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
  readonly keys: readonly string[];
  #compiled: Build | undefined = undefined;
  #uses = 0;

  constructor(spelling: string) {
    const keys = spelling.split(SEPARATOR, MAX_KEYS + 1);
    const isTooLong = keys.length > MAX_KEYS || spelling.length > MAX_SPELLING_LENGTH;
    if (isTooLong || keys.includes("__proto__")) throw malformed("a shape has unfit keys");
    // Inline caches match only V8's own copy of a property name.
    this.keys = keys.map((key) => Object.keys({ [key]: 0 })[0]!);
    this.heapCost = objectCost(keys.length) + indexCost(keys);
  }

  build<Source>(read: (source: Source) => unknown, source: Source): Members {
    if (this.#compiled !== undefined) return this.#compiled(read, source);
    const keys = this.keys;
    if (++this.#uses === USES_BEFORE_COMPILING) this.#compiled = compile(keys);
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
function compile(keys: readonly string[]): Build | undefined {
  const each = (text: (index: number) => string): string[] =>
    keys.map((_key, index) => text(index));
  // V8 would share the caches of two functions with the same text, so each is numbered.
  const source = `
    function Record(${each((index) => `v${index}`).join()}) {
      ${each((index) => `if (v${index} !== undefined) this[k${index}] = v${index};`).join("")}
    }
    Record.prototype = Object.prototype;
    return (read, source) => new Record(${each(() => "read(source)").join()}); // ${compiledCount++}`;
  try {
    // oxlint-disable-next-line typescript/no-implied-eval
    const make = new Function(...each((index) => `k${index}`), source);
    return (make as (...keys: string[]) => Build)(...keys);
  } catch {
    // The process runs with --disallow-code-generation-from-strings.
    return undefined;
  }
}
