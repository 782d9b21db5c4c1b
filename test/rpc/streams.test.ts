import { EventEmitter, on } from "node:events";
import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { expect, test, vi } from "vitest";
import {
  blocking,
  collect,
  failureOf,
  gate,
  rawCaller,
  rawServer,
  start,
  streamOf,
  until,
} from "./support.ts";

/** An endless generator that counts what it yields, and tells when it has ended. */
function endless(item: unknown = 0) {
  const state = { yielded: 0, ended: false };
  async function* source() {
    try {
      for (;;) yield (state.yielded++, item);
    } finally {
      state.ended = true;
    }
  }
  return { state, source };
}

test("items flow both ways in order, far beyond one window", async () => {
  const { peer } = await start({
    async *double({ numbers }) {
      for await (const number of numbers) yield 2 * number;
    },
  });
  const numbers = Array.from({ length: 5000 }, (_, n) => n);
  const doubled = await collect(peer.stream("double", { numbers: Readable.from(numbers) }));
  expect(doubled).toEqual(numbers.map((n) => 2 * n));
});

test("a generator may reuse its buffer once it is resumed", async () => {
  const { peer } = await start({
    *frames() {
      const frame = new Uint8Array(3_000_000);
      for (let n = 0; n < 6; n++) yield frame.fill(n);
    },
  });
  const ends = (await collect(peer.stream("frames"))).map((frame) => frame[0] + frame.at(-1));
  expect(ends).toEqual([0, 2, 4, 6, 8, 10]);
});

test.each([
  ["small", 0, 1024],
  ["1 MiB", new Uint8Array(2 ** 20), 4],
  ["8 MiB", new Uint8Array(2 ** 23), 2],
])(
  "an unread stream of %s items stops at its window, and delays no other",
  async (_, item, window) => {
    const { state, source } = endless(item);
    const { peer } = await start({ source, few: () => [1, 2] });
    await using unread = peer.stream("source");
    await until(() => state.yielded >= window);
    for (let n = 0; n < 5; n++) expect(await collect(peer.stream("few"))).toEqual([1, 2]);
    expect(state.yielded).toBe(window);
    await unread.next();
    await until(() => state.yielded === window + 1);
  },
);

test("leaving the loop ends the generator and aborts its signal", async () => {
  const { state, source } = endless();
  let signal;
  const { peer } = await start({ source: (_args, context) => (({ signal } = context), source()) });
  for await (const _ of peer.stream("source", {})) break;
  await until(() => state.ended);
  expect(signal.aborted).toBe(true);
});

test("leaving the loop ends a source that is waiting for an event", async () => {
  const emitter = new EventEmitter();
  const { peer } = await start({ events: () => on(emitter, "tick") });
  const events = peer.stream("events");
  await until(() => emitter.emit("tick", 1));
  for await (const _ of events) break;
  await until(() => emitter.listenerCount("tick") === 0);
});

test("an argument's source is ended when the handler leaves its loop, or returns", async () => {
  const { open, opened } = gate();
  const { peer } = await start({
    async first({ items }) {
      for await (const _ of items) break;
      return opened;
    },
    none: () => "done",
  });
  const [left, ignored] = [endless(), endless()];
  const call = peer.call("first", { items: left.source() });
  await until(() => left.state.ended);
  open("late");
  expect(await call).toBe("late");
  expect(await peer.call("none", { items: ignored.source() })).toBe("done");
  await until(() => ignored.state.ended);
});

test("a failure comes after the items before it", async () => {
  const { peer } = await start({
    *thrown() {
      yield 1;
      throw new Error("broke");
    },
    unsendable: () => [1, () => {}],
  });
  for (const op of ["thrown", "unsendable"] as const) {
    const items = peer.stream(op);
    expect(await items.next()).toEqual({ done: false, value: 1 });
    expect((await failureOf(items.next())).code).toBe("ERR_REMOTE");
    expect((await items.next()).done).toBe(true);
  }
});

test("an argument that throws rejects the call, and the handler never sees a clean end", async () => {
  const { open, opened } = gate();
  const seen = gate();
  const { peer } = await start({
    sum: ({ items }) => (open(), collect(items).then(seen.open, seen.open)),
  });
  const broken = new Error("the disk failed");
  async function* items() {
    yield 1;
    await opened;
    throw broken;
  }
  expect(await failureOf(peer.call("sum", { items: items() }))).toBe(broken);
  expect(await seen.opened).toMatchObject({ code: "ERR_ABORTED" });
});

test("a Readable that fails while the dial is pending rejects its call", async () => {
  const { peer } = await start({ read: ({ file }) => collect(file) });
  const file = createReadStream(new URL("absent", import.meta.url));
  expect((await failureOf(peer.call("read", { file }))).code).toBe("ENOENT");
});

test("a signal ends a stream at once, although items wait to be read", async () => {
  const { state, source } = endless();
  const { peer } = await start({ source, few: () => [1, 2, 3] });
  for (const op of ["few", "source"] as const) {
    const controller = new AbortController();
    const items = peer.stream(op, {}, { signal: controller.signal });
    await items.next();
    await collect(peer.stream("few"));
    controller.abort();
    expect((await failureOf(items.next())).code).toBe("ERR_ABORTED");
  }
  await until(() => state.ended);
});

test("a caller that overruns its credit loses that comm only", async () => {
  const onError = vi.fn();
  const { block, signals } = blocking();
  const { server, peer } = await start({ block, one: () => 1 }, {}, { onError });
  const comm = await rawCaller(server.contactAddress);
  await comm.write([0, 1, "block", {}, { inputs: ["items"] }]);
  for (let n = 0; n < 1024; n++) await comm.write([4, 1, "items", n]);
  await comm.write([0, 2, "one", {}]);
  expect([await comm.read(), await comm.read()]).toEqual([
    [9, 1],
    [1, 2, 1],
  ]);
  await comm.write([4, 1, "items", 1024]);
  await until(() => onError.mock.calls.length > 0);
  expect(onError.mock.calls[0][0].message).toContain("more items than the stream had credit for");
  expect(signals[0].aborted).toBe(true);
  expect(await peer.call("one")).toBe(1);
});

test("a server that overruns its credit, or invents some, loses the comm", async () => {
  const { peer, accepted } = await rawServer();
  const items = peer.stream("flood");
  const first = await accepted();
  for (let n = 0; n <= 1024; n++) await first.write([4, 1, null, n]);
  await first.read();
  await failureOf(first.read());
  expect((await failureOf(collect(items))).code).toBe("ERR_PROTOCOL");

  const call = failureOf(peer.call("take", { items: streamOf([1]) }));
  await (await accepted(1)).write([6, 1, "items", 2]);
  expect((await call).message).toContain("credit for items never sent");
});

test("the event loop turns many times while one large item travels", async () => {
  const { peer } = await start({ one: () => [new Uint8Array(2 ** 26)], none: () => [] });
  await collect(peer.stream("none"));
  let turns = 0;
  let next = setImmediate(function count() {
    turns++;
    next = setImmediate(count);
  });
  await collect(peer.stream("one"));
  clearImmediate(next);
  expect(turns).toBeGreaterThanOrEqual(16);
});
