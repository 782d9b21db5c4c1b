import { release } from "@commyard/core";
import { serve } from "@commyard/rpc";
import { tableFromArrays } from "apache-arrow";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { dataPython, peerPython } from "../support/deps.ts";
import { isPatterned, patterned, spawnHandlers, startPython } from "./support.ts";

const MIB = 2 ** 20;

// From 3.12 a handler starts within the read of its call, so both ways need the tests.
describe.each([
  ["the oldest Python", peerPython],
  ["the newest Python", dataPython],
])("%s as a child", (_name, python) => {
  let child;
  beforeAll(async () => void (child = await spawnHandlers(python())));
  afterAll(() => child.close());
  const evaluate = (source: string, value?: unknown) => child.call("evaluate", { source, value });
  const happened = (event: string) =>
    expect.poll(() => evaluate("events"), { timeout: 30_000 }).toContain(event);

  test("meets on shm, and imports no library before it is needed", async () => {
    expect(await child.call("transport")).toBe("shm");
    await child.call("echo", { value: { at: new Date(), bytes: Buffer.alloc(MIB) } });
    expect(await child.call("imported")).toEqual([]);
  });

  test.each([
    [Float32Array, "float32", "<f4"],
    [Uint8Array, "uint8", "|u1"],
    [Uint8Array, "u1", "|u1"],
  ])("reads an NDArray of %o whose dtype is spelled %s", async (Class, spelled, dtype) => {
    const array = { data: Class.of(1, 2), shape: [2, 1] };
    expect(await child.call("echo", { value: { ...array, dtype: spelled } })).toEqual({
      ...array,
      dtype,
    });
  });

  test("gives values back as they were sent", async () => {
    const value = {
      deep: [{ x: Float32Array.of(1, 2), at: new Date(1_700_000_000_123) }],
      matrix: { data: Int16Array.of(1, 2, 3, 4), shape: [2, 2], dtype: "<i2" },
      numbers: [2n ** 70n, 2n ** 60n + 1n, -(2n ** 60n), 2 ** 53 - 1, 1.5, -0, Number.NaN],
      map: new Map([[1, "one"]]),
      set: new Set(["a"]),
      bytes: Buffer.from("hi"),
    };
    expect(await child.call("echo", { value })).toEqual(value);
  });

  const ndarray = (data, shape, dtype) => ({ data, shape, dtype });
  test.each([
    ["np.arange(4, dtype='i4').reshape(2, 2).T", ndarray(Int32Array.of(0, 2, 1, 3), [2, 2], "<i4")],
    ["np.arange(4, dtype='>f4')[::-2]", Float32Array.of(3, 1)],
    ["np.broadcast_to(np.uint8(5), 3)", Uint8Array.of(5, 5, 5)],
    ["np.array(1.5)", ndarray(Float64Array.of(1.5), [], "<f8")],
    ["np.zeros((0, 3), 'f4')", ndarray(new Float32Array(0), [0, 3], "<f4")],
    ["np.array([True, False])", ndarray(Uint8Array.of(1, 0), [2], "|b1")],
    ["np.array([1], 'M8[s]')", ndarray(BigInt64Array.of(1n), [1], "<M8[s]")],
    ["np.array(['a', 'b'], object)", ["a", "b"]],
    ["[np.int64(3), np.float32(0.5), np.bool_(1), np.str_('a')]", [3, 0.5, true, "a"]],
    ["np.datetime64('1970-01-02')", new Date(86_400_000)],
    ["np.complex64(1j)", { real: 0, imag: 1 }],
  ])("sends %s", async (source, expected) => {
    expect(await evaluate(source)).toEqual(expected);
  });

  test("carries Arrow tables both ways, and sends pandas' DataFrames and times", async () => {
    const x = Float64Array.from({ length: 10_000 }, (_, index) => index);
    const table = tableFromArrays({ x, city: Array.from(x, (n) => (n % 2 ? "Oslo" : "Osaka")) });
    const frame = await evaluate("value.to_pandas().assign(y=lambda f: f.x * 2)", table);
    expect(frame.get(9999).toJSON()).toEqual({ x: 9999, city: "Oslo", y: 19_998 });
    const zoneless = await evaluate(
      "__import__('pandas').Timestamp('2020-01-02 03:04:05.678901234')",
    );
    expect(zoneless).toEqual(new Date("2020-01-02T03:04:05.678Z"));
  });

  test.each([
    ["600 levels", "__import__('functools').reduce(lambda inner, _: [inner], range(600), 0)"],
    ["two columns of one name", "pa.table([[1], ['a']], names=['x', 'x'])"],
    ["a list_view", "pa.table({'x': pa.array([[1]], pa.list_view(pa.int8()))})"],
  ])("fails only that call for a result with %s, and keeps the child", async (_, source) => {
    const { pid } = child;
    const bad = evaluate(`(lambda pa: {'part': ${source}})(__import__('pyarrow'))`);
    const next = child.call("echo", { value: 1 });
    await expect(bad).rejects.toMatchObject({
      code: "ERR_UNDECODABLE",
      message: expect.stringContaining("result.part"),
    });
    expect([await next, child.pid]).toEqual([1, pid]);
  });

  test("fails only that call for a value that the other side cannot hold", async () => {
    await expect(evaluate("{'a': [0, {'b': object()}]}")).rejects.toMatchObject({
      cause: { code: "ERR_UNSENDABLE", message: expect.stringContaining("result.a[1].b") },
    });
    await expect(child.call("echo", { value: new Set([{}]) })).rejects.toMatchObject({
      cause: { code: "ERR_UNDECODABLE" },
    });
    expect(await child.call("echo", { value: 1 })).toBe(1);
  });

  test("an exception arrives with its type, message, traceback and cause", async () => {
    await expect(child.call("fail")).rejects.toMatchObject({
      code: "ERR_REMOTE",
      cause: {
        name: "KeyError",
        message: "'width'",
        traceback: expect.stringMatching(/handlers\.py", line \d+, in fail/),
        cause: { name: "ValueError" },
      },
    });
  });

  test("an array stays where Node wrote it for as long as any view of it lives", async () => {
    const send = (source, seed) => {
      const value = patterned(child.allocate(MIB), seed);
      return child.call("evaluate", { source, value }, { transfer: true });
    };
    const address = "value.__array_interface__['data'][0]";
    const first = await send(`kept.append(memoryview(value[4:].view('u1'))) or ${address}`, 100);
    const others = [];
    for (let seed = 0; seed < 8; seed++) others.push(await send(address, seed));
    expect(others).not.toContain(first);
    expect(new Set(others).size).toBeLessThan(4);
    expect(await evaluate("int(np.frombuffer(kept.pop(), 'u4')[0])")).toBe(104);
  });

  test("hands a received array back, and transfers one that it allocated", async () => {
    const x = patterned(child.allocate(MIB), 7);
    const back = await child.call("hand_back", { x }, { transfer: true });
    expect(isPatterned(back, MIB / 4, 7)).toBe(true);
    release(back);
    const { data, shape } = await child.call("allocated", { length: MIB });
    expect([shape, data[0], data.at(-1)]).toEqual([[2, MIB / 2], 3, 3]);
  });

  test("answers many calls at once, of many sizes", async () => {
    const lengths = Array.from({ length: 200 }, (_, index) => 4 ** (index % 10));
    const echoes = lengths.map(async (length, seed) => {
      const value = patterned(new ArrayBuffer(4 * length), seed);
      return isPatterned(await child.call("echo", { value }), length, seed);
    });
    expect(await Promise.all(echoes)).not.toContain(false);
    const text = "x".repeat(3 * MIB);
    expect((await child.call("echo", { value: text })) === text).toBe(true);
  });

  test("a handler with a thread of its own stops no other call", async () => {
    const blocked = child.call("block");
    expect(await child.call("echo", { value: 1 })).toBe(1);
    await child.call("unblock");
    expect(await blocked).toBe(true);
  });

  test("a signal cancels a coroutine", async () => {
    const controller = new AbortController();
    const waiting = child.call("wait", { name: "a" }, { signal: controller.signal });
    await happened("a started");
    controller.abort();
    await expect(waiting).rejects.toMatchObject({ code: "ERR_ABORTED" });
    await happened("a ended");
  });

  test("calls that timed out behind a handler that blocks the loop never start", async () => {
    const first = child.call("hog", { seconds: 1 });
    const late = Array.from({ length: 48 }, () =>
      child.call("hog", { seconds: 0 }, { timeoutMs: 20 }).catch(({ code }) => code),
    );
    expect(new Set(await Promise.all(late))).toEqual(new Set(["ERR_CALL_TIMEOUT"]));
    await first;
    expect(await evaluate("events.count('hog')")).toBe(1);
  });

  test.each(["count", "count_async"])("leaving the loop closes the generator %s", async (name) => {
    let expected = 0;
    for await (const number of child.stream(name, { name })) {
      expect(number).toBe(expected);
      if (++expected === 1100) break;
    }
    await happened(`${name} ended`);
  });

  test("a plain function reads a stream with for", async () => {
    const numbers = (async function* () {
      for (let number = 0; number < 1100; number++) yield 1;
    })();
    expect(await child.call("total", { numbers })).toBe(1100);
  });

  test("a killed child fails its calls, leaves its arrays valid, and starts again", async () => {
    const held = await child.call("allocated", { length: MIB });
    const waiting = child.call("wait", { name: "b" });
    await happened("b started");
    process.kill(child.pid, "SIGKILL");
    await expect(waiting).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" });
    expect(held.data.at(-1)).toBe(3);
    expect(await child.call("echo", { value: 2 })).toBe(2);
  });
});

test("a script calls Node with the blocking client", async () => {
  const server = await serve("auto://127.0.0.1:0", {
    scale: ({ x, by }) => x.map((item) => item * by),
    words: ({ text }) => text.split(" "),
    async total({ numbers }) {
      let sum = 0;
      for await (const number of numbers) sum += number;
      return sum;
    },
    fail() {
      throw Object.assign(new RangeError("too far"), { code: "E_FAR" });
    },
  });
  onTestFinished(() => server.close());
  const { line, exited, stderr } = startPython("caller.py", [server.contactAddress]);
  expect([await line(), await line(), await line(), await line()]).toEqual([
    "[3. 3.]",
    "['a', 'b']",
    "4498500",
    "ERR_REMOTE RangeError: too far E_FAR",
  ]);
  expect([await exited, stderr()]).toEqual([[0, null], ""]);
});
