// Connect, exchange a message and close, over and over.
import { openRegistry, wiresOf } from "../harness/backends.mjs";
import { eventually } from "../harness/clock.mjs";
import { checkFlat } from "../harness/flatness.mjs";
import { startListeningPeer } from "../harness/peer.mjs";
import { checkEcho } from "../harness/traffic.mjs";

const AT_ONCE = 4;

export async function run({ backend, random, scaled }) {
  const registry = await openRegistry(backend);
  const peer = await startListeningPeer(backend, "echo");
  const each = scaled(10_000 / 5 / AT_ONCE, 4);
  let cycles = 0;

  async function cycle() {
    const comm = await registry.connect(peer.address, { config: random.pick(wiresOf(backend)) });
    await checkEcho(comm, { seed: 1, maxBytes: 50_000 }, cycles++);
    if (random.below(8) === 0) comm.abort();
    else await comm.close();
  }
  async function lane() {
    for (let count = 0; count < each; count++) await eventually("a cycle", cycle());
  }
  const growth = await checkFlat(() => Promise.all(Array.from({ length: AT_ONCE }, lane)), peer);
  return { cycles, growth };
}
