import assert from "node:assert/strict";
import { checkHandlesBackTo, handles, memory } from "./resources.mjs";

/**
 * Calls `work` five times. The first warms caches and pools; from then on memory and handles must
 * stay level. Gives their growth.
 */
export async function checkFlat(work, peer) {
  const sample = async () => ({
    ...(await memory()),
    peer: (await peer.call("usage")).descriptors,
  });
  await work();
  const first = { ...(await sample()), handles: handles() };
  const residents = [];
  for (let round = 1; round < 5; round++) {
    await work();
    residents.push((await memory()).resident);
  }
  await checkHandlesBackTo(first.handles);
  const last = await sample();
  const growth = {
    liveMiB: Number((last.live - first.live).toFixed(1)),
    // The allocator's own ups and downs are no leak.
    residentMiB: Math.round(Math.min(...residents.slice(-2), last.resident) - first.resident),
    peerDescriptors: last.peer - first.peer,
  };
  assert.ok(
    growth.liveMiB < 4 && growth.residentMiB < 64 && growth.peerDescriptors < 16,
    `it grew by ${JSON.stringify(growth)}`,
  );
  return growth;
}
