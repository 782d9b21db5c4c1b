import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { setTimeout as sleep } from "node:timers/promises";
import { Opaque } from "@commyard/core";
import { type Client, connectClient, Future } from "@commyard/dask";
import { rpc } from "@commyard/rpc";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { type DaskCluster, startDaskCluster } from "../support/dask-cluster.ts";
import { startPython } from "../support/python.ts";

const python = startPython();
let cluster: DaskCluster;
let client: Client;

beforeAll(async () => {
  cluster = await startDaskCluster();
  client = await connectClient({ schedulerFile: cluster.schedulerFile });
  await python.run(
    `
    import operator, time
    import distributed
    import numpy as np
    from distributed import Client, Queue, Variable
    client = await Client(address, asynchronous=True)
    await client.wait_for_workers(1)`,
    { address: cluster.address },
  );
});
afterAll(async () => {
  await client?.close();
  await Promise.all([python.stop(), cluster?.stop()]);
});

async function stateOf({ key }: { key: unknown }) {
  const states = await client.scheduler.call("get_task_status", { keys: [key] });
  return Object.values(states as object)[0];
}
const freed = (future: { key: unknown }) =>
  vi.waitUntil(async () => (await stateOf(future)) === null, 20_000);
const soon = () => ({ signal: AbortSignal.timeout(100) });
const aborted = { code: "ERR_ABORTED" };

test("identity and metadata", async () => {
  const identity = await client.identity();
  expect([identity.type, Object.keys(identity.workers).length]).toEqual(["Scheduler", 1]);
  await client.setMetadata(["a", "b"], { n: 1 });
  expect(await python.run("await client.get_metadata(['a', 'b'])")).toEqual({ n: 1 });
  expect(await client.getMetadata("a")).toEqual({ b: { n: 1 } });
  expect(await client.getMetadata(["a", "absent"])).toBeNull();
});

test("a Python exception becomes ERR_REMOTE with its traceback", async () => {
  await using scheduler = rpc(cluster.address);
  await expect(scheduler.call("get_metadata", { keys: ["absent"] })).rejects.toMatchObject({
    code: "ERR_REMOTE",
    cause: { exception: "KeyError('absent')", traceback: expect.stringContaining("get_metadata") },
  });
});

test("a worker's address is refused as not a scheduler", async () => {
  const [worker] = Object.keys((await client.identity()).workers);
  await expect(connectClient(worker)).rejects.toThrow("not a Dask scheduler");
});

