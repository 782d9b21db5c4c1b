// Deadlines, a server's limits, and draining.
import { AsyncLocalStorage } from "node:async_hooks";
import { expect, test, vi } from "vitest";
import { blocking, collect, failureOf, gate, rawCaller, start, until } from "./support.ts";

const blockEventLoop = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

test("a timeout reaches the handler, and names the operation and the address", async () => {
  const { block, signals } = blocking();
  const { peer } = await start({ block });
  // On a loaded machine a short timeout may pass before the handler starts.
  for (let timeoutMs = 20; signals.length === 0; timeoutMs *= 2) {
    const { code, message } = await failureOf(peer.call("block", {}, { timeoutMs }));
    expect(code).toBe("ERR_CALL_TIMEOUT");
    expect(message).toContain(`"block" to ${peer.address}`);
  }
  await until(() => signals[0].aborted);
  expect(signals[0].reason.code).toBe("ERR_CALL_TIMEOUT");
});

test("many calls share one signal, and one that has aborted sends nothing", async () => {
  const { block, signals, entered } = blocking();
  const { peer } = await start({ block });
  const controller = new AbortController();
  const call = () => failureOf(peer.call("block", {}, { signal: controller.signal }));
  const calls = Array.from({ length: 20 }, call);
  await entered(20);
  controller.abort("enough");
  for (const failure of await Promise.all([...calls, call()])) {
    expect(failure).toMatchObject({ name: "AbortError", cause: "enough" });
  }
  await peer.call("identity");
  expect(signals.map(({ aborted }) => aborted)).toEqual(Array(20).fill(true));
});

test("beyond its concurrency a server queues calls in order, and beyond its queue refuses", async () => {
  const { open, opened } = gate();
  const started: number[] = [];
  const work = async ({ n }) => (started.push(n), await opened, n);
  const { peer } = await start({ work }, {}, { maxConcurrent: 2, maxQueued: 2 });
  const calls = [0, 1, 2, 3].map((n) => peer.call("work", { n }));
  expect((await failureOf(peer.call("work", { n: 4 }))).code).toBe("ERR_RESOURCE_EXHAUSTED");
  expect(started).toEqual([0, 1]);
  open();
  expect(await Promise.all(calls)).toEqual([0, 1, 2, 3]);
  expect(started).toEqual([0, 1, 2, 3]);
});

test("a call that expired, was cancelled or lost its caller in the queue is never started", async () => {
  const { open, opened } = gate();
  const started: string[] = [];
  const work = ({ name }) => (started.push(name), opened);
  const { peer, server } = await start({ work }, {}, { maxConcurrent: 1 });
  const first = peer.call("work", { name: "first" });
  await until(() => started.length === 1);
  const comm = await rawCaller(server.contactAddress);
  await comm.write([0, 1, "work", { name: "cancelled" }]);
  await comm.write([3, 1, "cancelled"]);
  await comm.write([0, 2, "work", { name: "gone" }]);
  await comm.write([0, 3, "work", { name: "expired" }, { timeout: 1 }]);
  expect(await comm.read()).toEqual([3, 3, "timeout", false]);
  await comm.close();
  open();
  await Promise.all([first, peer.call("work", { name: "last" })]);
  expect(started).toEqual(["first", "last"]);
});

test("a call that was given up while a handler blocked the event loop is never started", async () => {
  const started: string[] = [];
  const controller = new AbortController();
  const { peer } = await start({
    work: ({ name }) => started.push(name),
    block() {
      controller.abort();
      blockEventLoop(30);
    },
  });
  await peer.call("identity");
  const calls = [
    peer.call("block"),
    failureOf(peer.call("work", { name: "cancelled" }, { signal: controller.signal })),
    failureOf(peer.call("work", { name: "expired" }, { timeoutMs: 10 })),
    peer.call("work", { name: "wanted" }, { timeoutMs: 60_000 }),
  ];
  await Promise.all(calls);
  expect(started).toEqual(["wanted"]);
});

test("a queued call does not inherit the context of the call before it", async () => {
  const storage = new AsyncLocalStorage();
  const work = async ({ n }) => {
    const inherited = storage.getStore();
    storage.enterWith(n);
    await new Promise(setImmediate);
    return inherited ?? null;
  };
  const middleware = [(_call, next) => Promise.resolve().then(next)];
  const { peer } = await start({ work }, {}, { maxConcurrent: 1, middleware });
  const stores = await Promise.all([1, 2, 3].map((n) => peer.call("work", { n })));
  expect(stores).toEqual([null, null, null]);
});

test("notifications run one at a time, and a call does not wait for them", async () => {
  const { open, opened } = gate();
  const log: string[] = [];
  const note = async ({ n }) => (log.push(`start ${n}`), await opened, log.push(`end ${n}`));
  const { peer, server } = await start({ note, one: () => 1 });
  for (const n of [1, 2]) await peer.notify("note", { n });
  expect(await peer.call("one")).toBe(1);
  await peer.close();
  const closed = server.close({ drainMs: 60_000 });
  open();
  await closed;
  expect(log).toEqual(["start 1", "end 1", "start 2", "end 2"]);
});

test("a notification waits where a call would be refused", async () => {
  const { open, opened } = gate();
  const note = vi.fn();
  const { peer } = await start(
    { block: () => opened, note },
    {},
    { maxConcurrent: 1, maxQueued: 0 },
  );
  const blocked = peer.call("block");
  await peer.notify("note");
  expect((await failureOf(peer.call("note"))).code).toBe("ERR_RESOURCE_EXHAUSTED");
  open();
  await Promise.all([blocked, peer.close({ drainMs: 60_000 })]);
  expect(note).toHaveBeenCalledOnce();
});

test("a draining server finishes its calls and streams, while new ones reach its successor", async () => {
  const { open, opened } = gate();
  const { peer, server } = await start({
    slow: () => opened,
    async *items() {
      yield 1;
      yield await opened;
    },
    who: () => "old",
  });
  const [slow, items] = [peer.call("slow"), peer.stream("items")];
  await items.next();
  await peer.call("who");
  const closed = server.close({ drainMs: 60_000 });
  await start({ who: () => "new" }, {}, { address: server.listenAddress });
  await until(async () => (await peer.call("who")) === "new");
  open(2);
  expect([await slow, await collect(items)]).toEqual([2, [2]]);
  await closed;
});

test("a draining peer finishes its calls and takes no new one", async () => {
  const { open, opened } = gate();
  const { peer } = await start({ slow: () => opened });
  const slow = peer.call("slow");
  const closed = peer.close({ drainMs: 60_000 });
  expect((await failureOf(peer.call("slow"))).code).toBe("ERR_COMM_CLOSED");
  open(1);
  expect(await slow).toBe(1);
  await closed;
});

test.each(["peer", "server"] as const)("a %s cuts off what outlasts its drainMs", async (side) => {
  const { block, signals, entered } = blocking();
  const ends = await start({ block });
  const failure = failureOf(ends.peer.call("block", {}));
  await entered();
  await ends[side].close({ drainMs: 10 });
  expect((await failure).code).toBe("ERR_COMM_CLOSED");
  await until(() => signals[0].aborted);
});
