import { connect, createRegistry, listen, registerType } from "@commyard/core";
import { type Gap, publisher, subscribe } from "@commyard/pubsub";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import * as duplex from "../conformance/duplex/index.js";
import duplexManifest from "../conformance/duplex/package.json" with { type: "json" };
import {
  collect,
  failureOf,
  isAll,
  joinAt,
  KIB,
  LOOPBACK,
  MIB,
  numbers,
  start,
  staysPending,
  until,
} from "./support.ts";

const features = { pubsub: 1 };
const ADDRESSES = [LOOPBACK, "shm://", "inproc://", "ws://127.0.0.1:0", "auto://127.0.0.1:0"];

describe.each([...ADDRESSES, "ucx://127.0.0.1:0"])("over %s", (address) => {
  test("each subscriber gets every message of its topics in order, and its loop ends at close", async () => {
    const { source, join } = await start(address);
    const [both, odd] = [await join(["even", "odd"]), await join("odd")];
    const received = Promise.all([collect(both), collect(odd)]);
    for (const index of numbers(3000)) {
      const data = index % 500 === 7 ? new Uint8Array(MIB).fill(index) : undefined;
      await source.publish(index % 2 ? "odd" : "even", { index, data });
    }
    await source.close();
    const [all, half] = await received;
    expect(all.map(({ index }) => index)).toEqual(numbers(3000));
    expect(half.map(({ index }) => index)).toEqual(numbers(1500).map((index) => 2 * index + 1));
    const large = [...all, ...half].filter(({ data }) => data !== undefined);
    expect(large.map(({ index, data }) => isAll(data, MIB, index))).toEqual(Array(12).fill(true));
  });
});

describe.each([LOOPBACK, "shm://"])("over %s", (address) => {
  test("publish takes the message at once, so its arrays can be reused", async () => {
    const { source, join } = await start(address);
    const subscription = await join("t");
    const [large, small] = [new Uint8Array(3 * MIB), new Uint8Array(100)];
    for (const index of numbers(12))
      void source.publish("t", [large.fill(index), small.fill(index)]);
    for (const index of numbers(12)) {
      const [first, second] = await subscription.read();
      expect([isAll(first, 3 * MIB, index), isAll(second, 100, index)]).toEqual([true, true]);
    }
  });

  test("a transfer detaches at once, and a refused one takes nothing", async () => {
    const { source, join } = await start(address);
    const subscription = await join("t");
    for (const buffer of [source.allocate(MIB), new ArrayBuffer(MIB), source.allocate(64)]) {
      const data = new Uint8Array(buffer).fill(5);
      const { length } = data;
      const error = await failureOf(source.publish("t", { data, bad() {} }, { transfer: true }));
      expect(error.message).toContain("Cannot send message.bad");
      void source.publish("t", data, { transfer: true });
      expect(data.length).toBe(0);
      expect(isAll(await subscription.read(), length, 5)).toBe(true);
    }
  });

  test("a slow subscriber slows the publisher, and loses nothing", async () => {
    const { source, join } = await start(address);
    const subscription = await join("t", { config: { limits: { receiveQueue: "1MiB" } } });
    let count = 0;
    let publishing: Promise<void>;
    do publishing = source.publish("t", new Uint8Array(MIB).fill(count++));
    while (!(await staysPending(publishing)) && count < 100);
    expect(count).toBeLessThan(100);
    for (const index of numbers(count))
      expect(isAll(await subscription.read(), MIB, index)).toBe(true);
    await publishing;
  });

  test("a subscriber of the latest slows nobody, gets the newest, and counts the rest", async () => {
    const { source, join } = await start(address);
    const subscription = await join("t", { keep: "latest" });
    for (const index of numbers(100)) await source.publish("t", new Uint8Array(MIB).fill(index));
    expect(isAll(await subscription.read(), MIB, 99)).toBe(true);
    expect(subscription.skipped).toBe(99);
    const next = subscription.read();
    expect(await staysPending(next)).toBe(true);
    await source.publish("t", "newer");
    expect([await next, subscription.skipped]).toEqual(["newer", 99]);
  });
});

