// A caller far faster than its server, each under a real memory cap and with no option set.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { capMemory } from "../harness/memory-cap.mjs";
import { MIB } from "../harness/traffic.mjs";
import { brokenPromises } from "../model/checks.mjs";
import { CallPlanner } from "../model/plan.mjs";
import { bytesOf, endsOf, Session } from "../model/session.mjs";

const CAP_BYTES = 768 * MIB;
const SIZES = [600_000, 6_220_800];
const ROLES = ["caller", "server"];

/** Offers several caps' worth of calls while the server is busy, and then lets it catch up. */
async function flood(session, planner, { kind, size }) {
  const gate = planner.simple({ kind, held: true });
  await session.make([gate]);
  await session.until("a held call starts", () => session.history.find("started", gate.id));
  const plansOf = (caps, fields) =>
    Array.from({ length: (caps * CAP_BYTES) / size }, () =>
      planner.simple({ kind, size, ...fields }),
    );
  const calls = await session.make(plansOf(2.5, { gap: "turn" }), { mayBeRefused: true });
  session.release(gate);
  // The same pace again, against a server that now works, but slowly.
  await session.make(plansOf(1, { gap: "turn", delayMs: 2 }), { mayBeRefused: true });
  await session.settle();
  await session.quiesce();

  const errors = calls.flatMap(({ id }) => session.history.find("settled", id).error ?? []);
  assert.ok(errors.length > 0, "no call was refused");
  assert.match(errors[0].message, /maxUnsentBytes|max_unsent_bytes/);
  assert.ok((calls.length - errors.length) * size > CAP_BYTES / 8, "too few calls were taken");
}

export async function run({ backend, variant, random, scaled }) {
  const caps = { caller: capMemory(CAP_BYTES), server: capMemory(CAP_BYTES) };
  const ends = endsOf(variant);
  for (const role of ROLES) ends[role].prefix = caps[role].prefix;
  const session = new Session({ ...ends, backend, styles: ["plain"], history: resolve("history") });
  const planner = new CallPlanner(random, session.settings);
  const figures = { cap: caps.caller.kind, capMiB: CAP_BYTES / MIB };
  try {
    await session.start();
    for (let round = 0; round < scaled(4, 1); round++) {
      for (const [index, kind] of ["call", "notify"].entries()) {
        const size = SIZES[(round + index) % SIZES.length];
        await flood(session, planner, { kind, size });
      }
    }
    await session.settle(await session.make([planner.simple()]));
    for (const role of ROLES) {
      const peak = bytesOf(session.pidOf(role), "VmHWM");
      assert.ok(peak < CAP_BYTES, `the ${role} held ${peak / MIB} MiB`);
      figures[`${role}PeakMiB`] = Math.round(peak / MIB);
    }
  } finally {
    await session.end();
    for (const role of ROLES) await caps[role].remove();
  }
  assert.deepEqual(brokenPromises(session), []);
  return figures;
}
