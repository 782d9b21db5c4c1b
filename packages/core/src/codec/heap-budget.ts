import { CommError } from "../errors.ts";
import { collectGarbage } from "../memory/collect.ts";

/** Bytes on V8's heap, on the high side. A hash table's entry includes its spare room. */
export const HEAP_COST = {
  array: 48,
  item: 8,
  object: 64,
  property: 24,
  collection: 200,
  hashEntry: 100,
  pair: 96,
  string: 32,
  number: 16,
  bigint: 24,
  buffer: 200,
  date: 112,
  error: 1000,
} as const;

/** Past these V8 aborts the process, or takes minutes over one object. */
export const MAX_ITEMS = 2 ** 26;
export const MAX_ENTRIES = 8_000_000;
const MAX_COLLECTION_SIZE = 2 ** 24;

/** A message below this size need not ask how full the heap is. */
const UNCHECKED_BYTES = 2 ** 20;

/** Counts what one message's objects take before they are built: V8 ends a process that runs out. */
export class HeapBudget {
  used = 0;
  #allowed = UNCHECKED_BYTES;
  #collected = false;

  charge(bytes: number): void {
    if ((this.used += bytes) > this.#allowed) this.#extend(this.used - bytes);
  }

  /** For a Map or a Set. */
  chargeCollection(size: number): void {
    if (size > MAX_COLLECTION_SIZE) throw tooMany("entries in one Map or Set", MAX_COLLECTION_SIZE);
    this.charge(HEAP_COST.collection + size * HEAP_COST.hashEntry);
  }

  /** A message may take half of the heap, and three quarters of what is free. */
  #extend(built: number): void {
    const v8 = process.getBuiltinModule("node:v8");
    const statistics = v8.getHeapStatistics();
    const limit = Math.min(statistics.heap_size_limit, oldSpaceLimit());
    const free = limit - statistics.used_heap_size + built;
    this.#allowed = Math.floor(Math.min(limit / 2, free * 0.75));
    if (this.used <= this.#allowed) return;
    if (this.used <= limit / 2 && !this.#collected) {
      this.#collected = true;
      collectGarbage();
      return this.#extend(built);
    }
    throw new CommError(
      "ERR_MESSAGE_TOO_LARGE",
      `The peer sent a message whose objects would take over ${this.used} bytes, too much for this ` +
        `process's JavaScript heap of ${limit}, of which ${free} are free. Have it use typed ` +
        "arrays or send it in parts, or raise --max-old-space-size.",
    );
  }
}

/** V8's own figure includes the young generation, which may be larger than a small old one. */
function oldSpaceLimit(): number {
  const flags = `${process.env.NODE_OPTIONS ?? ""} ${process.execArgv.join(" ")}`;
  const flagged = [...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1];
  const { resourceLimits } = process.getBuiltinModule("node:worker_threads");
  return (Number(flagged) || (resourceLimits.maxOldGenerationSizeMb ?? Infinity)) * 2 ** 20;
}

export function tooMany(what: string, limit: number): CommError {
  return new CommError(
    "ERR_MESSAGE_TOO_LARGE",
    `The peer sent more than ${limit} ${what}. Have it use typed arrays, or send it in parts.`,
  );
}
