import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { failureOf, gate, LOOPBACK, rawCaller, rawServer, start, until } from "./support.ts";

const MIB = 2 ** 20;

test("a caller sends 64 MiB that may wait, more once calls start, and cancellations all along", async () => {
  const { peer, accepted } = await rawServer();
  const data = new Uint8Array(16 * MIB);
  const controller = new AbortController();
  const calls = [controller.signal, ...Array(5)].map((signal) =>
    failureOf(peer.call("take", { data }, { signal })),
  );
  const comm = await accepted();
  const read = async () => (await comm.read()).slice(0, 2);
  for (const id of [1, 2, 3, 4]) expect(await read()).toEqual([0, id]);
  await comm.write([11]);
  expect((await read())[0]).toBe(11);
  controller.abort();
  expect([await read(), await read()]).toEqual([
    [3, 1],
    [0, 5],
  ]);
  await comm.write([9, 2]);
  expect(await read()).toEqual([0, 6]);
  comm.abort();
  expect((await Promise.all(calls)).map(({ mayHaveRun }) => mayHaveRun)).toEqual(
    Array(6).fill(true),
  );
});

describe.each([LOOPBACK, "shm://"])("on %s", (address) => {
  test.each(["call", "notify"])(
    "a %s beyond maxUnsentBytes is refused, unsent and whole",
    async (kind) => {
      const { open, opened } = gate();
      let ran = 0;
      const take = () => (ran++, opened);
      const { peer } = await start(
        { take },
        { maxUnsentBytes: 20 * MIB },
        { address, maxConcurrent: 1 },
      );
      const made = [];
      let refusal;
      while (refusal === undefined && made.length < 30) {
        const data = new Uint8Array(8 * MIB);
        const call = peer[kind]("take", { data }, { transfer: true });
        if (data.length > 0) refusal = await failureOf(call);
        else made.push(call);
        await setTimeout(5);
      }
      expect(refusal).toMatchObject({ code: "ERR_RESOURCE_EXHAUSTED", mayHaveRun: false });
      expect(refusal.message).toContain("maxUnsentBytes");
      expect(made.length).toBeLessThanOrEqual(1 + 8 + 2);
      open();
      await Promise.all([...made, peer.close({ drainMs: 60_000 })]);
      expect(ran).toBe(made.length);
    },
  );

  test("a caller's calls wait while those that run hold maxRunningBytes", async () => {
    const { open, opened } = gate();
    let running = 0;
    const { peer } = await start(
      { take: () => (running++, opened) },
      {},
      { address, maxRunningBytes: 2 * MIB },
    );
    const calls = Array.from({ length: 8 }, () => peer.call("take", { data: new Uint8Array(MIB) }));
    await until(() => running === 3);
    const timeout = await failureOf(peer.call("take", {}, { timeoutMs: 100 }));
    expect([timeout.code, running]).toEqual(["ERR_CALL_TIMEOUT", 3]);
    open();
    await Promise.all(calls);
    expect(running).toBe(8);
  });
});

test("one call of any size and 100,000 small ones are taken, whatever the limit", async () => {
  const { peer } = await start({ one: () => 1 }, { maxUnsentBytes: 0 }, { address: "shm://" });
  const calls = [peer.call("one", { data: new Uint8Array(80 * MIB) })];
  for (let n = 0; n < 100_000; n++) calls.push(peer.call("one"));
  expect(new Set(await Promise.all(calls))).toEqual(new Set([1]));
});

test("a caller that ignores the window loses its comm", async () => {
  const errors = [];
  const options = { maxConcurrent: 1, onError: (error) => errors.push(error) };
  const { server } = await start({ never: () => new Promise(() => {}) }, {}, options);
  const comm = await rawCaller(server.contactAddress);
  const data = new Uint8Array(32 * MIB);
  for (let id = 1; id < 9; id++) await comm.write([0, id, "never", { data }]).catch(() => {});
  await until(() => errors[0]?.message.includes("window"));
});

test("a stream that is never read gives up its place, and goes on when it is read", async () => {
  const { peer } = await start(
    {
      *count() {
        for (let n = 0; n < 3000; n++) yield n;
      },
      one: () => 1,
    },
    {},
    { maxConcurrent: 1 },
  );
  const items = peer.stream("count");
  expect(await peer.call("one")).toBe(1);
  let count = 0;
  for await (const _ of items) count++;
  expect(count).toBe(3000);
});