test("it works over a plugin's backend, through a registry of its own", async () => {
  const registry = createRegistry({ discover: false });
  registry.register(duplexManifest, duplex);
  const { source, join } = await start("duplex://127.0.0.1:0", { registry });
  const subscription = await join("t", { registry });
  await source.publish("t", new Uint8Array(MIB).fill(1));
  expect(isAll(await subscription.read(), MIB, 1)).toBe(true);
});

test("a message is encoded once, however many subscribers there are", async () => {
  class Point {}
  const encode = vi.fn(() => [1, 2]);
  registerType({
    name: "test.Point",
    test: (it) => it instanceof Point,
    encode,
    decode: (it) => it,
  });
  const { source, join } = await start("auto://127.0.0.1:0");
  const remote = await join("t", { config: { auto: { order: ["tcp"] } } });
  const local = await join("t");
  await source.publish("t", new Map([[new Date(5), new Point()]]));
  const expected = new Map([[new Date(5), [1, 2]]]);
  expect([await remote.read(), await local.read()]).toEqual([expected, expected]);
  expect([remote.info.backend, local.info.backend]).toEqual(["tcp", "shm"]);
  expect(encode).toHaveBeenCalledOnce();
});

describe("the latest", () => {
  test("a busy topic does not hide a quiet one, and each one's final message comes at close", async () => {
    const { source, join } = await start(LOOPBACK);
    const subscription = await join(["busy", "quiet"], { keep: "latest" });
    for (const topic of ["busy", "quiet", "busy"]) await source.publish(topic, 1);
    expect([await subscription.read(), subscription.topic]).toEqual([1, "busy"]);
    await source.publish("busy", 2);
    expect([await subscription.read(), subscription.topic]).toEqual([1, "quiet"]);
    await source.publish("quiet", 3);
    await source.close();
    expect(await collect(subscription)).toEqual([2, 3]);
    expect(subscription.skipped).toBe(1);
  });

  test("what a cancelled read had asked for is not given once it is old", async () => {
    const { source, join } = await start(LOOPBACK);
    const subscription = await join("t", { keep: "latest" });
    for (const messages of [["old", "new"], ["only"]]) {
      const cancel = new AbortController();
      const read = subscription.read({ signal: cancel.signal });
      await staysPending(read.catch(() => {}));
      cancel.abort();
      expect(await failureOf(read)).toMatchObject({ code: "ERR_ABORTED" });
      for (const message of messages) await source.publish("t", message);
      expect(await subscription.read()).toBe(messages.at(-1));
    }
    expect(subscription.skipped).toBe(1);
  });

  test("a publisher whose loop waits for nothing else still hears its subscribers", async () => {
    const { source, join } = await start(LOOPBACK);
    let heard: unknown;
    void join("t", { keep: "latest" }).then(async (it) => (heard = await it.read()));
    for (let count = 0; count < 50_000_000 && heard === undefined; count++)
      await source.publish("t", 1);
    expect(heard).toBe(1);
  });
});

describe("a late subscriber", () => {
  test.each(["all", "latest"] as const)(
    "of %s gets the last message only if it asks",
    async (keep) => {
      const { source, join } = await start("shm://");
      const data = new Uint8Array(MIB);
      for (const value of [1, 2]) await source.publish("t", data.fill(value));
      data.fill(3);
      const asking = await join(["none", "t"], { keep, last: true });
      const other = await join("t", { keep });
      await source.close();
      expect((await collect(asking)).map((each) => isAll(each, MIB, 2))).toEqual([true]);
      expect([await collect(other), asking.skipped]).toEqual([[], 0]);
    },
  );

  test("finds the newest topics within maxLastBytes, and any that is subscribed to", async () => {
    const { source, join } = await start(LOOPBACK, { maxLastBytes: 100 * KIB });
    await join("0", { keep: "latest" });
    for (const index of numbers(1000)) await source.publish(String(index), index);
    const late = await join(["0", "1", "998", "999"], { last: true });
    await source.close();
    expect(await collect(late)).toEqual([0, 998, 999]);
  });
});

