import { expect, test } from "vitest";
import { everyUcx } from "../support/deps.ts";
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

test("ucx works without the socket guard", async () => {
  const source = `const address = "ucx://127.0.0.1:0"; ${ROUND_TRIPS} report(comm.info.details);`;
  expect(await runProgram(source, { COMMYARD_UCX__SOCKET_GUARD: "false" })).toMatchObject({
    sharedMemory: "on",
  });
});

test.each(["bun", "deno"])("under %s, ucx is unavailable and says why", async (name) => {
  const { code, message } = await runProgram(`
    Object.defineProperty(process.versions, "${name}", { value: "1" });
    report(await failureOf(initialize({ protocol: "ucxx" })));
  `);
  expect(code).toBe("ERR_BACKEND_UNAVAILABLE");
  expect(message).toMatch(new RegExp(`libuv.*${name}.*tcp://`, "i"));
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
