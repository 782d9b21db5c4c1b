import { Readable } from "node:stream";
import { finished, pipeline } from "node:stream/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { toDuplex } from "@commyard/core";
import { expect, test } from "vitest";
import { KiB, pair } from "./support.ts";

const items = Array.from({ length: 300 }, (_, index) => ({ index, text: "x".repeat(index) }));
const collectInto = (list) => async (source) => {
  for await (const item of source) list.push(item);
};

test.each(["inproc://", "tcp://127.0.0.1:0"])(
  "over %s, a pipeline gets every reply of a plain echo",
  async (address) => {
    const [near, far] = await pair(address, { config: { limits: { receiveQueue: KiB } } });
    const echo = async () => {
      for await (const message of far) await far.write(message);
    };
    const replies = [];
    await Promise.all([
      pipeline(Readable.from(items), toDuplex(near), collectInto(replies)),
      echo(),
    ]);
    expect(replies).toEqual(items);
    await Promise.all([near.close(), far.close()]);
  },
);

test("a stream may answer after the peer's stream has ended", async () => {
  const [near, far] = await pair();
  const server = toDuplex(far);
  let count = 0;
  server.on("data", () => count++).on("end", () => setTimeout(() => server.end({ count }), 10));
  const replies = [];
  await pipeline(Readable.from(items), toDuplex(near), collectInto(replies));
  expect(replies).toEqual([{ count: items.length }]);
});

test("a stream finishes once the peer has everything, read or not", async () => {
  const [near, far] = await pair("tcp://127.0.0.1:0");
  await pipeline(Readable.from(items), toDuplex(near));
  expect(far.stats.messagesReceived).toBe(items.length);
  const received = [];
  await collectInto(received)(far);
  expect(received).toEqual(items);
});

test("a stream that is not read holds its source back", async () => {
  const [near, far] = await pair("inproc://", { config: { limits: { receiveQueue: 200 * KiB } } });
  let produced = 0;
  const source = Readable.from(
    (function* () {
      while (produced++ < 1000) yield Buffer.alloc(100 * KiB);
    })(),
  );
  const unread = toDuplex(far).on("readable", () => {});
  const piping = pipeline(source, toDuplex(near));
  await expect.poll(() => far.stats.queuedBytes, { timeout: 20_000 }).toBeGreaterThan(200 * KiB);
  // A source that can go on does so within a few turns, however slow the machine is.
  for (let before = -1; produced !== before;) {
    before = produced;
    for (let turn = 0; turn < 20; turn++) await nextTurn();
  }
  expect(produced).toBeLessThan(30);
  unread.destroy();
  await expect(piping).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" });
});

test("a lost peer, and a null message, are errors and not a short stream", async () => {
  const [[first, firstPeer], [second, secondPeer]] = [await pair(), await pair()];
  firstPeer.abort();
  await secondPeer.write(null);
  await expect(toDuplex(first).toArray()).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" });
  await expect(toDuplex(second).toArray()).rejects.toThrow(/sent null/);
});

test("ending toward a peer that never reads times out, whatever its heartbeats say", async () => {
  const config = {
    limits: { receiveQueue: 1 },
    timeouts: { close: 200 },
    heartbeat: { interval: 10 },
  };
  const [near] = await pair("tcp://127.0.0.1:0", { config });
  const piping = pipeline(Readable.from([1, 2, 3, 4]), toDuplex(near));
  await expect(piping).rejects.toMatchObject({ code: "ERR_CLOSE_TIMEOUT" });
});

test("ending fails when the peer closed before it had everything", async () => {
  const [near, far] = await pair("tcp://127.0.0.1:0");
  const ended = finished(toDuplex(near).end("order"), { readable: false });
  await Promise.all([
    far.close(),
    expect(ended).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" }),
  ]);
});