describe("the end", () => {
  /** A relay of messages to a publisher, whose connections the test can cut. */
  async function cuttable(target: () => string) {
    const comms = new Set<{ abort(): void }>();
    const listener = await listen(
      LOOPBACK,
      async (near) => {
        const far = await connect(target(), { features });
        comms.add(near).add(far);
        const pass = async (from, to) => {
          for await (const message of from) await to.write(message);
          await to.close();
        };
        await Promise.allSettled([pass(near, far), pass(far, near)]);
      },
      { features },
    );
    const cut = () => comms.forEach((comm) => comm.abort());
    onTestFinished(() => (cut(), listener.close()));
    return { address: listener.contactAddress, cut };
  }

  test("the loop throws when the publisher is lost", async () => {
    const { source } = await start(LOOPBACK);
    const { address, cut } = await cuttable(() => source.contactAddress);
    const subscription = await joinAt(address, "t");
    cut();
    const error = await failureOf(collect(subscription));
    expect(error).toMatchObject({ code: "ERR_COMM_CLOSED", cause: expect.any(Error) });
  });

  test("a subscriber that reconnects is told how many it missed, or that nobody knows", async () => {
    let { source } = await start(LOOPBACK);
    const { address, cut } = await cuttable(() => source.contactAddress);
    const gaps: Gap[] = [];
    const onGap = (gap: Gap) => void gaps.push(gap);
    const subscription = await joinAt(address, ["a", "b"], { reconnect: true, last: true, onGap });
    await source.publish("a", "seen");
    expect(await subscription.read()).toBe("seen");
    cut();
    for (const message of [1, 2, 3]) await source.publish("b", message);
    expect([await subscription.read(), subscription.skipped]).toEqual([3, 2]);
    cut();
    ({ source } = await start(LOOPBACK));
    await source.publish("a", "restarted");
    expect(await subscription.read()).toBe("restarted");
    expect(gaps.map(({ missed, cause }) => [missed, cause.code])).toEqual([
      [2, "ERR_COMM_CLOSED"],
      [undefined, "ERR_COMM_CLOSED"],
    ]);
    await source.close();
    expect(await collect(subscription)).toEqual([]);
  });

  test("an async onGap ends before the next message, and its error is the reader's", async () => {
    const { source } = await start(LOOPBACK);
    const { address, cut } = await cuttable(() => source.contactAddress);
    const onGap = () => new Promise((_, reject) => setImmediate(reject, new Error("no snapshot")));
    const subscription = await joinAt(address, "t", { reconnect: true, last: true, onGap });
    cut();
    await source.publish("t", 1);
    await expect(subscription.read()).rejects.toThrow("no snapshot");
  });

  test("a gap that nobody handles is a warning", async () => {
    const { source } = await start(LOOPBACK);
    const { address, cut } = await cuttable(() => source.contactAddress);
    const subscription = await joinAt(address, "t", { reconnect: true, last: true });
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    cut();
    for (const message of [1, 2]) await source.publish("t", message);
    expect(await subscription.read()).toBe(2);
    expect(warn.mock.calls[0]![0]).toContain("missed 1 messages");
  });

  test("leaving the loop unsubscribes, and frees a publisher that waited", async () => {
    const { source, join } = await start(LOOPBACK);
    const subscription = await join("t");
    const publishing = Promise.all(numbers(64).map(() => source.publish("t", new Uint8Array(MIB))));
    for await (const _ of subscription) break;
    await publishing;
    await until(() => source.stats.subscribers === 0);
    expect(await failureOf(subscription.read())).toMatchObject({ code: "ERR_COMM_CLOSED" });
  });

  test("close rejects if a subscriber takes nothing, and that subscriber's loop throws", async () => {
    const { source, join } = await start("shm://", { config: { timeouts: { close: "100ms" } } });
    const subscription = await join("t");
    for (const _ of numbers(64)) void source.publish("t", new Uint8Array(MIB));
    expect(await failureOf(source.close())).toMatchObject({ code: "ERR_CLOSE_TIMEOUT" });
    expect(await failureOf(collect(subscription))).toMatchObject({ code: "ERR_COMM_CLOSED" });
    expect(await failureOf(source.publish("t", 1))).toMatchObject({ code: "ERR_COMM_CLOSED" });
  });
});

