// Bytes of other protocols, and clients that never speak, at a listener; and dials to the wrong kind.
import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { CommError } from "@commyard/core";
import { anyAddress, BACKENDS, openRegistry } from "../harness/backends.mjs";
import { eventually, rejectionOf, sleep } from "../harness/clock.mjs";
import { conducts } from "../harness/conducts.mjs";
import { checkHandlesBackTo, handles, memory } from "../harness/resources.mjs";
import { checkEcho } from "../harness/traffic.mjs";

const HANDSHAKE_MS = 300;
const FLOW = { seed: 1, maxBytes: 4096 };
export const words = (...values) => Buffer.from(BigUint64Array.from(values, BigInt).buffer);

export const KNOWN = {
  HTTP: Buffer.from("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"),
  "long HTTP": Buffer.from(`GET / HTTP/1.1\r\nCookie: ${"a".repeat(20_000)}\r\n\r\n`),
  SSH: Buffer.from("SSH-2.0-OpenSSH_9.2\r\n"),
  newline: Buffer.from("\r\n"),
  zeros: Buffer.alloc(4096),
  "a few zeros": Buffer.alloc(16),
  "a huge count": words(64, 2 ** 40),
  "a huge length": words(2 ** 40, 1, 2 ** 40),
};

export function socketTo(address) {
  const location = address.slice(address.indexOf("://") + 3);
  const port = /:(\d+)$/.exec(location)?.[1];
  const socket = net.connect(port ? { host: "127.0.0.1", port: Number(port) } : { path: location });
  return socket.on("error", () => {}).resume();
}

export async function run({ backend, random, scaled }) {
  const registry = await openRegistry(backend);
  const listener = await registry.listen(anyAddress(backend), conducts.echo, { onError() {} });
  const address = listener.contactAddress;
  const resident = await registry.connect(address);
  const stillServes = async () => {
    await checkEcho(resident, FLOW);
    const comm = await registry.connect(address);
    await checkEcho(comm, FLOW);
    await comm.close();
  };
  const otherBackends = Object.keys(BACKENDS).filter(
    (other) =>
      BACKENDS[backend].ip && BACKENDS[other].ip && !BACKENDS[other].ucx && other !== backend,
  );
  const registries = await Promise.all(otherBackends.map((other) => openRegistry(other)));
  await stillServes();
  const before = { handles: handles(), memory: await memory() };

  const openings = Object.entries(KNOWN);
  for (let count = scaled(300, 10); count > 0; count--) {
    openings.push([`noise ${count}`, random.bytes(Math.floor(random.spread(1, 5000)))]);
  }
  for (const [name, bytes] of openings) {
    console.error(`sending ${name}`);
    const socket = socketTo(address);
    socket.end(bytes);
    await eventually(`dropping ${name}`, new Promise((resolve) => socket.once("close", resolve)));
    await eventually(`serving after ${name}`, checkEcho(resident, FLOW));
  }

  const brief = { timeoutMs: HANDSHAKE_MS, handshakeTimeoutMs: HANDSHAKE_MS };
  const refused = async (from, name, target) => {
    const wrong = target.replace(/^[^:]+/, BACKENDS[name].scheme);
    console.error(`dialling ${target} as ${wrong}`);
    const error = await eventually(wrong, rejectionOf(from.connect(wrong, brief)));
    assert.ok(error instanceof CommError, error);
  };
  for (const [index, other] of otherBackends.entries()) {
    await refused(registries[index], other, address);
    const foreign = await registries[index].listen(anyAddress(other), conducts.echo, {
      onError() {},
    });
    await refused(registry, backend, foreign.contactAddress);
    await foreign.close();
  }
  if (BACKENDS[backend].ip) {
    for (const [name, bytes] of Object.entries(KNOWN)) {
      console.error(`answering with ${name}`);
      const server = net.createServer((socket) =>
        socket
          .on("error", () => {})
          .resume()
          .end(bytes),
      );
      await once(server.listen(0, "127.0.0.1"), "listening");
      await refused(registry, backend, `tcp://127.0.0.1:${server.address().port}`);
      server.close();
    }
  }

  const impatient = await registry.listen(anyAddress(backend), conducts.echo, {
    handshakeTimeoutMs: HANDSHAKE_MS,
    onError() {},
  });
  const silent = Array.from({ length: scaled(500, 20) }, () => socketTo(impatient.contactAddress));
  const dropped = silent.map((socket) => new Promise((resolve) => socket.once("close", resolve)));
  await sleep(HANDSHAKE_MS / 2);
  await eventually("serving beside silent clients", stillServes());
  await eventually("dropping silent clients", Promise.all(dropped));
  await impatient.close();

  await eventually("serving at the end", stillServes());
  await checkHandlesBackTo(before.handles);
  const residentGrowthMiB = Math.round((await memory()).resident - before.memory.resident);
  assert.ok(residentGrowthMiB < 64, `memory grew by ${residentGrowthMiB} MiB`);
  return { openings: openings.length, silentClients: silent.length, residentGrowthMiB };
}
