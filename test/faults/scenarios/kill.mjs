// SIGKILL at random points of a comm's life, while other comms of the survivor carry on.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { loadavg } from "node:os";
import { createInterface } from "node:readline";
import { Worker } from "node:worker_threads";
import { CommError } from "@commyard/core";
import { anyAddress, BACKENDS, openRegistry, wiresOf } from "../harness/backends.mjs";
import { eventually, now, rejectionOf, within } from "../harness/clock.mjs";
import { startListeningPeer, startPeer } from "../harness/peer.mjs";
import { bundlePeer } from "../harness/quick-start.mjs";
import { seeded } from "../harness/random.mjs";
import { checkHandlesBackTo, handles, memory } from "../harness/resources.mjs";
import { checkEcho, MIB, readFlow, writeFlow } from "../harness/traffic.mjs";

const BOUND_MS = 2000;
/** Victims alive at a time, so that one starts while another dies, and deaths overlap. */
const LANES = 3;

/** On a thread of its own, so that the kill can come in the middle of any call of either process. */
const KILLER = `
  const { parentPort } = require("node:worker_threads");
  parentPort.on("message", ({ pid, delayMs }) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delayMs);
    const time = Number(process.hrtime.bigint()) / 1e6;
    process.kill(pid, "SIGKILL");
    parentPort.postMessage(time);
  });`;

export async function run({ backend, random, scaled }) {
  const registry = await openRegistry(backend);
  const main = await bundlePeer();
  const bystander = await startListeningPeer(backend, "echo", { main });
  const checkOthers = ({ others }, index) =>
    Promise.all(others.map((comm) => checkEcho(comm, { seed: 1, maxBytes: MIB / 4 }, index)));

  async function openLane() {
    const killer = new Worker(KILLER, { eval: true });
    await once(killer, "online");
    const lane = {
      killer,
      others: await Promise.all(
        wiresOf(backend).map((config) => registry.connect(bystander.address, { config })),
      ),
      listener: await registry.listen(anyAddress(backend), (comm) => lane.onAccepted(comm), {
        onError() {},
      }),
    };
    await checkOthers(lane, 0);
    return lane;
  }
  // A dial would go on trying until its deadline; a failed attempt is what must come in time.
  const dials = new Map();
  subscribe("commyard:connect:retry", ({ address }) => dials.get(address).abort());

  const phases = ["connect", "handshake", "transfer", "transfer"];
  if (BACKENDS[backend].ucx) phases.push("upgrade", "upgrade");
  const diedIn = {};
  let slowestMs = 0;

  /** Resolves when every operation that the survivor has pending on the comm has rejected. */
  async function useUntilLost(comm, flow) {
    const failures = await Promise.all(
      [readFlow(comm, flow), writeFlow(comm, flow)].map(rejectionOf),
    );
    for (const error of failures) {
      if (error.code !== "ERR_COMM_CLOSED" || error.cause === undefined) throw error;
    }
    assert.ok(comm.closed);
  }

  async function killOne(lane, victim, random) {
    const { killer, listener } = lane;
    const plan = {
      phase: random.pick(phases),
      victimListens: random.below(2) === 0,
      config: random.pick([{}, ...wiresOf(backend)]),
      flow: {
        seed: random.below(1e6),
        maxBytes: random.pick([256, 65_536, 2 * MIB]),
        largeFrom: 300,
      },
    };
    const { phase, victimListens, config, flow } = plan;
    // Half die by their own hand, which is sure to hit a short phase.
    const bySelf = random.below(2) === 0 && !(victimListens && phase === "connect");
    const turns = bySelf ? random.below(phase === "transfer" ? 12 : 3) : undefined;
    const delayMs = random.spread(0.02, phase === "transfer" ? 40 : 10);
    Object.assign(plan, bySelf ? { turns } : { delayMs });

    let reached = "connect";
    let killedAt;
    const aim = () => {
      killer.postMessage({ pid: victim.child.pid, delayMs });
      killedAt = once(killer, "message").then(([time]) => time);
    };
    createInterface(victim.child.stdout).on("line", (line) => {
      if (line.startsWith("died ")) killedAt = Number(line.slice(5));
      else if ((reached = line) === phase && !bySelf && killedAt === undefined) aim();
    });
    await victim.call("doom", { phase, turns });

    const pending = [];
    const track = (work) => pending.push(work.then(now));
    const orders = { conduct: "duplex", flow, config };
    if (victimListens) {
      const address = await victim.call("listen", orders);
      const dialling = new AbortController();
      dials.set(address, dialling);
      if (phase === "connect") aim();
      track(
        registry
          .connect(address, { signal: dialling.signal })
          .finally(() => dials.delete(address))
          .then(
            (comm) => useUntilLost(comm, flow),
            (error) => assert.ok(error instanceof CommError, error),
          ),
      );
    } else {
      lane.onAccepted = (comm) => track(useUntilLost(comm, flow));
      victim.call("dial", { address: listener.contactAddress, ...orders }).catch(() => {});
    }

    try {
      const [, signal] = await eventually("the kill", victim.exited);
      assert.equal(signal, "SIGKILL");
      await victim.closed;
      const times = await within(BOUND_MS, "rejecting what was pending", Promise.all(pending));
      const from = await Promise.resolve(killedAt);
      slowestMs = Math.max(slowestMs, ...times.map((time) => time - from));
      diedIn[reached] = (diedIn[reached] ?? 0) + 1;
    } catch (error) {
      console.error(`after "${reached}" in ${JSON.stringify(plan)}`);
      // A victim that outlives its kill may be spinning, asleep, or dead and not yet reaped.
      console.error(
        spawnSync("ps", ["-Lo", "stat,time,wchan:24,comm", victim.child.pid]).output.join(""),
      );
      throw error;
    }
  }

  const kills = scaled(2000, 6);
  const lanes = await Promise.all(Array.from({ length: LANES }, openLane));
  await bystander.call("saveCodeCache");
  const before = { handles: handles(), memory: await memory() };
  let count = 0;
  async function killInTurn(lane) {
    while (count++ < kills) {
      const [index, choices] = [count, seeded(random.below(2 ** 30))];
      await killOne(lane, await startPeer(backend, { main }), choices);
      await eventually("the other comms", checkOthers(lane, index));
    }
  }
  await Promise.all(lanes.map(killInTurn));
  await checkHandlesBackTo(before.handles);
  const liveGrowthMiB = Math.round((await memory()).live - before.memory.live);
  assert.ok(liveGrowthMiB < 24, `${liveGrowthMiB} MiB stayed in use`);
  return { kills, diedIn, slowestMs: Math.round(slowestMs), liveGrowthMiB, load: loadavg()[0] };
}
