import { expect, test } from "vitest";
import { MiB, pair, trip } from "./support.ts";

/** Sends records until the thread has a shape for their keys. */
async function makeRecur(...records) {
  const [near, far] = await pair();
  for (const record of records) await trip(near, far, Array(12).fill(record));
}

/** More recurring shapes than there are ids, so that every id changes its meaning. */
const manyShapes = (prefix) =>
  Array.from({ length: 900 }, (_, index) => ({ [prefix + Math.floor(index / 3)]: index }));

test("keys that recur travel once on a comm, and again on the next", async () => {
  const record = { aRatherLongKey: 1, anotherLongKey: 2 };
  await makeRecur(record);
  for (const [near, far] of [await pair(), await pair()]) {
    expect(await trip(near, far, record)).toStrictEqual(record);
    const first = near.stats.bytesSent;
    expect(await trip(near, far, record)).toStrictEqual(record);
    expect(first - (near.stats.bytesSent - first)).toBeGreaterThan(28);
  }
});

test("a record arrives after a refused write that had its keys", async () => {
  await makeRecur({ refusedKey: 1 });
  const [near, far] = await pair("inproc://", { config: { limits: { messageSize: MiB } } });
  await expect(near.write({ refusedKey: Symbol() })).rejects.toThrow(/symbol/);
  await expect(near.write({ refusedKey: new Uint8Array(2 * MiB) })).rejects.toThrow(/limit/);
  expect(await trip(near, far, { refusedKey: 3 })).toStrictEqual({ refusedKey: 3 });
});

test("a record arrives after a cancelled write that had its keys", async () => {
  await makeRecur({ cancelledKey: 1 });
  const [near, far] = await pair("tcp://127.0.0.1:0");
  const cancel = new AbortController();
  const blocking = near.write(new Uint8Array(16 * MiB));
  const cancelled = near.write({ cancelledKey: 1 }, { signal: cancel.signal });
  const kept = near.write({ cancelledKey: 2 });
  cancel.abort();
  await expect(cancelled).rejects.toMatchObject({ code: "ERR_ABORTED" });
  expect((await far.read()).length).toBe(16 * MiB);
  expect(await far.read()).toStrictEqual({ cancelledKey: 2 });
  await Promise.all([blocking, kept]);
});

test("queued records keep their keys while later ones use up the ids", async () => {
  const [near, far] = await pair("tcp://127.0.0.1:0");
  const usual = { usualKey: 1, nested: { usualKey: 2 } };
  const sent = ["a", "b"].flatMap((prefix) => [
    ...Array(5).fill(usual),
    [usual, manyShapes(prefix), usual],
    ...manyShapes(prefix.toUpperCase()),
  ]);
  await trip(near, far, Array(12).fill(usual));
  const writes = [new Uint8Array(16 * MiB), ...sent].map((message) => near.write(message));
  await far.read();
  for (const message of sent) expect(await far.read()).toStrictEqual(message);
  await Promise.all(writes);
});

test("a record keeps its keys when a getter in its message writes many others", async () => {
  const [near, far] = await pair();
  await trip(near, far, Array(12).fill({ outerKey: 1 }));
  const inner = manyShapes("inner");
  const interrupting = {
    get note() {
      void near.write(inner);
      return "written";
    },
  };
  await near.write([{ outerKey: 2 }, interrupting]);
  expect(await far.read()).toStrictEqual(inner);
  expect(await far.read()).toStrictEqual([{ outerKey: 2 }, { note: "written" }]);
});

test("keys that never recur arrive, however many there are", async () => {
  const [near, far] = await pair();
  const sent = Array.from({ length: 10_000 }, (_, id) => ({ [`user${id}`]: { id } }));
  expect(await trip(near, far, sent)).toStrictEqual(sent);
});

test("each short buffer has memory of its own and of its exact length, whatever came before", async () => {
  const [near, far] = await pair();
  const lengths = [300, 300, 300, 300, 200, 200, 300, 4000, 4000, 4000, 4000];
  const sent = lengths.map((length, index) =>
    Array.from({ length: 6 }, (_, place) => new Float32Array(length).fill(10 * index + place)),
  );
  const received = [];
  for (const message of sent) received.push(await trip(near, far, message));
  expect(received).toStrictEqual(sent);
  const arrays = received.flat();
  expect(new Set(arrays.map(({ buffer }) => buffer)).size).toBe(arrays.length);
  expect(arrays.every((array) => array.buffer.byteLength === array.byteLength)).toBe(true);
});
