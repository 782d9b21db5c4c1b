import { CommError } from "../errors.ts";

/** About what a message's objects take on V8's heap, beyond the bytes of its frames. */
export interface HeapUse {
  heapBytes?: number;
}

/** In bytes, beyond what the value takes as msgpack. */
export const HEAP_COST = {
  array: 48,
  item: 8,
  map: 64,
  entry: 24,
  string: 24,
  number: 8,
  buffer: 200,
} as const;

/** Any heap has room for this much, so smaller messages need not ask. */
const ALWAYS_FITS = 2 ** 22;

/**
 * Adds `bytes` to a message that is about to be decoded, unless `copies` of them would be over
 * half the heap: V8 ends the process when it runs out.
 */
export function chargeHeap(message: HeapUse | undefined, bytes: number, copies: number): void {
  const before = message?.heapBytes ?? 0;
  const peak = before + bytes * copies;
  if (peak > ALWAYS_FITS) checkFits(peak);
  if (message !== undefined) message.heapBytes = before + bytes;
}

function checkFits(bytes: number): void {
  const limit = process.getBuiltinModule("node:v8").getHeapStatistics().heap_size_limit;
  if (bytes <= limit / 2) return;
  throw new CommError(
    "ERR_MESSAGE_TOO_LARGE",
    `The peer sent a message whose objects would take about ${bytes} bytes, more than half of ` +
      `this process's JavaScript heap (${limit}). Have it use typed arrays or send it in parts, ` +
      "or raise --max-old-space-size.",
  );
}
