// A call takes its values at once, so a program may reuse any array right away.
import { setTimeout } from "node:timers/promises";
import { connect, registerType } from "@commyard/core";
import { describe, expect, test } from "vitest";
import { collect, failureOf, gate, LOOPBACK, rawServer, start, streamOf } from "./support.ts";

const SIZES = [16_384, 16_388, 200_000, 3_000_000];
const ends = (bytes) => [bytes[0], bytes[bytes.length >> 1], bytes.at(-1)];
const upTo = (count) => Array.from({ length: count }, (_, n) => n + 1);
const filled = (count) => upTo(count).map((n) => [n, n, n]);
const slowMiddleware = [
  async (_call, next) => {
    await setTimeout(1);
    return next().finally(() => setTimeout(1));
  },
];

describe.each([LOOPBACK, "shm://", "ws://127.0.0.1:0", "inproc://"])("on %s", (address) => {
  test.each(SIZES)("an argument of %i bytes may be refilled, also while dialling", async (size) => {
    const { peer } = await start({ look: ({ x }) => ends(x) }, {}, { address });
    const x = new Uint8Array(size);
    for (let round = 0; round < 2; round++) {
      const calls = upTo(32).map((n) => peer.call("look", { x: x.fill(n) }));
      x.fill(0);
      expect(await Promise.all(calls)).toEqual(filled(32));
    }
  });

  test.each(SIZES)("a handler may return one array of %i bytes to every caller", async (size) => {
    const scratch = new Uint8Array(size);
    const handlers = {
      plain: ({ n }) => scratch.fill(n),
      prompt: async ({ n }) => scratch.fill(n),
      hopping: async ({ n }) => (await Promise.resolve().then(), scratch.fill(n)),
      waiting: async ({ n }) => (await setTimeout(1), scratch.fill(n)),
    };
    const { peer } = await start(handlers, {}, { address });
    for (const op of Object.keys(handlers)) {
      const calls = upTo(16).map((n) => peer.call(op, { n }).then(ends));
      expect([op, await Promise.all(calls)]).toEqual([op, filled(16)]);
    }
  });

  test("generators may share one array", async () => {
    const scratch = new Uint8Array(100_000);
    const { peer } = await start(
      {
        async *items({ n }) {
          for (let index = 0; index < 60; index++) yield scratch.fill(n);
        },
      },
      {},
      { address },
    );
    const streams = await Promise.all(upTo(4).map((n) => collect(peer.stream("items", { n }))));
    expect(streams.map((items) => [...new Set(items.flatMap(ends))])).toEqual([[1], [2], [3], [4]]);
  });

  test("handlers that read streams may share one array", async () => {
    const scratch = new Uint8Array(100);
    const last = async ({ items }) => scratch.fill((await collect<number>(items)).at(-1)!);
    const { peer } = await start({ last }, {}, { address });
    const calls = upTo(16).map((n) => peer.call("last", { items: streamOf([n]) }).then(ends));
    expect(await Promise.all(calls)).toEqual(filled(16));
  });

  test("middleware that waits changes nothing", async () => {
    const [x, scratch] = [new Uint8Array(100_000), new Uint8Array(100_000)];
    const options = { middleware: slowMiddleware };
    const { peer } = await start({ copy: (args) => scratch.fill(args.x.at(-1)) }, options, {
      address,
      ...options,
    });
    const calls = upTo(16).map((n) => peer.call("copy", { x: x.fill(n) }).then(ends));
    expect(await Promise.all(calls)).toEqual(filled(16));
  });

  test("a transfer detaches at once, while dialling and behind a full window", async () => {
    const { open, opened } = gate();
    const { peer } = await start(
      { look: ({ x }) => opened.then(() => ends(x)) },
      {},
      { address, maxConcurrent: 1 },
    );
    const give = (n) => {
      const x = new Uint8Array(peer.allocate(2 ** 25)).fill(n);
      const call = peer.call("look", { x }, { transfer: true });
      expect(x.length).toBe(0);
      return call;
    };
    const calls = [give(1)];
    await setTimeout(50);
    calls.push(...[2, 3, 4, 5].map(give));
    open();
    expect(await Promise.all(calls)).toEqual(filled(5));
  });

  test("memory that cannot be given away is copied", async () => {
    const { peer } = await start({ look: ({ x }) => ends(x) }, {}, { address });
    const x = new Uint8Array(new SharedArrayBuffer(3_000_000));
    for (let round = 0; round < 2; round++) {
      const calls = upTo(8).map((n) => peer.call("look", { x: x.fill(n) }, { transfer: true }));
      expect(await Promise.all(calls)).toEqual(filled(8));
    }
  });
});

test("while dialling, a registered type is taken at once even if it decodes to another", async () => {
  class Pixels {
    constructor(readonly bytes: Uint8Array) {}
  }
  registerType<unknown, Uint8Array>({
    name: "test.Pixels",
    test: (value) => value instanceof Pixels,
    encode: (pixels) => (pixels as Pixels).bytes,
    decode: (bytes) => bytes,
  });
  const { peer } = await start({ look: ({ x }) => ends(x) });
  const x = new Pixels(new Uint8Array(100));
  const calls = upTo(4).map((n) => (x.bytes.fill(n), peer.call("look", { x })));
  expect(await Promise.all(calls)).toEqual(filled(4));
});

test("on shm a large argument is copied once, even if it has to wait", async () => {
  const comms = [];
  const registry = {
    connect: async (...all) => comms[comms.push(await connect(...all)) - 1],
  };
  const { peer } = await start({ take() {} }, { registry }, { address: "shm://" });
  await peer.call("take");
  const x = new Uint8Array(6_000_000);
  await Promise.all(upTo(20).map(() => peer.call("take", { x })));
  expect(comms[0].stats.copiedBytes).toBe(20 * x.length);
});

test("an argument's stream that is stopped unread spoils no other's item", async () => {
  const [scratch, canceller] = [new Uint8Array(100), new AbortController()];
  async function* itemsOf(n) {
    canceller.abort();
    yield scratch.fill(n);
  }
  const { peer, accepted } = await rawServer();
  void failureOf(peer.call("kept", { items: itemsOf(1) }));
  void failureOf(peer.call("stopped", { items: itemsOf(2) }, { signal: canceller.signal }));
  const comm = await accepted();
  await Promise.all([comm.read(), comm.read()]);
  // One STARTED covers both calls.
  await comm.write([9, 2]);
  const messages = await Promise.all([comm.read(), comm.read()]);
  expect(messages).toContainEqual([4, 1, "items", new Uint8Array(100).fill(1)]);
});
