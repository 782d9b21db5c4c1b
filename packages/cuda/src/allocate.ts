import { performance } from "node:perf_hooks";
import { setImmediate, setTimeout } from "node:timers/promises";
import { getHeapStatistics } from "node:v8";
import { CommError } from "@commyard/core/backend";
import { abortedError } from "@commyard/core/internal";
import { addon, type Block } from "./addon.ts";
import { Allocation } from "./allocation.ts";
import { isContextOpen, openContext, openContextSync } from "./context.ts";
import { describeBytes } from "./sizes.ts";

const RETRY_MS = 2;
const COLLECT_EVERY_MS = 500;

/** May block: to make the context, to grow the pool or to zero the memory. */
export function allocateSync(byteLength: number, zero: boolean): Allocation {
  openContextSync();
  const allocation = allocationOf(addon().takeSync(byteLength, true), byteLength);
  if (zero) addon().zero(allocation.block);
  return allocation;
}

/** Blocks until the work that is recorded on `source` has ended, and the copy after it. */
export function copySync(source: Allocation): Allocation {
  const copy = allocateSync(source.byteLength, false);
  try {
    addon().copy(copy.block, source.block);
    return copy;
  } catch (error) {
    copy.release();
    throw error;
  }
}

interface Patience {
  /** Asked while the pool is full, with the time spent so far. */
  readonly keepWaiting: (elapsedMs: number) => boolean;
  readonly holdsProcess: boolean;
  readonly signal?: AbortSignal | undefined;
}

/** Never blocks. Before it gives up it frees buffers that were dropped without a dispose. */
export async function allocate(byteLength: number, patience: Patience): Promise<Allocation> {
  if (!isContextOpen()) await openContext();
  const block =
    addon().takeSync(byteLength, false) ??
    (await addon().takeOrGrow(byteLength)) ??
    (await waitForRoom(byteLength, patience));
  return allocationOf(block, byteLength);
}

async function waitForRoom(byteLength: number, patience: Patience): Promise<Block | undefined> {
  const { keepWaiting, holdsProcess, signal } = patience;
  const ceiling = addon().poolStatistics().maximumBytes ?? openContextSync().totalBytes;
  if (byteLength > ceiling) return undefined;

  const start = performance.now();
  let nextCollection = start;
  for (;;) {
    if (performance.now() >= nextCollection) {
      await collectForgotten();
      nextCollection = performance.now() + COLLECT_EVERY_MS;
    }
    // The deadline is checked first, so that memory freed just before it still gets one attempt.
    const isLastAttempt = !keepWaiting(performance.now() - start);
    const block = addon().takeSync(byteLength, false) ?? (await addon().takeOrGrow(byteLength));
    if (block !== undefined || isLastAttempt) return block;
    await setTimeout(RETRY_MS, undefined, { ref: holdsProcess });
    if (signal?.aborted) throw abortedError("The wait for GPU memory", signal);
  }
}

/** Forces a garbage collection by reporting a heap's worth of external memory, to free dropped buffers. */
async function collectForgotten(): Promise<void> {
  const jump = getHeapStatistics().heap_size_limit;
  addon().adjustMemoryPressure(jump);
  addon().adjustMemoryPressure(-jump);
  // Node runs native finalizers in a later setImmediate turn.
  await setImmediate();
}

function allocationOf(block: Block | undefined, byteLength: number): Allocation {
  if (block !== undefined) return new Allocation(block, byteLength);
  const pool = addon().poolStatistics();
  const { name, totalBytes } = openContextSync();
  const facts = [
    `${pool.liveBuffers} live buffers hold ${describeBytes(pool.usedBytes)}`,
    pool.pendingBytes > 0 ? `${describeBytes(pool.pendingBytes)} wait for GPU work` : [],
    `the largest free block is ${describeBytes(pool.largestFreeBytes)}`,
    pool.maximumBytes === undefined
      ? []
      : `the pool's maximum is ${describeBytes(pool.maximumBytes)}`,
    `${name} has ${describeBytes(addon().freeDeviceBytes())} free of ${describeBytes(totalBytes)}`,
  ];
  throw new CommError(
    "ERR_OUT_OF_MEMORY",
    `Cannot allocate ${describeBytes(byteLength)} of GPU memory: ${facts.flat().join("; ")}. ` +
      "Dispose the buffers you are done with" +
      (pool.maximumBytes === undefined ? "." : ", or raise cuda.maximum-pool-size."),
  );
}
