// The same behaviour from a Node server and a Python one, each in a process of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { batched, type Middleware, type Rpc, rpc, serve } from "@commyard/rpc";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { env, program } from "../python/support.ts";
import { peerPython } from "../support/deps.ts";
import { collect, failureOf, gate, LOOPBACK, start, until } from "./support.ts";

const range = (from: number, to: number) => Array.from({ length: to - from }, (_, n) => from + n);
const outcomes = (calls: Promise<unknown>[]) =>
  Promise.all(calls.map((call) => call.catch((error) => error.cause?.message ?? error.code)));

/** A server for the tests of one `describe`. */
function useServer(language: string, address: string, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), "commyard-batches-"));
  let gates = 0;
  let nextLine: () => Promise<string>;
  const server = {
    address,
    peer: undefined as unknown as Rpc,
    newGate() {
      const path = join(folder, String(gates++));
      return { path, open: () => writeFileSync(path, "") };
    },
    /** Makes the calls while a plain function occupies the server. */
    whileBlocked: async (make: () => Promise<unknown>[], meanwhile = () => setTimeout(5)) => {
      const { path, open } = server.newGate();
      const blocked = server.peer.call("block", { gate: path });
      await nextLine();
      const results = outcomes(make());
      await meanwhile();
      open();
      await blocked;
      return results;
    },
    calls: (op: string, numbers: number[], more = {}) =>
      numbers.map((n) => server.peer.call(op, { n, ...more })),
    /** Resolves when a handler has begun to wait for its gate. */
    atGate: () => nextLine(),
    log: () => server.peer.call("log"),
  };
  beforeAll(async () => {
    const [command, script] =
      language === "Node"
        ? [process.execPath, join(import.meta.dirname, "children/batches.mjs")]
        : [peerPython(), program("batches.py")];
    const child = spawn(command, [script, address, JSON.stringify(options)], {
      env,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    nextLine = async () => (await lines.next()).value;
    server.address = await nextLine();
    server.peer = rpc(server.address);
    return async () => {
      await server.peer.close();
      child.kill();
      await once(child, "close");
    };
  });
  afterAll(() => rmSync(folder, { recursive: true }));
  return server;
}

describe.each(["Node", "Python"])("a batched handler in %s", (language) => {
  describe.each([LOOPBACK, "shm://"])("on %s", (address) => {
    const server = useServer(language, address);
    const { calls, log, whileBlocked } = server;

    it("runs a lone call as a batch of one", async () => {
      expect(await server.peer.call("double", { n: 4 })).toBe(8);
      expect(await log()).toEqual([[4]]);
    });

    it.each(["double", "later"])("%s takes all that waits, up to its size", async (op) => {
      expect(await whileBlocked(() => calls(op, range(100, 170)))).toEqual(
        range(100, 170).map((n) => n * 2),
      );
      expect(await log()).toEqual([range(100, 132), range(132, 164), range(164, 170)]);
    });

    it("takes the calls of every comm", async () => {
      const peers = range(0, 20).map(() => rpc(server.address));
      for (const peer of peers) onTestFinished(() => peer.close());
      await Promise.all(peers.map((peer) => peer.call("log")));
      await whileBlocked(() => peers.map((peer, n) => peer.call("double", { n: 100 + n })));
      expect(await log()).toEqual([expect.arrayContaining(range(100, 120))]);
    });

    it("keeps the order of starts among other calls", async () => {
      await whileBlocked(() => [
        ...calls("double", [1, 2]),
        ...calls("note", [3]),
        ...calls("double", [4, 5]),
        ...calls("whole", [6]),
        ...calls("double", [7]),
      ]);
      expect(await log()).toEqual([[1, 2], 3, [4, 5], [6], [7]]);
    });

    it("batches notifications, in order", async () => {
      await whileBlocked(() => range(100, 140).map((n) => server.peer.notify("double", { n })));
      const seen: unknown[] = [];
      await until(async () => seen.push(...((await log()) as unknown[])) === 2);
      expect(seen).toEqual([range(100, 132), range(132, 140)]);
    });

    it("leaves out the calls that were given up", async () => {
      const { peer } = server;
      const controller = new AbortController();
      const results = await whileBlocked(
        () => [
          peer.call("double", { n: 1 }, { timeoutMs: 60_000 }),
          peer.call("double", { n: 2 }, { timeoutMs: 5 }),
          peer.call("double", { n: 3 }, { signal: controller.signal }),
          peer.call("double", { n: 4 }),
        ],
        () => setTimeout(30).then(() => controller.abort()),
      );
      expect(results).toEqual([2, "ERR_CALL_TIMEOUT", expect.stringMatching(/aborted/), 8]);
      expect(await log()).toEqual([[1, 4]]);
    });

    it("gathers behind a running async batch, which other calls pass", async () => {
      const { path, open } = server.newGate();
      const first = server.peer.call("later", { n: 1, gate: path });
      await server.atGate();
      await log();
      const controller = new AbortController();
      const rest = outcomes([
        ...calls("later", [2]),
        server.peer.call("later", { n: 3 }, { signal: controller.signal }),
        ...calls("later", [4]),
      ]);
      expect(await log()).toEqual([]);
      controller.abort();
      await log();
      open();
      expect([await first, ...(await rest)]).toEqual([2, 4, expect.stringMatching(/aborted/), 8]);
      expect(await log()).toEqual([[2, 4]]);
    });

    it("waits for more only as long as it was asked to", async () => {
      const early = calls("patient", [1, 2]);
      expect(await log()).toEqual([]);
      expect(await Promise.all([...early, ...calls("patient", [3])])).toEqual([2, 4, 6]);
      expect(await server.peer.call("brief", { n: 5 })).toBe(10);
      expect(await log()).toEqual([[1, 2, 3], [5]]);
    });

    it("fails only the call whose result is an error", async () => {
      expect(await whileBlocked(() => calls("double", [1, -1, 2]))).toEqual([2, "negative", 4]);
      expect(await log()).toEqual([[1, -1, 2]]);
    });

    it("runs a batch that throws only once if it may not split", async () => {
      expect(await whileBlocked(() => calls("whole", [1, 13]))).toEqual(["unlucky", "unlucky"]);
      expect(await log()).toEqual([[1, 13]]);
    });

    it("fails only the call that makes the function throw", async () => {
      expect(await whileBlocked(() => calls("double", [1, 2, 13, 4]))).toEqual([
        2,
        4,
        "unlucky",
        8,
      ]);
      expect(await log()).toEqual([[1, 2, 13, 4], [1, 2], [13, 4], [13], [4]]);
    });

    it("says so when the result has the wrong length", async () => {
      const message = expect.stringContaining("got 2 calls, but returned a list of 1");
      expect(await whileBlocked(() => calls("short", [1, 2]))).toEqual([message, message]);
    });

    it("takes each result before the next batch reuses its memory", async () => {
      const results = (await whileBlocked(() => calls("fill", range(0, 200)))) as Uint8Array[];
      expect(results.map((bytes) => [bytes[0], bytes.at(-1)])).toEqual(
        range(0, 200).map((n) => [n, n]),
      );
    });

    it("gives each call its own context", async () => {
      const ask = (tag: string) => server.peer.call("tags", { n: 0 }, { metadata: { tag } });
      expect(await whileBlocked(() => ["a", "b"].map(ask))).toEqual(["a", "b"]);
    });

    it("refuses stream() before it runs", async () => {
      const error = await failureOf(collect(server.peer.stream("double", { n: 1 })));
      expect(error).toMatchObject({
        message: expect.stringContaining("gives no stream"),
        mayHaveRun: false,
      });
    });
  });

  // A starved caller would be too slow for a batch's usual patience.
  describe.each([LOOPBACK, "shm://"])("with a patient server on %s", (address) => {
    const { calls, log, whileBlocked } = useServer(language, address, { isPatient: true });

    it.each([16_000, 600_000, 3_000_000])(
      "takes the calls of %d bytes that the link and the window had held back",
      async (size) => {
        await whileBlocked(() => calls("double", range(100, 130), { data: new Uint8Array(size) }));
        expect(await log()).toEqual([range(100, 130)]);
      },
    );
  });

  describe("under a server's limits", () => {
    const server = useServer(language, "shm://", { maxConcurrent: 1, maxQueued: 2 });

    it("counts a batch as one handler, and only calls beyond the next batch as queued", async () => {
      const { path, open } = server.newGate();
      const first = server.peer.call("later", { n: 1, gate: path });
      const refused: unknown[] = [];
      await server.atGate();
      const rest = server
        .calls("later", range(100, 140))
        .map((call) => call.catch((error) => refused.push(error.code)));
      await until(() => refused.length === 6);
      open();
      await Promise.all([first, ...rest]);
      expect(refused).toEqual(Array(6).fill("ERR_RESOURCE_EXHAUSTED"));
      expect(await server.log()).toEqual([[1], range(100, 132), [132, 133]]);
    });
  });
});

describe("batched in Node", () => {
  const sizes = () => batched((calls: { n: number }[]) => calls.map(() => calls.length));

  it("runs middleware round each call, which can refuse one of them", async () => {
    const check: Middleware = async ({ args }, next) => {
      if (args.n === 2) throw new Error("no");
      return ((await next()) as number) * 10;
    };
    const { peer } = await start({ sizes: sizes() }, {}, { middleware: [check], maxConcurrent: 1 });
    const calls = range(0, 5).map((n) => peer.call("sizes", { n }));
    expect(await outcomes(calls)).toEqual([40, 40, "no", 40, 40]);
  });

  it("awaits results that are promises, and fails only one that cannot be sent", async () => {
    const mixed = batched((calls: { n: number }[]) =>
      calls.map(async ({ n }) =>
        n === 0 ? Symbol("s") : n === 1 ? Promise.reject(new Error("no")) : n,
      ),
    );
    const { peer } = await start({ mixed });
    const calls = range(0, 3).map((n) => peer.call("mixed", { n }));
    expect(await outcomes(calls)).toEqual([expect.stringContaining("Cannot send"), "no", 2]);
  });

  it("runs several async batches at a time if asked", async () => {
    const { open, opened } = gate();
    let running = 0;
    const wait = batched(async (calls) => (running++, await opened, calls), {
      maxSize: 2,
      maxConcurrent: 2,
    });
    const { peer } = await start({ wait, running: () => running });
    const calls = range(0, 6).map((n) => peer.call("wait", { n }));
    expect(await peer.call("running")).toBe(2);
    open();
    expect(await Promise.all(calls)).toEqual(range(0, 6).map((n) => ({ n })));
  });

  it("reports the notifications that were dropped while they waited for a batch", async () => {
    const idle = batched(() => [], { maxWaitMs: 60_000 });
    const server = await serve(LOOPBACK, { idle });
    const peer = rpc(server.contactAddress);
    await Promise.all([peer.notify("idle"), peer.notify("idle"), peer.call("identity")]);
    await expect(server.close()).rejects.toThrow("2 of the notifications");
    await peer.close().catch(() => {});
  });

  it("refuses bad options and generators", () => {
    expect(() => batched(() => [], { maxSize: 0 })).toThrow("maxSize");
    expect(() => batched(() => [], { maxWait: 1 } as never)).toThrow("maxWaitMs");
    expect(() => batched(function* () {} as never)).toThrow("no generator");
  });
});