describe("scatter and gather", () => {
  test("values come back as they went", async () => {
    const values = [
      Float32Array.of(1, 2),
      { data: BigInt64Array.of(1n, 2n, 3n, 4n), shape: [2, 2], dtype: "<i8" },
      Buffer.from("bytes"),
      { weights: Float64Array.of(1), step: 3 },
      { step: 3, weights: Float64Array.of(1) },
      [1, "two", null],
      1.5,
    ];
    const futures = await Promise.all(values.map((value) => client.scatter(value)));
    expect(await client.gatherAll(futures)).toEqual(values);
  });

  test("gather waits for a key that does not exist yet, then for its task", async () => {
    const gathered = client.gather("late");
    await sleep(100);
    await python.run(
      "late = client.submit(lambda: time.sleep(0.5) or np.ones(2, 'f4'), key='late')",
    );
    expect(await gathered).toEqual(Float32Array.of(1, 1));
    await python.run("del late");
    await freed({ key: "late" });
  });

  test("a tuple is a key", async () => {
    await client.scatter(7, { key: ["t", 0] });
    expect(
      await client.gatherAll([
        ["t", 0],
        ["t", 0],
      ]),
    ).toEqual([7, 7]);
  });

  test("what needs pickle is opaque, and can be scattered again", async () => {
    await python.run(
      "from fractions import Fraction; third = client.submit(Fraction, 1, 3, key='third')",
    );
    const opaque = await client.gather("third");
    expect(opaque).toBeInstanceOf(Opaque);
    await client.variable("third").set(await client.scatter(opaque));
    expect(await python.run("str(await (await Variable('third').get()))")).toBe("1/3");
  });

  test("a failed task rejects with its exception", async () => {
    await python.run("bad = client.submit(operator.getitem, [], 0, key='bad')");
    await expect(client.gather("bad")).rejects.toMatchObject({
      code: "ERR_REMOTE",
      message: expect.stringContaining("IndexError: list index out of range"),
    });
  });

  test("an exception class from a script is named, and so is a result that cannot be sent", async () => {
    await python.run(`
      import threading
      class Custom(Exception): pass
      def fail(): raise Custom()
      tasks = client.submit(fail, key="custom"), client.submit(threading.Lock, key="lock")`);
    await expect(client.gather("custom")).rejects.toThrow('failed on the cluster: "Custom"');
    await expect(client.gather("lock")).rejects.toThrow("Could not serialize object of type");
  });

  test("an option that does not exist is refused, and not waited past", async () => {
    await expect(client.gather("typo", { timeout: 5 })).rejects.toThrow('no option "timeout"');
    await expect(client.variable("typo").get({ timeoutMs: -1 })).rejects.toThrow("above 0");
  });

  test("a cancelled wait names its key", async () => {
    await expect(client.gather("typo", { signal: AbortSignal.timeout(1000) })).rejects.toThrow(
      '"typo", which the scheduler does not know',
    );
  });

  test("a value stays until its last Future is released, and its key can be used again", async () => {
    const [first, second] = [
      await client.scatter(1, { key: "k" }),
      await client.scatter(1, { key: "k" }),
    ];
    first.release();
    first.release();
    expect(await client.gather(second)).toBe(1);
    await expect(client.gather(first)).rejects.toThrow("was released");
    await expect(client.variable("v").set(first)).rejects.toThrow("was released");
    second.release();
    await freed(second);
    expect(await client.gather(await client.scatter(2, { key: "k" }))).toBe(2);
  });
});

describe("variables", () => {
  test("carry values and Futures both ways, and let go when deleted", async () => {
    const variable = client.variable<Future>("shared");
    const waiting = variable.get();
    await python.run(
      "await Variable('shared').set(await client.scatter(np.arange(2.0), hash=False))",
    );
    const future = await waiting;
    expect(future).toBeInstanceOf(Future);
    await variable.delete();
    expect(await client.gather(future)).toEqual(Float64Array.of(0, 1));
    future.release();
    await freed(future);

    await client.variable("plain").set({ a: Float32Array.of(5) });
    expect(await python.run("(await Variable('plain').get())['a'].tolist()")).toEqual([5]);
    expect(await client.variable("plain").get()).toEqual({ a: Float32Array.of(5) });
  });

  test("a get that timed out or was cancelled does not pin a later Future", async () => {
    const variable = client.variable("awaited");
    await expect(variable.get({ timeoutMs: 50 })).rejects.toMatchObject({
      code: "ERR_PEER_TIMEOUT",
    });
    await expect(variable.get(soon())).rejects.toMatchObject(aborted);
    const future = await client.scatter(1);
    await variable.set(future);
    future.release();
    await variable.delete();
    await freed(future);
  });
});

describe("queues", () => {
  test("keep call order, both ways", async () => {
    const queue = await client.queue("ordered");
    const items = Array.from({ length: 20 }, (_, index) => index);
    await Promise.all(items.map((item) => queue.put(item)));
    expect(await queue.size()).toBe(20);
    await python.run(`
      queue = await Queue("ordered")
      for item in await queue.get(batch=True): await queue.put(-item - 1)`);
    expect(await Promise.all(items.map(() => queue.get()))).toEqual(items.map((item) => -item - 1));
  });

  test("a get that was cancelled, or whose client closed, takes no item", async () => {
    const queue = await client.queue("patient");
    await expect(queue.get(soon())).rejects.toMatchObject(aborted);
    const other = await connectClient(cluster.address);
    const cut = expect((await other.queue("patient")).get()).rejects.toMatchObject({
      code: "ERR_COMM_CLOSED",
    });
    await sleep(100);
    await other.close();
    await cut;
    await queue.put("kept");
    expect(await queue.get()).toBe("kept");
  });

  test("a full queue makes put wait", async () => {
    const queue = await client.queue("short", { maxSize: 1 });
    await queue.put(1);
    const second = queue.put(2);
    expect(await Promise.race([second, sleep(200, "waiting")])).toBe("waiting");
    expect([await queue.get(), await queue.get(), await second]).toEqual([1, 2, undefined]);
  });
});

