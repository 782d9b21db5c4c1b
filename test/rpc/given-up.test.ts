// What a rejection says of its call, and what close() says of notifications.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { rpc, serve, spawnServer } from "@commyard/rpc";
import { describe, expect, onTestFinished, test } from "vitest";
import { scratchDirectory } from "../support/application.ts";
import { failureOf, gate, LOOPBACK, rawServer, start, until } from "./support.ts";

const LOGGING_CHILD = join(import.meta.dirname, "children/logging.mjs");

async function loggingChild(options = {}) {
  const log = join(scratchDirectory(), "log");
  writeFileSync(log, "");
  const child = await spawnServer(process.execPath, [LOGGING_CHILD, log], options);
  onTestFinished(() => child.close().catch(() => {}));
  return { child, started: () => readFileSync(log, "utf8").split("\n").filter(Boolean) };
}

describe.each(["tcp", "shm"])("on %s", (scheme) => {
  test.each(["timeoutMs", "signal"])(
    "calls given up by %s while the server is paused never start",
    async (how) => {
      const { child, started } = await loggingChild();
      const peer = scheme === "shm" ? child : rpc(await child.call("listen"));
      onTestFinished(() => peer.close());
      await peer.call("identity");
      process.kill(child.pid, "SIGSTOP");
      onTestFinished(() => void process.kill(child.pid, "SIGCONT"));
      const options = how === "signal" ? { signal: AbortSignal.timeout(300) } : { timeoutMs: 300 };
      const calls = [10, 1e6, ...Array(14).fill(6e6)].map((size, n) =>
        failureOf(peer.call("note", { n, data: new Uint8Array(size) }, options)),
      );
      const failures = await Promise.all(calls);
      process.kill(child.pid, "SIGCONT");
      await peer.call("note", { n: "last" });
      expect(started()).toEqual(["last"]);
      expect([failures[0].mayHaveRun, failures.at(-1).mayHaveRun]).toEqual([true, false]);
    },
  );
});

test("calls behind one that crashes the child did not run, and say why", async () => {
  const { child, started } = await loggingChild();
  const calls = Array.from({ length: 24 }, (_, n) => child.call(n === 3 ? "crash" : "note", { n }));
  const failures = await Promise.all(calls.slice(3).map(failureOf));
  expect(started()).toEqual(["0", "1", "2"]);
  expect(failures.map(({ mayHaveRun }) => mayHaveRun)).toEqual([true, ...Array(20).fill(false)]);
  expect(failures.at(-1)).toMatchObject({ code: "ERR_COMM_CLOSED", cause: { signal: "SIGKILL" } });
});

test("calls that were waiting in their handlers when the child died may have run", async () => {
  const { child, started } = await loggingChild();
  const calls = [0, 1, 2].map((n) => failureOf(child.call("note", { n, ms: 60_000 })));
  await until(() => started().length === 3);
  process.kill(child.pid, "SIGKILL");
  expect((await Promise.all(calls)).map(({ mayHaveRun }) => mayHaveRun)).toEqual([
    true,
    true,
    true,
  ]);
});

test("a timeout where nothing listens did not run, and has the dial's error", async () => {
  const { server, peer } = await start({});
  await server.close();
  const { code, mayHaveRun, cause } = await failureOf(peer.call("any", {}, { timeoutMs: 500 }));
  expect([code, mayHaveRun, cause.code]).toEqual(["ERR_CALL_TIMEOUT", false, "ECONNREFUSED"]);
});

test("a server's refusals say whether the handler was entered", async () => {
  const deny = (call, next) => (call.op === "denied" ? Promise.reject(new Error("no")) : next());
  const handlers = {
    denied() {},
    fail: () => Promise.reject(new Error("no")),
    never: () => new Promise(() => {}),
  };
  const { peer, server } = await start(handlers, {}, { middleware: [deny], maxConcurrent: 1 });
  const mayHaveRun = async (op) => (await failureOf(peer.call(op))).mayHaveRun;
  expect(await Promise.all(["unknown", "denied", "fail"].map(mayHaveRun))).toEqual([
    false,
    false,
    true,
  ]);
  const cutOff = [mayHaveRun("never"), mayHaveRun("never")];
  await failureOf(peer.call("never", {}, { timeoutMs: 200 }));
  await server.close();
  expect(await Promise.all(cutOff)).toEqual([true, false]);
});

test("with middleware that retries, one attempt that may have run is enough", async () => {
  const retry = (call, next) => next().catch(() => ((call.args = { bad() {} }), next()));
  const { peer } = await start(
    { fail: () => Promise.reject(new Error("no")) },
    { middleware: [retry] },
  );
  expect(await failureOf(peer.call("fail"))).toMatchObject({
    code: "ERR_UNSENDABLE",
    mayHaveRun: true,
  });
});

test("a stream that the program has dropped ends", async () => {
  setFlagsFromString("--expose-gc");
  const collectGarbage = runInNewContext("gc");
  const { open, opened } = gate();
  const ended: string[] = [];
  const { peer } = await start({
    async *items({ name }) {
      try {
        if (name === "awaited") await opened;
        for (;;) yield name;
      } finally {
        ended.push(name);
      }
    },
  });
  const awaited = peer.stream("items", { name: "awaited" }).next();
  await peer.stream("items", { name: "dropped" }).next();
  await until(() => (collectGarbage(), ended.includes("dropped")));
  open();
  expect((await awaited).value).toBe("awaited");
});

describe("close()", () => {
  test.each([{}, { drainMs: 60_000 }])(
    "with %o waits for a child's notifications",
    async (options) => {
      const { child, started } = await loggingChild();
      for (let n = 0; n < 100; n++) void child.notify("note", { n, ms: 1 });
      await child.close(options);
      expect(started()).toHaveLength(100);
    },
  );

  test("delivers notifications that wait for the dial", async () => {
    const got = [];
    const { peer } = await start({ note: ({ n }) => got.push(n) });
    for (const n of [1, 2]) void peer.notify("note", { n });
    await peer.close();
    await until(() => got.length === 2);
  });

  test("rejects if notifications outlast drainMs, and still ends the child", async () => {
    const { child } = await loggingChild();
    await child.notify("note", { n: 0, ms: 60_000 });
    expect((await failureOf(child.close({ drainMs: 50 }))).code).toBe("ERR_CLOSE_TIMEOUT");
    expect(() => process.kill(child.pid, 0)).toThrow("ESRCH");
  });

  test.each(["before", "during"])("rejects if the server dies %s it", async (when) => {
    const { peer, accepted } = await rawServer();
    await peer.notify("note");
    const comm = await accepted();
    const closing = when === "during" && failureOf(peer.close({ drainMs: 60_000 }));
    comm.abort();
    await setTimeout(50);
    expect((await (closing || failureOf(peer.close()))).message).toContain("may not have run");
  });

  test("of a server rejects if it drops notifications, and so does their caller's", async () => {
    const server = await serve(LOOPBACK, { never: () => new Promise(() => {}) });
    const peer = rpc(server.contactAddress);
    await Promise.all([peer.notify("never"), peer.notify("never"), peer.call("identity")]);
    expect((await failureOf(server.close())).message).toContain("1 of the notifications");
    expect((await failureOf(peer.close())).message).toContain("2 of the notifications");
  });
});
