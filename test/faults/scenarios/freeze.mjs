// A stopped peer ends in a coded timeout. One that is only busy, or slow to read, is kept.
import assert from "node:assert/strict";
import { openRegistry, wiresOf } from "../harness/backends.mjs";
import { eventually, sleep } from "../harness/clock.mjs";
import { block } from "../harness/conducts.mjs";
import { startListeningPeer } from "../harness/peer.mjs";
import { checkHandlesBackTo, handles } from "../harness/resources.mjs";
import { checkSilence, IMPATIENT, TIMEOUT_MS } from "../harness/silence.mjs";
import { checkEcho, messageAt, checkMessage, MIB } from "../harness/traffic.mjs";

const FLOW = { seed: 1, maxBytes: MIB };

/** Heartbeats cannot be heard from behind a full queue, which must not count against the peer. */
async function keepsBusyPeer(registry, address, wire) {
  const config = { ...IMPATIENT, ...wire, timeouts: {}, limits: { receiveQueue: 1 } };
  const comm = await registry.connect(address, { config });
  const writes = Array.from({ length: 20 }, (_, index) => comm.write(messageAt(FLOW, index)));
  await sleep(TIMEOUT_MS * 1.2);
  for (const index of writes.keys()) checkMessage(await comm.read(), FLOW, index);
  await Promise.all(writes);
  await comm.write({ blockMs: TIMEOUT_MS / 10 });
  assert.deepEqual(await comm.read(), { blockMs: TIMEOUT_MS / 10 });
  return comm;
}

export async function run({ backend }) {
  const registry = await openRegistry(backend);
  const [healthy, victim] = await Promise.all(
    [1, 2].map(() =>
      startListeningPeer(backend, "echo", { config: { heartbeat: { interval: 0 } } }),
    ),
  );
  const kept = await eventually(
    "a busy peer",
    Promise.all(wiresOf(backend).map((wire) => keepsBusyPeer(registry, healthy.address, wire))),
  );
  const checkKept = () => Promise.all(kept.map((comm) => checkEcho(comm, FLOW)));
  // Nor is the peer to blame when it is this process that did not listen.
  block(TIMEOUT_MS * 1.2);
  await eventually("after blocking", checkKept());

  const before = handles();
  const cut = () => victim.child.kill("SIGSTOP");
  const figures = await checkSilence({ backend, registry, address: victim.address, cut });
  await eventually("the other comms", checkKept());

  // When it thaws, its late messages must do no harm.
  victim.child.kill("SIGCONT");
  const again = await registry.connect(victim.address);
  await eventually("the thawed peer", checkEcho(again, FLOW));
  await again.close();
  await checkHandlesBackTo(before);
  return figures;
}