test("closing frees what the client held, and keeps what it handed over", async () => {
  const leaving = await connectClient(cluster.address);
  const [own, inVariable, inQueue] = await Promise.all([1, 2, 3].map((n) => leaving.scatter(n)));
  await leaving.variable("left").set(inVariable);
  await (await leaving.queue("left")).put(inQueue);
  await leaving.queue("unused");
  const inFlight = leaving.scatter(new Uint8Array(2 ** 24), { key: "in-flight" }).catch(() => {});
  await sleep(5);
  await leaving.close();
  await inFlight;

  const states = await Promise.all([own, { key: "in-flight" }, inVariable, inQueue].map(stateOf));
  expect(states).toEqual([null, null, "memory", "memory"]);
  await expect(client.scheduler.call("queue_qsize", { name: "unused" })).rejects.toThrow(
    "KeyError",
  );
  expect(await python.run("await (await (await Queue('left')).get())")).toBe(3);
  await expect(leaving.identity()).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" });
});

test("the loss of a worker or of the scheduler ends waits with a reason", async () => {
  const frail = await startDaskCluster({ workers: 0 });
  onTestFinished(frail.stop);
  await using lonely = await connectClient(frail.address);
  await expect(lonely.scatter(1, { timeoutMs: 50 })).rejects.toThrow("no running worker");

  const scattered = lonely.scatter(1, { workers: ["late"], timeoutMs: 60_000 });
  const worker = frail.addWorker("--name=late");
  const future = await scattered;
  await expect(
    lonely.scatter(1, { workers: ["late", "absent"], broadcast: true, timeoutMs: 50 }),
  ).rejects.toThrow('no running worker "absent"');
  const dependent = await lonely.submit("builtins.abs", [future], { workers: ["absent"] });
  await (await lonely.queue("unread")).put(1);
  await worker.stop();
  await expect(lonely.gather(future)).rejects.toThrow("no longer has");
  await expect(dependent.result()).rejects.toThrow("no longer has");

  const waits = [
    lonely.gather("never"),
    lonely.variable("never").get(),
    (await lonely.queue("never")).get(),
  ];
  const outcomes = Promise.allSettled(waits);
  await sleep(100);
  await frail.scheduler.stop();
  expect(await outcomes).toMatchObject(waits.map(() => ({ reason: { code: "ERR_COMM_CLOSED" } })));

  // Closing does not dial the dead scheduler, to ask after the queue, until its deadline.
  const retries = vi.fn();
  subscribe("commyard:connect:retry", retries);
  onTestFinished(() => void unsubscribe("commyard:connect:retry", retries));
  await lonely.close();
  expect(retries).not.toHaveBeenCalled();
});

test("an array that is refilled between calls arrives as it was at each", async () => {
  const array = new Float64Array(10_000);
  const [queue, variable] = [await client.queue("refilled"), client.variable("refilled")];
  const scattered = [1, 2].map((item) => client.scatter(array.fill(item)));
  const submitted = [3, 4].map((item) => client.submit("numpy.copy", [array.fill(item)]));
  const record = { item: 5 };
  const stored = [queue.put(record), variable.set(record)];
  record.item = 0;
  array.fill(0);
  await Promise.all(stored);
  const arrays = await client.gatherAll(await Promise.all([...scattered, ...submitted]));
  expect(arrays).toEqual([1, 2, 3, 4].map((item) => new Float64Array(10_000).fill(item)));
  expect([await queue.get(), await variable.get(), array.length]).toEqual([
    { item: 5 },
    { item: 5 },
    10_000,
  ]);
});
