// The ws library makes about three bytes of garbage for each that it carries. V8 lets 32 MiB of such
// buffers pile up, but a small heap reaches its limit long before, and then runs one full collection
// after another. Quick collections in between halve the time of a large message.
import { setImmediate } from "node:timers";
import { getHeapStatistics } from "node:v8";
import { collectGarbage, otherRuntime } from "@commyard/core/internal";

const BYTES_PER_COLLECTION = 2 * 2 ** 20;
/** A longer payload would outlive two collections, and then need a full one. */
const LONGEST_PAYLOAD_BYTES = 2 ** 20;
/** A larger heap has room for all that V8 lets pile up. Up to half of this is young garbage. */
const SMALL_HEAP_BYTES = 32 * 2 ** 20;

let bytes = 0;

/** Call it for a payload that ends a message. */
export function noteLastPayload(byteLength: number): void {
  if (byteLength > LONGEST_PAYLOAD_BYTES || (bytes += byteLength) < BYTES_PER_COLLECTION) return;
  bytes = 0;
  if (otherRuntime() !== undefined || getHeapStatistics().used_heap_size > SMALL_HEAP_BYTES) return;
  // By then the program has usually answered, so the collection overlaps with the peer's work.
  setImmediate(() => collectGarbage("minor"));
}
