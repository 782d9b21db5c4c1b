// A comm that is as busy as it can be starves neither timers nor other comms.
import assert from "node:assert/strict";
import { release } from "@commyard/core";
import { openRegistry, wiresOf } from "../harness/backends.mjs";
import { eventually, sleep } from "../harness/clock.mjs";
import { startListeningPeer } from "../harness/peer.mjs";
import { cpuMilliseconds } from "../harness/resources.mjs";
import { checkEcho, MIB, payload } from "../harness/traffic.mjs";

/** In this process's CPU time, which other load on the machine does not stretch. */
const BOUND_MS = 250;

export async function run({ backend, scaled }) {
  const registry = await openRegistry(backend);
  const [busy, calm] = await Promise.all([1, 2].map(() => startListeningPeer(backend, "echo")));
  let longestGapMs = 0;
  let last;
  const tick = () => {
    const current = cpuMilliseconds();
    longestGapMs = Math.max(longestGapMs, current - (last ?? current));
    last = current;
  };
  setInterval(tick, 1);

  let otherRoundTrips = 0;
  for (const config of wiresOf(backend)) {
    const other = await registry.connect(calm.address, { config });
    for (const message of [1, payload(0, 4 * MIB)]) {
      const comm = await registry.connect(busy.address, { config });
      let flooding = true;
      const write = async () => {
        while (flooding) await comm.write(message);
      };
      const read = async () => {
        for await (const reply of comm) release(reply);
      };
      const flood = Promise.allSettled([write(), read()]);
      const enough = sleep(scaled(3000, 200)).then(() => (flooding = false));
      while (flooding) {
        await eventually("another comm", checkEcho(other, { seed: 1, maxBytes: 100 }));
        otherRoundTrips += 1;
      }
      await enough;
      assert.ok(!comm.closed);
      comm.abort();
      await flood;
    }
  }
  assert.ok(longestGapMs < BOUND_MS, `a timer waited for ${longestGapMs} ms of work`);
  return { longestGapMs: Math.round(longestGapMs), otherRoundTrips };
}
