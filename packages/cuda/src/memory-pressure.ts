// The garbage collector sees a DeviceBuffer as a few bytes, and would let forgotten ones fill the
// GPU. Reporting each allocation would start a collection for every large message, disposed or
// not, so only growth beyond the earlier peak is reported.
import { setImmediate } from "node:timers/promises";
import { getHeapStatistics } from "node:v8";
import { addon } from "./addon.ts";

let liveBytes = 0;
let reportedBytes = 0;

function report(): void {
  addon().adjustMemoryPressure(liveBytes - reportedBytes);
  reportedBytes = liveBytes;
}

const forgotten = new FinalizationRegistry<number>((byteLength) => {
  liveBytes -= byteLength;
  report();
});

export function trackAllocation(allocation: object, byteLength: number): void {
  forgotten.register(allocation, byteLength, allocation);
  liveBytes += byteLength;
  if (liveBytes > reportedBytes) report();
}

export function untrackAllocation(allocation: object, byteLength: number): void {
  forgotten.unregister(allocation);
  liveBytes -= byteLength;
}

/** Frees forgotten buffers now. V8 collects at once when outside memory jumps by a heap's worth. */
export async function collectForgotten(): Promise<void> {
  const jump = getHeapStatistics().heap_size_limit;
  addon().adjustMemoryPressure(jump);
  addon().adjustMemoryPressure(-jump);
  // Node runs native finalizers from an immediate of its own.
  await setImmediate();
}
