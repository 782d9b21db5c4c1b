// Kills, foreign bytes and lying lengths, against a listener of the Python peer.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { anyAddress, openRegistry } from "../harness/backends.mjs";
import { eventually, settles, sleep } from "../harness/clock.mjs";
import { startPeer } from "../harness/peer.mjs";
import { pythonCommand } from "../harness/python.mjs";
import { checkEcho, MIB } from "../harness/traffic.mjs";
import { KNOWN, socketTo, words } from "./strangers.mjs";

const pathOf = (name) => fileURLToPath(new URL(`../../../${name}`, import.meta.url));
const readJson = (name) => JSON.parse(readFileSync(pathOf(name), "utf8"));
const GREETING = Buffer.from(readJson("test/vectors/wire.json").greeting, "hex");
const record = (kind, value) => Buffer.from(Uint32Array.of(kind, value).buffer);

/** A greeting, and then claims that nothing bears out. */
function liesOn(backend) {
  const sizes = [2 ** 20, 2 ** 30, 2 ** 50];
  const [head, ...lies] =
    backend === "shm"
      ? [
          record(1, GREETING.length),
          ...[1, 2, 3, 4, 6, 8, 9].map((kind) => record(kind, 2 ** 30)),
          ...sizes.map((size) => Buffer.concat([record(2, 1), words(0, 0, size)])),
        ]
      : [
          words(0, 1, GREETING.length),
          ...sizes.flatMap((size) => [words(0, size), words(0, 1, size)]),
        ];
  return lies.map((lie) => Buffer.concat([head, GREETING, lie]));
}

export async function run({ backend, random, scaled }) {
  const [command, ...rest] = pythonCommand(pathOf("test/python/programs/echo.py"));
  const python = spawn(command, [...rest, "listen", anyAddress(backend)]);
  let log = "";
  python.stderr.on("data", (text) => (log += text));
  const [address] = await once(createInterface(python.stdout), "line");
  const descriptors = () => readdirSync(`/proc/${python.pid}/fd`).length;
  const residentMiB = () =>
    /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${python.pid}/status`, "utf8"))[1] / 1024;

  const resident = await (await openRegistry(backend)).connect(address);
  const stillServes = (after) =>
    eventually(`serving after ${after}`, checkEcho(resident, { seed: 1, maxBytes: MIB / 4 }));
  await stillServes("the start");
  const before = { descriptors: descriptors(), residentMiB: residentMiB() };

  const noise = () => random.bytes(Math.floor(random.spread(1, 5000)));
  const lies = liesOn(backend);
  const openings = [...Object.values(KNOWN), ...lies];
  for (let count = scaled(150, 5); count > 0; count--)
    openings.push(noise(), Buffer.concat([random.pick(lies), noise()]));
  for (const bytes of openings) {
    const socket = socketTo(address).end(bytes);
    const name = bytes.toString("hex", 0, 200);
    await eventually(`dropping ${name}`, new Promise((resolve) => socket.once("close", resolve)));
    await stillServes(name);
  }

  const kills = scaled(100, 4);
  for (let count = 0; count < kills; count++) {
    const victim = await startPeer(backend);
    const phase = random.pick(["handshake", "transfer", "transfer"]);
    const flow = { seed: count, maxBytes: random.pick([256, 65_536, 2 * MIB]) };
    await victim.call("doom", { phase, turns: random.below(phase === "transfer" ? 40 : 3) });
    victim.call("dial", { address, conduct: "duplex", flow }).catch(() => {});
    await Promise.race([victim.closed, sleep(2000)]);
    await victim.kill();
    await stillServes(`a kill in the ${phase}`);
  }

  await settles(() => assert.equal(descriptors(), before.descriptors));
  const residentGrowthMiB = Math.round(residentMiB() - before.residentMiB);
  assert.ok(residentGrowthMiB < 128, `Python grew by ${residentGrowthMiB} MiB`);
  assert.doesNotMatch(log, /Traceback|never retrieved/);
  await resident.close();
  python.kill();
  return { openings: openings.length, kills, residentGrowthMiB };
}
