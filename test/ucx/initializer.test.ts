import { expect, test } from "vitest";
import { ucx } from "../support/deps.ts";
import { runProgram } from "./programs.ts";

const selfTest = (scheme, options = "{}") => `
  await (async () => {
    const listener = await listen("${scheme}://127.0.0.1:0", echo);
    const comm = await connect(listener.contactAddress, ${options}).finally(() => listener.close());
    await comm.write(new Uint8Array(1 << 20));
    assert.equal((await comm.read()).length, 1 << 20);
    await comm.close();
    return comm.info;
  })()
`;

test("both generations live in one process on one libucp", async () => {
  const result = await runProgram(`
    import { readFileSync } from "node:fs";
    const infos = [${selfTest("ucxx")}, ${selfTest("ucx-old")}];
    const mapped = new Set(readFileSync("/proc/self/maps", "utf8").match(/\\S+libucp\\.so\\S*/g));
    const other = createRegistry({ config: { ucx: { library: process.execPath } } });
    report({ infos, mapped: [...mapped], second: await failureOf(other.initialize({ protocol: "ucx" })) });
  `);
  expect(result.infos.map(({ details }) => details.dialect)).toEqual(["ucxx", "ucx-py"]);
  expect(result.mapped).toHaveLength(1);
  expect(result.second.code).toBe("ERR_BACKEND_UNAVAILABLE");
  expect(result.second.message).toContain(`already loaded`);
});

test("ucx.library may name a prefix", async () => {
  const info = await runProgram(`report(${selfTest("ucx")});`, {
    COMMYARD_UCX__LIBRARY: ucx().library.replace(/\/[^/]+$/, ""),
  });
  expect(info.details.ucx).toContain(ucx().version);
});

test("a transport that is asked for but absent warns, and messages still pass", async () => {
  const { transports, warnings } = await runProgram(`report(${selfTest("ucx")});`, {
    DASK_DISTRIBUTED__COMM__UCX__INFINIBAND: "True",
  });
  expect(transports).toEqual(["tcp"]);
  expect(warnings).toEqual([
    {
      code: "COMMYARD_UCX_TRANSPORT_ABSENT",
      message: expect.stringMatching(
        /ucx\.infiniband is on .*DASK_DISTRIBUTED__COMM__UCX__INFINIBAND/,
      ),
    },
  ]);
});

test("require makes that an error before anything is bound", async () => {
  const failure = await runProgram(`report(await failureOf(listen("ucx://127.0.0.1:0", echo)));`, {
    COMMYARD_UCX__INFINIBAND: "true",
    COMMYARD_REQUIRE: "infiniband",
  });
  expect(failure.code).toBe("ERR_TRANSPORT_REQUIRED");
});

test("require refuses a comm that would lose shared memory", async () => {
  const options = (sharedMemory) =>
    JSON.stringify({ config: { require: ["shared-memory"], ucx: { sharedMemory } } });
  const { kept, lost } = await runProgram(`
    const kept = ${selfTest("ucx", options(true))};
    report({ kept, lost: await failureOf((async () => ${selfTest("ucx", options(false))})()) });
  `);
  expect(kept.transports).toContain("sysv");
  expect(lost).toEqual({
    code: "ERR_TRANSPORT_REQUIRED",
    message: expect.stringContaining("would run on tcp"),
  });
});

test("ucx.environment reaches UCX, stays out of children, and a misspelt name warns", async () => {
  const { info, leaked, warnings } = await runProgram(`
    const environment = { tls: "tcp,posix", "no-such-thing": "1" };
    await initialize({ protocol: "ucx", config: { ucx: { environment } } });
    report({ info: ${selfTest("ucx")}, leaked: process.env.UCX_TLS ?? null });
  `);
  expect(info.transports).toEqual(["posix"]);
  expect(leaked).toBeNull();
  expect(warnings).toEqual([
    { code: "COMMYARD_UCX_NOTICE", message: expect.stringContaining("UCX_NO_SUCH_THING") },
  ]);
});

test("a setting for shared-memory queues is not called unused", async () => {
  const info = await runProgram(`report(${selfTest("ucx")});`, { UCX_SYSV_FIFO_SIZE: "16" });
  expect(info).toMatchObject({ transports: ["sysv"], warnings: [] });
});

test("the interface setting limits the devices that UCX uses for data", async () => {
  const { devices } = await runProgram(`
    import { BackendRegistry } from "@commyard/core/internal";
    delete process.env.UCX_NET_DEVICES;
    const registry = new BackendRegistry({ config: { interface: "127.0.0.0/8" } });
    const ucxx = registry.catalog.declarations.find(({ name }) => name === "ucxx");
    report((await registry.start(ucxx)).describe());
  `);
  expect(devices.filter((device) => device.startsWith("tcp/"))).toEqual(["tcp/lo"]);
});

test("settings that leave UCX nothing to use are an error with UCX's reason", async () => {
  const failure = await runProgram(`report(await failureOf(initialize({ protocol: "ucx" })));`, {
    UCX_TLS: "no_such_transport",
  });
  expect(failure.code).toBe("ERR_BACKEND_UNAVAILABLE");
  expect(failure.message).toContain("no_such_transport");
});

test("WebAssembly's traps still work after UCX has loaded", async () => {
  // One page of memory, and a function that reads at its argument.
  const module =
    "0061736d0100000001060160017f017f030201000503010001070501016600000a0901070020002802000b";
  const { name } = await runProgram(`
    await initialize({ protocol: "ucx" });
    const { instance } = await WebAssembly.instantiate(Buffer.from("${module}", "hex"));
    try { instance.exports.f(1 << 20); } catch ({ name }) { report({ name }); }
  `);
  expect(name).toBe("RuntimeError");
});
