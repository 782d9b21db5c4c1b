import { connect, listen } from "@commyard/core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { echo } from "../registry/support.ts";
import { startPython } from "../support/python.ts";
import { fullApplication, command, startNode } from "../support/node-process.ts";

const application = fullApplication();
const server = startNode(application);
let address;
beforeAll(async () => {
  address = await server.run(
    `return (await core.listen("auto://127.0.0.1:0", echo)).contactAddress`,
  );
});
afterAll(server.stop);
const as = (scheme, at) => at.replace(/^\w+/, scheme);

async function infoAfterEcho(at, options?) {
  await using comm = await connect(at, options);
  await comm.write({ x: Float32Array.of(1) });
  expect(await comm.read()).toEqual({ x: Float32Array.of(1) });
  return comm.info;
}

test("two processes on one host end on shm, and hand a buffer over with no copy", async () => {
  await using comm = await connect(address);
  const data = new Uint8Array(comm.allocate(2 ** 23)).fill(7);
  await comm.write(data, { transfer: true });
  expect([comm.info.backend, comm.info.transports, comm.stats.copiedBytes]).toEqual([
    "shm",
    ["shm"],
    0,
  ]);
  expect((await comm.read()).at(-1)).toBe(7);
});

test("a call may set a candidate's own keys", async () => {
  const config = { plugins: { shm: { arenaSize: "16MiB" } } };
  await using comm = await connect(address, { config });
  await comm.write(comm.allocate(2 ** 25), { transfer: true });
  expect((await comm.read()).byteLength).toBe(2 ** 25);
  expect([comm.info.backend, comm.stats.copiedBytes > 0]).toEqual(["shm", true]);
});

test("tcp:// and an address without a scheme stay on tcp at the same port", async () => {
  for (const at of [as("tcp", address), address.replace("auto://", "")]) {
    const { backend, details } = await infoAfterEcho(at);
    expect([backend, details["auto.tcp"]]).toEqual(["tcp", undefined]);
  }
});

test("auto:// reaches a tcp:// listener, and says why it stays there", async () => {
  await using listener = await listen("tcp://127.0.0.1:0", echo);
  const { backend, details } = await infoAfterEcho(as("auto", listener.contactAddress));
  expect([backend, details["auto.shm"]]).toEqual([
    "tcp",
    "passed over: the peer does not use auto://",
  ]);
});

test("Dask dials the port as tcp://", async () => {
  const python = startPython();
  onTestFinished(python.stop);
  const reply = await python.run(
    `from distributed.comm import connect
comm = await connect(at)
await comm.write({"op": "ping"})
await comm.read()`,
    { at: as("tcp", address) },
  );
  expect(reply).toEqual({ op: "ping" });
});

test("commyard ping names the winner, and why each other one lost", async () => {
  const ping = [command, "ping", address, "--set", "auto.exclude=shm"];
  const output = await application.output(process.execPath, ping, { UCX_TLS: "tcp,self" });
  expect(output).toMatch(/^backend +tcp$/m);
  expect(output).toMatch(/^auto.shm +passed over: auto.exclude names it$/m);
  expect(output).toMatch(/^auto.ucx +passed over: at the \w+, it has none of infiniband/m);
});
