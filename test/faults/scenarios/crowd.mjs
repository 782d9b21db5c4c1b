// Many comms at once. On UCX, those past the cap on private workers say that they fell back.
import assert from "node:assert/strict";
import { BACKENDS, openRegistry } from "../harness/backends.mjs";
import { within } from "../harness/clock.mjs";
import { startListeningPeer } from "../harness/peer.mjs";
import { checkHandlesBackTo, handles, memory } from "../harness/resources.mjs";
import { checkEcho } from "../harness/traffic.mjs";

const FLOW = { seed: 1, maxBytes: 100_000 };

export async function run({ backend, scaled, warnings }) {
  const count = scaled(1000, 40);
  const cap = scaled(64, 4);
  // All handshakes share one processor, which may have other work.
  const timeouts = { connect: "10m", handshake: "10m" };
  const config = { timeouts, ucx: { maxPrivateWorkers: cap } };
  const registry = await openRegistry(backend, { config });
  const peer = await startListeningPeer(backend, "echo", { config });
  const connect = () => registry.connect(peer.address);
  const all = (what, work) => within(120_000, what, Promise.all(work));
  await (await connect()).close();
  const before = { handles: handles(), memory: await memory() };

  const comms = await all("connecting", Array.from({ length: count }, connect));
  await all(
    "echoing",
    comms.map((comm, index) => checkEcho(comm, FLOW, index).then(() => {})),
  );
  const figures = {
    comms: count,
    descriptors: handles().descriptors - before.handles.descriptors,
    residentMiB: Math.round((await memory()).resident - before.memory.resident),
  };
  if (BACKENDS[backend].ucx) {
    const others = comms.map(({ info }) => info.details.sharedMemory).filter((it) => it !== "on");
    figures.onSharedMemory = count - others.length;
    assert.ok(figures.onSharedMemory <= cap);
    for (const reason of others) assert.match(reason, /^off: .*(max-private-workers|the peer)/);
    const codes = warnings.map(({ code }) => code);
    assert.deepEqual(codes, ["COMMYARD_UCX_SHARED_MEMORY_OFF"]);
  }
  await all(
    "closing",
    comms.map((comm) => comm.close()),
  );
  await checkHandlesBackTo(before.handles);
  return figures;
}
