import { CommError } from "../errors.ts";
import { collectGarbage } from "../memory/collect.ts";

/** Counts what one message's objects take before they are built: V8 ends a process that runs out. */
export interface HeapBudget {
  used: number;
  allowed: number;
  collected: boolean;
}

/**
 * A message may take half of the heap. V8 aborts after four collections in a row that leave the heap
 * four fifths full, so past that mark it may take a quarter of what is free, and cause one collection.
 */
export function extend(heap: HeapBudget, built: number): void {
  const statistics = process.getBuiltinModule("node:v8").getHeapStatistics();
  const limit = Math.min(statistics.heap_size_limit, oldSpaceLimit());
  const free = limit - statistics.used_heap_size + built;
  heap.allowed = Math.floor(Math.min(limit / 2, Math.max(free - limit / 5, free / 4)));
  if (heap.used <= heap.allowed) return;
  if (heap.used <= limit / 2 && !heap.collected) {
    heap.collected = true;
    collectGarbage();
    return extend(heap, built);
  }
  throw new CommError(
    "ERR_MESSAGE_TOO_LARGE",
    `The peer sent a message whose objects would take over ${heap.used} bytes, too much for this ` +
      `process's JavaScript heap of ${limit}, of which ${free} are free. Have it use typed ` +
      "arrays or send it in parts, or raise --max-old-space-size.",
  );
}

/** V8's own figure includes the young generation, which may be larger than a small old one. */
function oldSpaceLimit(): number {
  const flags = `${process.env.NODE_OPTIONS ?? ""} ${process.execArgv.join(" ")}`;
  const flagged = [...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1];
  const { resourceLimits } = process.getBuiltinModule("node:worker_threads");
  return (Number(flagged) || (resourceLimits.maxOldGenerationSizeMb ?? Infinity)) * 2 ** 20;
}
