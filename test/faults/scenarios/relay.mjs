// A proxy that drops idle connections, or stalls without closing them.
import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { anyAddress, openRegistry } from "../harness/backends.mjs";
import { eventually, rejectionOf, sleep } from "../harness/clock.mjs";
import { conducts } from "../harness/conducts.mjs";
import { checkSilence } from "../harness/silence.mjs";
import { checkEcho } from "../harness/traffic.mjs";

const IDLE_MS = 300;
const FLOW = { seed: 1, maxBytes: 100 };

/** It counts idle time in ticks, as the heartbeat does, so that a loaded machine delays both. */
async function startRelay(target, idleTicks) {
  const relay = { stalled: false };
  const server = net.createServer((near) => {
    const far = net.connect(Number(target.split(":").at(-1)), "127.0.0.1");
    let idle = 0;
    const timer = setInterval(() => ++idle > idleTicks && near.destroy(), IDLE_MS / 10);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.on("error", () => {});
      from.on("close", () => {
        clearInterval(timer);
        if (!relay.stalled) to.destroy();
      });
      from.on("data", (bytes) => {
        idle = 0;
        if (relay.stalled) from.pause();
        else to.write(bytes);
      });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(relay, { address: target.replace(/\d+$/, server.address().port) });
}

export async function run({ backend }) {
  const registry = await openRegistry(backend);
  const config = { heartbeat: { interval: 0 } };
  const listener = await registry.listen(anyAddress(backend), conducts.echo, {
    config,
    onError() {},
  });

  const { address } = await startRelay(listener.contactAddress, 10);
  const quiet = await registry.connect(address, { config });
  const beating = await registry.connect(address, { config: { heartbeat: { interval: 50 } } });
  const lost = await eventually("dropping the idle comm", rejectionOf(quiet.read()));
  assert.equal(lost.code, "ERR_COMM_CLOSED");
  await sleep(1000 - IDLE_MS);
  // The reply is the first thing that `read` shows.
  await eventually("the comm with heartbeats", checkEcho(beating, FLOW));

  const stalling = await startRelay(listener.contactAddress, Infinity);
  const cut = () => (stalling.stalled = true);
  return checkSilence({ backend, registry, address: stalling.address, cut });
}
