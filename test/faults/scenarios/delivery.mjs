// After `write` and a clean `close`, all of it arrives, however soon the writer's process ends.
// After `abort`, what arrives is unaltered, though the writer reuses its buffers.
import assert from "node:assert/strict";
import { anyAddress, openRegistry, wiresOf } from "../harness/backends.mjs";
import { eventually, sleep } from "../harness/clock.mjs";
import { conducts } from "../harness/conducts.mjs";
import { startPeer } from "../harness/peer.mjs";
import { checkMessage, messageAt, MIB } from "../harness/traffic.mjs";

/** Gives the comm that the peer dials, and the end of the peer's part. */
async function meet({ registry, backend, peer }, orders) {
  let accept;
  const accepted = new Promise((resolve) => (accept = resolve));
  const listener = await registry.listen(anyAddress(backend), accept, { config: orders.config });
  const peerDone = peer.call("dial", { address: listener.contactAddress, ...orders });
  const comm = await eventually("connecting", accepted);
  await listener.close();
  return { comm, peerDone };
}

/** Some transports let the peer read a buffer in place, for as long as it likes. */
async function abortAndReuse(parties, config, random) {
  const flow = { seed: random.below(1e6), maxBytes: 8 * MIB };
  const orders = { conduct: "readAfter", blockMs: random.pick([0, 0, 30]), flow, config };
  const { comm, peerDone } = await meet(parties, orders);
  const write = async (index) => {
    const parts = messageAt(flow, index).parts.map((part) => Buffer.from(part));
    await comm.write({ index, parts }).catch(() => {});
    for (const part of parts) part.fill(0);
  };
  const writes = Array.from({ length: 12 }, (_, index) => write(index));
  await sleep(random.below(6));
  comm.abort();
  await eventually(`an abort (${JSON.stringify(orders)})`, Promise.all([peerDone, ...writes]));
}

export async function run({ backend, random, scaled }) {
  const registry = await openRegistry(backend);
  const rounds = scaled(300, 9);
  let messages = 0;
  let peer;
  for (let round = 0; round < rounds; round++) {
    peer ??= await startPeer(backend);
    const flow = { seed: random.below(1e6), maxBytes: random.pick([64, 40_000, 2 * MIB]) };
    const count = Math.floor(random.spread(1, flow.maxBytes > 40_000 ? 40 : 3000));
    const config = {
      ...wiresOf(backend)[round % wiresOf(backend).length],
      limits: { receiveQueue: random.pick([1, 65_536, 16 * MIB]) },
    };
    const parties = { registry, backend, peer };
    await abortAndReuse(parties, config, random);
    const peerWrites = random.below(3) > 0;
    const conduct = peerWrites ? "writeAndClose" : "read";
    const { comm, peerDone } = await meet(parties, { config, conduct, flow, count });

    async function readSlowly() {
      let index = 0;
      for await (const message of comm) {
        checkMessage(message, flow, index++);
        if (random.below(count) < 3) await sleep(random.below(20));
      }
      return index;
    }
    const lastRound = peerWrites && random.below(10) === 0;
    const [here, there] = await eventually(
      `round ${round} (${JSON.stringify({ conduct, config, flow, count })})`,
      Promise.all([
        peerWrites ? readSlowly() : conducts.writeAndClose(comm, { flow, count }),
        lastRound ? peerDone.then(() => peer.kill()) : peerDone,
      ]),
    );
    assert.equal(peerWrites ? here : there, count);
    await comm.close();
    if (lastRound) peer = undefined;
    messages += count;
  }
  return { closes: rounds, messages, aborts: rounds };
}
