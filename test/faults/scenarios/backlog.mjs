// A reader that never reads holds its queue's bound, one message, and a fixed amount for the wire.
import assert from "node:assert/strict";
import { openRegistry, wiresOf } from "../harness/backends.mjs";
import { eventually, sleep } from "../harness/clock.mjs";
import { startListeningPeer } from "../harness/peer.mjs";
import { cpuMilliseconds, memory } from "../harness/resources.mjs";
import { checkMessage, MIB } from "../harness/traffic.mjs";

const QUEUE_MIB = 8;
/** The fast wire's window, or a socket's read buffers. */
const WIRE_MIB = 3;

export async function run({ backend }) {
  const registry = await openRegistry(backend, { config: { limits: { bufferPool: 0 } } });
  const heldMiB = {};
  for (const maxBytes of [16, MIB]) {
    const flow = { seed: 1, maxBytes };
    const peer = await startListeningPeer(backend, "write", { listen: { flow } });
    for (const wire of wiresOf(backend)) {
      const config = { ...wire, limits: { receiveQueue: QUEUE_MIB * MIB } };
      const comm = await registry.connect(peer.address, { config });
      checkMessage(await comm.read(), flow, 0);
      // The writer has stalled when neither process has anything to do.
      const busy = async () => cpuMilliseconds() + (await peer.call("usage")).cpu;
      const stalls = async () => {
        for (let last = -Infinity, current; (current = await busy()) - last > 15; last = current) {
          await sleep(300);
        }
      };
      await eventually("stalling the writer", stalls());
      const full = await memory();
      for (let index = 1; index < 20; index++) checkMessage(await comm.read(), flow, index);
      comm.abort();
      await sleep(50);
      const held = full.live - (await memory()).live;
      const title = `messages up to ${3 * maxBytes} bytes ${JSON.stringify(wire)}`;
      assert.ok(held < QUEUE_MIB + (3 * maxBytes) / MIB + WIRE_MIB, `${title}: ${held} MiB held`);
      assert.ok(full.resident < 256, `${title}: ${full.resident} MiB resident`);
      const size = maxBytes === MIB ? "large" : "small";
      heldMiB[size] = Math.max(heldMiB[size] ?? 0, Number(held.toFixed(1)));
    }
    await peer.kill();
  }
  return { queueMiB: QUEUE_MIB, heldMiB };
}
