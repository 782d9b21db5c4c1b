// Mixed use for a long time: half of it with `release`, and half without.
import { release } from "@commyard/core";
import { openRegistry, wiresOf } from "../harness/backends.mjs";
import { eventually, now, rejectionOf, sleep } from "../harness/clock.mjs";
import { checkFlat } from "../harness/flatness.mjs";
import { startListeningPeer } from "../harness/peer.mjs";
import { checkEcho, checkMessage, messageAt, MIB, writeFlow } from "../harness/traffic.mjs";

export async function run({ backend, random, scaled }) {
  // A small pool is full by the end of the warm-up.
  const config = { heartbeat: { interval: 100 }, limits: { bufferPool: 2 * MIB } };
  const registry = await openRegistry(backend, { config });
  const peer = await startListeningPeer(backend, "echo", { config });
  const connect = (wire) => registry.connect(peer.address, { config: wire });
  const lasting = await Promise.all(wiresOf(backend).map(connect));
  const seconds = scaled(600, 2);
  let done = () => {};
  let messages = 0;

  async function burst(comm, maxBytes, count) {
    const flow = { seed: random.below(1e6), maxBytes };
    const read = async () => {
      for (let index = 0; index < count; index++, messages++) {
        const message = await comm.read();
        checkMessage(message, flow, index);
        done(message);
      }
    };
    await Promise.all([writeFlow(comm, flow, count), read()]);
  }
  const steps = [
    (comm) => burst(comm, 200, 200),
    (comm) => burst(comm, 50_000, 20),
    (comm) => burst(comm, 4 * MIB, 3),
    (comm) => rejectionOf(comm.read({ signal: AbortSignal.timeout(1) })),
    async () => {
      const comm = await connect(random.pick(wiresOf(backend)));
      done(await checkEcho(comm, { seed: 1, maxBytes: MIB }, messages++));
      await comm.close();
    },
    async () => {
      const comm = await connect(random.pick(wiresOf(backend)));
      const writes = [0, 1, 2].map((index) =>
        comm.write(messageAt({ seed: messages, maxBytes: 4 * MIB }, index)),
      );
      const settled = Promise.allSettled(writes);
      await sleep(random.below(3));
      comm.abort();
      await settled;
    },
  ];
  async function work() {
    for (const until = now() + (seconds * 1000) / 10; now() < until;) {
      await eventually("a step", random.pick(steps)(random.pick(lasting)));
      await sleep(random.below(60));
    }
  }
  await eventually("warming up", Promise.all(lasting.map((comm) => burst(comm, 4 * MIB, 20))));
  const withoutRelease = await checkFlat(work, peer);
  done = release;
  const withRelease = await checkFlat(work, peer);
  return { seconds, messages, withoutRelease, withRelease };
}
