import { expect, test } from "vitest";
import { everyUcx } from "../support/deps.ts";
import { runProgram, startEcho } from "./programs.ts";

const exchange = (address, floats = 1 << 18) => `
  const comm = await connect(${JSON.stringify(address)});
  const input = new Float32Array(${floats});
  for (let index = 0; index < input.length; index += 61) input[index] = index;
  await comm.write({ op: "small", sizes: new Map([["a", 1n]]) });
  assert.deepEqual(await comm.read(), { op: "small", sizes: new Map([["a", 1n]]) });
  await comm.write({ op: "large", input });
  const reply = await comm.read();
  assert.ok(reply.input instanceof Float32Array);
  assert.equal(Buffer.compare(Buffer.from(reply.input.buffer), Buffer.from(input.buffer)), 0);
  await comm.close();
  report(comm.info);
`;

test.each([
  ["tcp://127.0.0.1:0", "tcp", ["tcp"]],
  ["tcp://[::1]:0", "tcp", ["tcp"]],
  ["ucx://127.0.0.1:0", "ucxx", ["sysv"]],
])("%s moves a small object and 256 MiB", async (address, backend, transports) => {
  const info = await runProgram(exchange(await startEcho(address), 1 << 26));
  expect(info).toMatchObject({ backend, transports, peer: "commyard", warnings: [] });
});

test.each(everyUcx())("UCX $version upgrades to shared memory", async ({ version, library }) => {
  const env = { COMMYARD_UCX__LIBRARY: library };
  const info = await runProgram(exchange(await startEcho("ucx://127.0.0.1:0", env)), env);
  expect(info).toMatchObject({
    transports: ["sysv"],
    details: { ucx: expect.stringContaining(version), wire: "fast", sharedMemory: "on" },
    warnings: [],
  });
});

test.each([
  ["ucxx", "ucx-old", "ucx-legacy", "ucxx"],
  ["ucx-old", "ucxx", "ucxx", "ucx-py"],
])("a %s listener is understood by %s", async (listening, dialing, backend, dialect) => {
  const address = await startEcho(`${listening}://127.0.0.1:0`);
  const info = await runProgram(exchange(address.replace(listening, dialing)));
  expect(info).toMatchObject({ backend, details: { dialect, wire: "fast" } });
});

test.each([
  [{ COMMYARD_UCX__SHARED_MEMORY: "false" }, "fast"],
  [{ COMMYARD_UCX__MAX_PRIVATE_WORKERS: "0" }, "fast"],
  [{ COMMYARD_UCX__TCP: "true" }, "fast"],
  [{ UCX_TLS: "tcp" }, "fast"],
  [{ COMMYARD_REQUIRE: "tcp" }, "fast"],
  [{ UCX_SYSV_FIFO_SIZE: "64" }, "fast"],
  [{ COMMYARD_UCX__FAST_WIRE: "false" }, "dask"],
])("a listener with %o keeps the comm on TCP lanes, and the dialer can tell", async (env, wire) => {
  const info = await runProgram(exchange(await startEcho("ucx://127.0.0.1:0", env)));
  expect(info).toMatchObject({
    transports: ["tcp"],
    details: { wire, sharedMemory: expect.stringMatching(/^off: /) },
  });
});

test.each(everyUcx())("UCX $version names a listener of another protocol", async ({ library }) => {
  const address = (await startEcho("tcp://127.0.0.1:0")).replace("tcp", "ucx");
  const source = `report(await failureOf(connect("${address}")));`;
  expect(await runProgram(source, { COMMYARD_UCX__LIBRARY: library })).toMatchObject({
    code: "ERR_PROTOCOL",
    message: expect.stringContaining("does not speak UCX"),
  });
});

test("a receive segment below our default for sending does not stop UCX", async () => {
  const env = { UCX_TCP_RX_SEG_SIZE: "16k", COMMYARD_UCX__SHARED_MEMORY: "false" };
  const info = await runProgram(exchange(await startEcho("ucx://127.0.0.1:0", env)), env);
  expect(info).toMatchObject({ transports: ["tcp"], warnings: [] });
});

test("multi-buffer mode at one end only is an error that names the setting", async () => {
  const address = await startEcho("ucx://127.0.0.1:0", { COMMYARD_UCX__MULTI_BUFFER: "true" });
  const failure = await runProgram(`report(await failureOf(connect("${address}")));`);
  expect(failure.message).toMatch(/multi-buffer|during the handshake/);
});