describe("refusals", () => {
  test("publishes that are not awaited are refused past maxUnsentBytes", async () => {
    const { source, join } = await start(LOOPBACK, { maxUnsentBytes: 4 * MIB });
    const received = collect(await join("t"));
    const outcomes = await Promise.allSettled(
      numbers(64).map(() => source.publish("t", new Uint8Array(MIB))),
    );
    await source.close();
    const refusals = outcomes.filter((outcome) => outcome.status === "rejected");
    expect(refusals.at(-1)!.reason.code).toBe("ERR_RESOURCE_EXHAUSTED");
    expect(await received).toHaveLength(64 - refusals.length);
  });

  test("a subscriber that cannot take a message is told why, and the others go on", async () => {
    const onError = vi.fn();
    const { source, join } = await start(LOOPBACK, { onError });
    const small = await join("t", { config: { limits: { messageSize: "64KiB" } } });
    const other = await join("t");
    for (const message of ["first", new Uint8Array(MIB)]) await source.publish("t", message);
    expect([await small.read(), await other.read()]).toEqual(["first", "first"]);
    expect(await failureOf(small.read())).toMatchObject({ code: "ERR_MESSAGE_TOO_LARGE" });
    expect(await other.read()).toHaveLength(MIB);
    expect(onError).toHaveBeenCalledOnce();
  });

  test("an end that is no publisher, or no subscriber, is refused", async () => {
    const listener = await listen(LOOPBACK, () => {});
    onTestFinished(() => listener.close());
    expect((await failureOf(subscribe(listener.contactAddress, "t"))).message).toContain(
      "not a publisher",
    );
    const onError = vi.fn();
    const { source } = await start(LOOPBACK, { onError });
    expect(await collect(await connect(source.contactAddress))).toEqual([]);
    const rude = await connect(source.contactAddress, { features });
    await rude.write({ topics: 5 });
    expect(await collect(rude)).toMatchObject([{ code: "ERR_PROTOCOL" }]);
    await until(() => onError.mock.calls.length === 2);
  });

  test("bad arguments are named", async () => {
    const { source } = await start(LOOPBACK);
    const at = source.contactAddress;
    const attempts: [Promise<unknown>, string][] = [
      [subscribe(at, []), "a topic's name"],
      [subscribe(at, "t", { keep: "newest" } as never), '"all" or "latest"'],
      [subscribe(at, "t", { kep: 1 } as never), '"kep"'],
      [subscribe(at, "t", { onGap() {} }), "without reconnect"],
      [publisher(LOOPBACK, { maxUnsentBytes: -1 }), "maxUnsentBytes"],
      [source.publish({ a: 1 } as never, 1), "a topic's name"],
      [source.publish("t", 1, { transfer: [] } as never), "transfer"],
    ];
    const errors = await Promise.all(attempts.map(([attempt]) => failureOf(attempt)));
    expect(errors).toMatchObject(
      attempts.map(([, text]) => ({
        code: "ERR_BAD_ARGUMENT",
        message: expect.stringContaining(text),
      })),
    );
  });
});
