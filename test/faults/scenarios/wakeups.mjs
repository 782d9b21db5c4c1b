// A comm that has gone to sleep costs nothing, and wakes for the next message.
import assert from "node:assert/strict";
import { openRegistry, wiresOf } from "../harness/backends.mjs";
import { now, sleep, within } from "../harness/clock.mjs";
import { startListeningPeer } from "../harness/peer.mjs";
import { cpuMilliseconds } from "../harness/resources.mjs";
import { checkEcho, MIB } from "../harness/traffic.mjs";

export async function run({ backend, random, scaled }) {
  // Heartbeats would make up for a missed wake-up.
  const config = { heartbeat: { interval: 0 } };
  const registry = await openRegistry(backend, { config });
  const peer = await startListeningPeer(backend, "echo", { config });
  const comms = await Promise.all(
    wiresOf(backend).map((wire) => registry.connect(peer.address, { config: wire })),
  );
  let roundTrips = 0;
  let slowestMs = 0;
  async function roundTrip(maxBytes) {
    const started = now();
    await within(
      5000,
      "waking",
      checkEcho(random.pick(comms), { seed: 1, maxBytes }, roundTrips++),
    );
    slowestMs = Math.max(slowestMs, now() - started);
  }

  // Pauses around the time at which a worker stops polling are where a race would be.
  for (let count = scaled(5000, 200); count > 0; count--) {
    await roundTrip(random.pick([100, 100, 100_000]));
    for (const until = now() + random.spread(0.005, 0.5); now() < until;);
    if (random.below(10) === 0) await sleep(random.below(4));
  }
  let idleCpuPercent = Infinity;
  const usage = async () => (await peer.call("usage")).cpu + cpuMilliseconds();
  for (let count = scaled(10, 2); count > 0; count--) {
    const before = await usage();
    await sleep(1000);
    // The least, since the compiler and the collector finish their work in some of these seconds.
    idleCpuPercent = Math.min(idleCpuPercent, ((await usage()) - before) / 10);
    await roundTrip(4 * MIB);
  }
  assert.ok(idleCpuPercent < 2, `two idle processes used ${idleCpuPercent}% of a core`);
  return {
    roundTrips,
    slowestMs: Math.round(slowestMs),
    idleCpuPercent: +idleCpuPercent.toFixed(2),
  };
}
