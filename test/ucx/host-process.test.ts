import { execFileSync } from "node:child_process";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { Application } from "../support/application.ts";
import { everyUcx, ucx } from "../support/deps.ts";
import { runProgram } from "./programs.ts";

const ROUND_TRIPS = `
  const listener = await listen(address, echo);
  const comm = await connect(listener.contactAddress);
  for (let index = 0; index < 200; index++) await comm.write(new Uint8Array(index * 500));
  for (let index = 0; index < 200; index++) assert.equal((await comm.read()).length, index * 500);
`;

test.each(everyUcx())(
  "a child gets none of the descriptors of UCX $version",
  async ({ library }) => {
    const { before, after } = await runProgram(
      `
    import { execFileSync } from "node:child_process";
    const inherited = () => execFileSync("ls", ["/proc/self/fd"], { encoding: "utf8" }).split("\\n").length;
    const before = inherited(), address = "ucx://127.0.0.1:0";
    ${ROUND_TRIPS}
    report({ before, after: inherited() });
    `,
      { COMMYARD_UCX__LIBRARY: library },
    );
    expect(after).toBe(before);
  },
);

const DESCRIBE = `
  import { BackendRegistry } from "@commyard/core/internal";
  const environment = () => JSON.stringify({ ...process.env });
  const before = environment();
  const registry = new BackendRegistry({ config: { ucx: { environment: { "tcp-nodelay": "y" } } } });
  const ucxx = registry.catalog.declarations.find(({ name }) => name === "ucxx");
  const { hostChanges } = (await registry.start(ucxx)).describe();
  report({ hostChanges, environmentKept: environment() === before });
`;

test.each([
  [{}, /^socket guard: on/],
  [{ COMMYARD_UCX__SOCKET_GUARD: "false" }, /^socket guard: off/],
  [{ UCX_MEM_EVENTS: "n" }, /^memory hooks: as UCX_MEM_EVENTS/],
])("with %o, the backend describes %s and leaves the environment alone", async (env, change) => {
  expect(await runProgram(DESCRIBE, env)).toEqual({
    hostChanges: expect.arrayContaining([expect.stringMatching(change)]),
    environmentKept: true,
    warnings: [],
  });
});

test("a UCX that is newer than those tested is screened only on request", async () => {
  const scratch = new Application();
  const source = scratch.write(
    "newer.cc",
    `extern "C" void ucp_get_version(unsigned* major, unsigned* minor, unsigned* release) {
       *major = 1, *minor = 99, *release = 0;
     }`,
  );
  const real = [ucx().library, `-Wl,-rpath,${dirname(ucx().library)}`];
  execFileSync("c++", [
    "-shared",
    "-fPIC",
    source,
    "-Wl,--no-as-needed",
    ...real,
    "-o",
    `${source}.so`,
  ]);
  const env = { COMMYARD_UCX__LIBRARY: `${source}.so` };
  const unasked = await runProgram(DESCRIBE, env);
  expect(unasked.hostChanges.at(-1)).toMatch(/does not screen.*untested/);
  expect(unasked.warnings[0]).toMatchObject({ code: "COMMYARD_UCX_SOCKET_GUARD" });
  const asked = await runProgram(DESCRIBE, { ...env, COMMYARD_UCX__SOCKET_GUARD: "true" });
  expect(asked.hostChanges.at(-1)).toMatch(/^socket guard: on/);
});

test("the socket guard stays in force when a second copy of the addon loads", async () => {
  const scratch = new Application();
  const copy = JSON.stringify(`${scratch.directory}/commyard_ucx.node`);
  const { message } = await runProgram(`
    import { copyFileSync, readFileSync } from "node:fs";
    await initialize({ protocol: "ucx" });
    copyFileSync(/\\S+commyard_ucx\\.node/.exec(readFileSync("/proc/self/maps", "utf8"))[0], ${copy});
    const twin = { exports: {} };
    process.dlopen(twin, ${copy});
    twin.exports.load(${JSON.stringify(ucx().library)}, null);
    const { contactAddress } = await listen("tcp://127.0.0.1:0", echo, { onError() {} });
    report(await failureOf(connect(contactAddress.replace("tcp", "ucx"))));
  `);
  expect(message).toContain("does not speak UCX");
});

test("ucx works without the socket guard", async () => {
  const source = `const address = "ucx://127.0.0.1:0"; ${ROUND_TRIPS} report(comm.info.details);`;
  expect(await runProgram(source, { COMMYARD_UCX__SOCKET_GUARD: "false" })).toMatchObject({
    sharedMemory: "on",
  });
});

test("messages pass, and a lost peer is noticed, under timers that never fire", async () => {
  const { code } = await runProgram(`
    const { setImmediate } = globalThis;
    for (const name of ["setTimeout", "setInterval", "setImmediate", "queueMicrotask"]) {
      globalThis[name] = () => ({ unref() { return this; }, refresh() {} });
    }
    const { nextTick } = process;
    // Node's own streams still get the real one, as they do under Jest.
    process.nextTick = (...args) => {
      if (!new Error().stack.split("\\n")[2].includes("/packages/")) nextTick(...args);
    };
    const address = "ucx://127.0.0.1:0";
    ${ROUND_TRIPS}
    const doomed = await listen(address, (peer) => peer.read().then(() => peer.abort()));
    const other = await connect(doomed.contactAddress);
    await other.write("go");
    const failure = await failureOf(other.read());
    globalThis.setImmediate = setImmediate;
    report(failure);
  `);
  expect(code).toBe("ERR_COMM_CLOSED");
});
