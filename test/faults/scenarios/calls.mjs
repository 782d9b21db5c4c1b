// Calls and streams while their server is killed again and again, and then a great many calls.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { rpc } from "@commyard/rpc";
import { anyAddress, openRegistry } from "../harness/backends.mjs";
import { eventually, rejectionOf, settles, sleep } from "../harness/clock.mjs";
import { checkFlat } from "../harness/flatness.mjs";
import { startPeer } from "../harness/peer.mjs";

const SERVER = {
  main: fileURLToPath(new URL("../harness/call-server-main.mjs", import.meta.url)),
  flags: ["--expose-gc"],
};
const STARTS = "starts.txt";
const AT_ONCE = 16;
/** What a call may fail with when its server dies, or is not there yet. */
const LOSSES = ["ERR_COMM_CLOSED", "ERR_CONNECT_TIMEOUT"];

export async function run({ backend, random, scaled }) {
  const registry = await openRegistry(backend);
  let server = await startPeer(backend, SERVER);
  const address = await server.call("serve", { address: anyAddress(backend), log: STARTS });
  const peer = rpc(address, { registry });
  const counts = { kills: scaled(30, 2), answered: 0, lost: 0 };
  let lastTag = 0;

  async function exchange() {
    const tag = ++lastTag;
    const data = new Uint8Array(random.below(4) === 0 ? 100_000 : 10).fill(tag);
    if (random.below(3) > 0) {
      return assert.deepEqual(await peer.call("echo", { tag, data }), { tag, data });
    }
    const count = random.below(20);
    const items = (async function* () {
      for (let n = 0; n < count; n++) yield { n, data };
    })();
    let n = 0;
    for await (const item of peer.stream("relay", { tag, items })) {
      assert.deepEqual(item, { n: n++, data });
      if (random.below(30) === 0) return;
    }
    assert.equal(n, count, "a stream ended early with no error");
  }

  let killing = true;
  async function lane() {
    while (killing) {
      try {
        await eventually("a call", exchange());
        counts.answered++;
      } catch (error) {
        if (!LOSSES.includes(error.code)) throw error;
        counts.lost++;
      }
    }
  }
  async function killer() {
    for (let kill = 0; kill <= counts.kills; kill++) {
      const before = counts.answered;
      await settles(
        () => assert.ok(counts.answered > before + AT_ONCE, "calls do not resume"),
        600,
      );
      if (kill === counts.kills) break;
      await sleep(random.below(50));
      const successor = await startPeer(backend, SERVER);
      await server.kill();
      server = successor;
      // A killed listener's port may take a moment to come free.
      await settles(() => server.call("serve", { address, log: STARTS }));
    }
    killing = false;
  }
  writeFileSync(STARTS, "");
  await Promise.all([killer(), ...Array.from({ length: AT_ONCE }, lane)]);
  const starts = readFileSync(STARTS, "utf8").trim().split("\n");
  assert.equal(new Set(starts).size, starts.length, "a call was started twice");

  const each = scaled(100_000 / 5 / AT_ONCE, 10);
  async function quickCalls() {
    for (let n = 0; n < each; n++) {
      const controller = new AbortController();
      const options = { signal: controller.signal, timeoutMs: 60_000 };
      const call = peer.call(n % 10 === 0 ? "wait" : "identity", {}, options);
      if (n % 10 === 0) controller.abort();
      await (n % 10 === 0 ? rejectionOf(call) : call);
    }
  }
  const work = () => Promise.all(Array.from({ length: AT_ONCE }, quickCalls));
  await work();
  const serverBefore = await server.call("liveMiB");
  const growth = await checkFlat(work, server);
  const serverMiB = (await server.call("liveMiB")) - serverBefore;
  assert.ok(serverMiB < 4, `the server grew by ${serverMiB} MiB`);
  return { ...counts, growth, serverMiB: Number(serverMiB.toFixed(1)) };
}
