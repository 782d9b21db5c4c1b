import { once } from "node:events";
import { connect, registerType } from "@commyard/core";
import { rpc, serve } from "@commyard/rpc";
import { expect, test, vi } from "vitest";
import { blocking, collect, failureOf, LOOPBACK, rawServer, start, streamOf } from "./support.ts";

test("a call carries its arguments and gives the handler's result", async () => {
  const { peer } = await start({
    scale: ({ data, by }: { data: Float32Array; by: number }) => data.map((item) => item * by),
    nothing: () => {},
  });
  const scaled = await peer.call("scale", { data: Float32Array.of(1, 2), by: 3 });
  expect(scaled).toEqual(Float32Array.of(3, 6));
  expect(await peer.call("nothing")).toBeNull();
});

test("failures become ERR_REMOTE, and the connection stays usable", async () => {
  const { peer } = await start({
    fail: () => Promise.reject(new RangeError("too far")),
    unsendable: () => () => {},
    port: (_args, { comm }) => comm.peerAddress,
  });
  const before = await peer.call("port", {});
  await expect(peer.call("fail")).rejects.toMatchObject({
    code: "ERR_REMOTE",
    cause: { exception: "RangeError: too far" },
  });
  await expect(peer.call("unsendable")).rejects.toThrow("it is a function");
  await expect(peer.call("toString" as "fail")).rejects.toThrow("no handler named");
  expect(await peer.call("port", {})).toBe(before);
});

test("concurrent calls share at most maxConnections connections", async () => {
  const { peer } = await start(
    { tag: ({ n }, { comm }) => [n, comm.peerAddress] },
    { maxConnections: 3 },
  );
  const numbers = Array.from({ length: 50 }, (_, n) => n);
  const replies = await Promise.all(numbers.map((n) => peer.call("tag", { n })));
  expect(replies.map(([n]) => n)).toEqual(numbers);
  expect(new Set(replies.map(([, address]) => address)).size).toBeLessThanOrEqual(3);
});

test("a cancelled call frees its slot, tells the handler, and its reply reaches nobody", async () => {
  const { block, signals, entered } = blocking();
  const { peer } = await start({ block, two: () => 2 }, { maxConnections: 1 });
  const [running, waiting] = [new AbortController(), new AbortController()];
  const calls = [running, waiting].map(({ signal }) => peer.call("block", {}, { signal }));
  await entered();
  waiting.abort();
  running.abort();
  await Promise.all(
    calls.map((call) => expect(call).rejects.toMatchObject({ code: "ERR_ABORTED" })),
  );
  expect(await peer.call("two")).toBe(2);
  await vi.waitUntil(() => signals[0].aborted, 20_000);
  expect(signals).toHaveLength(1);
});

test.each(["peer", "server"] as const)("closing the %s fails calls in progress", async (side) => {
  const { block, signals, entered } = blocking();
  const ends = await start({ block });
  const failed = expect(ends.peer.call("block", {})).rejects.toMatchObject({
    code: "ERR_COMM_CLOSED",
  });
  await entered();
  await ends[side].close();
  await failed;
  await vi.waitUntil(() => signals[0].aborted, 20_000);
});

test("a call after the server restarted uses a new connection", async () => {
  const { peer, server } = await start({ run: () => 1 });
  expect(await peer.call("run")).toBe(1);
  await server.close();
  await start({ run: () => 2 }, {}, { address: server.listenAddress });
  expect(await peer.call("run")).toBe(2);
});

test("notifications arrive although the caller closes at once, and a failed one warns", async () => {
  const seen: number[] = [];
  const { peer } = await start({ note: ({ n }) => seen.push(n), fail: () => JSON.parse("{") });
  const warning = once(process, "warning");
  await peer.notify("fail");
  for (const n of [1, 2, 3]) await peer.notify("note", { n });
  await peer.close();
  await vi.waitFor(() => expect(seen).toEqual([1, 2, 3]), 20_000);
  expect((await warning)[0].code).toBe("COMMYARD_RPC_HANDLER_FAILED");
});

test("the server follows Dask's reserved keys, and drops a peer that sends no op", async () => {
  const onError = vi.fn();
  const { server } = await start({ args: (args) => args }, {}, { onError });
  for (const [request, reply] of [
    [{ op: "close" }, "OK"],
    [{ op: "args", a: 1, serializers: ["dask"], close: true }, { a: 1 }],
  ]) {
    const comm = await connect(server.contactAddress);
    await comm.write(request);
    const replies = [];
    for await (const message of comm) replies.push(message);
    expect(replies).toEqual([reply]);
  }
  const comm = await connect(server.contactAddress);
  await comm.write([1]);
  await expect(comm.read()).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" });
  expect(onError.mock.calls[0][0].message).toContain("other than a map");
});

test("bad arguments are refused before anything is sent", async () => {
  const { peer } = await start({ run: (args) => args });
  const refused = { code: "ERR_BAD_ARGUMENT" };
  await expect(peer.call("run", [1])).rejects.toMatchObject(refused);
  await expect(serve("tcp://127.0.0.1:0", { close() {} })).rejects.toMatchObject(refused);
  expect(() => rpc(peer.address, { maxConnections: 0 })).toThrow("maxConnections");
});

test("a thousand calls share one comm, and a slow one delays no other", async () => {
  const { block, entered } = blocking();
  const { peer } = await start({ block, tag: async ({ n }, { comm }) => [n, comm.peerAddress] });
  const slow = failureOf(peer.call("block", {}));
  await entered();
  const numbers = Array.from({ length: 1000 }, (_, n) => n);
  const replies = await Promise.all(numbers.map((n) => peer.call("tag", { n })));
  expect(replies.map(([n]) => n)).toEqual(numbers);
  expect(new Set(replies.map(([, address]) => address)).size).toBe(1);
  await peer.close();
  expect((await slow).code).toBe("ERR_COMM_CLOSED");
});

test("arguments of every kind are read when the call is made, although the dial is pending", async () => {
  class Cell {
    constructor(public value) {}
  }
  registerType({
    name: "test.Cell",
    test: (value) => value instanceof Cell,
    encode: ({ value }) => value,
    decode: (value) => new Cell(value),
  });
  const make = (n) => ({
    list: [n],
    map: new Map([["n", n]]),
    set: new Set([n]),
    date: new Date(n),
    floats: Float32Array.of(n),
    bytes: Buffer.of(n),
    view: new DataView(Uint8Array.of(9, n).buffer, 1),
    cell: new Cell(n),
  });
  const { peer } = await start({ echo: (args, { metadata }) => [args, metadata] });
  const [args, metadata] = [make(1), { user: "a" }];
  const echoed = peer.call("echo", args, { metadata });
  args.list[0] = args.floats[0] = args.bytes[0] = args.cell.value = 2;
  args.map.clear();
  args.set.clear();
  args.date.setTime(2);
  args.view.setUint8(0, 2);
  metadata.user = "b";
  const [got, gotMetadata] = await echoed;
  expect([got, got.view.getUint8(0), gotMetadata]).toEqual([make(1), 1, { user: "a" }]);
});

test("an argument that cannot be sent costs only its call, before and after the dial", async () => {
  const { peer } = await start({ echo: ({ value }) => value });
  const cycle = { left: {}, right: {} };
  cycle.left = cycle.right = cycle;
  for (let round = 0; round < 2; round++) {
    const controller = new AbortController();
    const bad = [() => {}, cycle].map((value) => failureOf(peer.call("echo", { value })));
    bad.push(failureOf(peer.call("echo", { value: Symbol() }, { signal: controller.signal })));
    controller.abort();
    expect(await peer.call("echo", { value: 1 })).toBe(1);
    const codes = (await Promise.all(bad)).map(({ code }) => code);
    expect(codes).toEqual([
      "ERR_UNSENDABLE",
      "ERR_UNSENDABLE",
      round ? "ERR_UNSENDABLE" : "ERR_ABORTED",
    ]);
  }
});

test("an error keeps its name, message, code and causes, and its stack only if allowed", async () => {
  const handlers = {
    fail() {
      const inner = new TypeError("inner", { cause: { rows: [1] } });
      throw Object.assign(new RangeError("too far", { cause: inner }), { code: "E_FAR" });
    },
  };
  const { cause } = await failureOf((await start(handlers)).peer.call("fail"));
  expect(cause).toBeInstanceOf(Error);
  expect(cause).toMatchObject({
    name: "RangeError",
    message: "too far",
    code: "E_FAR",
    stack: "RangeError: too far",
    traceback: "",
    cause: { name: "TypeError", stack: "TypeError: inner", cause: { rows: [1] } },
  });
  const { peer } = await start(handlers, {}, { exposeStacks: true });
  const exposed = (await failureOf(peer.call("fail"))).cause;
  for (const stack of [exposed.stack, exposed.traceback, exposed.cause.stack]) {
    expect(stack).toContain("calls.test.ts");
  }
});

test("whatever a handler throws, its caller gets an answer", async () => {
  const circular = new Error("round");
  circular.cause = circular;
  const thrown = [undefined, "text", Object.create(null), circular, new Error("\ud800")];
  thrown.push(new Error("odd", { cause: 1n }), Object.assign(new Error("x"), { name: 5 }));
  const { peer } = await start({ fail: ({ index }) => Promise.reject(thrown[index]) });
  for (const index of thrown.keys()) {
    expect((await failureOf(peer.call("fail", { index }))).code).toBe("ERR_REMOTE");
  }
});

test("operation and argument names are data", async () => {
  const { peer } = await start({ ["__proto__"]: (args) => Object.keys(args) });
  expect(await peer.call("__proto__", JSON.parse('{"__proto__": 1}'))).toEqual(["__proto__"]);
  await expect(peer.call("constructor")).rejects.toMatchObject({
    code: "ERR_REMOTE",
    cause: { code: "ERR_UNKNOWN_OPERATION" },
  });
});

test("a lost comm rejects its calls, which are not sent again, and the next share one dial", async () => {
  const { peer, accepted } = await rawServer();
  const lost = [failureOf(collect(peer.stream("a"))), failureOf(peer.call("b"))];
  const first = await accepted();
  await first.read();
  await first.read();
  first.abort();
  for (const { code, message } of await Promise.all(lost)) {
    expect([code, message]).toEqual(["ERR_COMM_CLOSED", expect.stringContaining(peer.address)]);
  }
  const next = ["c", "d", "e"].map((op) => peer.call(op));
  const second = await accepted(1);
  for (const _ of next) {
    const [, id, op] = await second.read();
    await second.write([1, id, op]);
  }
  expect(await Promise.all(next)).toEqual(["c", "d", "e"]);
});

test("a handler that writes to its comm never gives a caller another call's reply", async () => {
  const { peer } = await start({
    twice: (_args, { comm }) => comm.write("first").then(() => "second"),
    echo: ({ value }) => value,
  });
  expect((await failureOf(peer.call("twice", {}))).code).toBe("ERR_PROTOCOL");
  expect(await peer.call("echo", { value: 1 })).toBe(1);
});

test.each(["tcp://127.0.0.1:0", "shm://", "inproc://"])(
  "allocate and transfer work for arguments, results and items on %s",
  async (address) => {
    const given: Uint8Array[] = [];
    const filled = (allocate, value) => {
      given.push(new Uint8Array(allocate(2 ** 20)).fill(value));
      return given.at(-1);
    };
    const kept = new Uint8Array(2 ** 20);
    const handlers = {
      kept: () => kept,
      next: ({ x }, { allocate, reply }) => reply(filled(allocate, x[9] + 1), { transfer: true }),
      async *each({ xs }, context) {
        for await (const x of xs) yield handlers.next({ x }, context);
      },
    };
    const { peer } = await start(handlers, {}, { address });
    const transfer = { transfer: true };
    expect((await peer.call("next", { x: filled(peer.allocate, 1) }, transfer))[9]).toBe(2);
    const xs = streamOf([3, 5].map((value) => filled(peer.allocate, value)));
    expect((await collect(peer.stream("each", { xs }, transfer))).map((y) => y[9])).toEqual([4, 6]);
    await peer.call("kept", {}, transfer);
    expect([...given, kept].map(({ length }) => length)).toEqual([0, 0, 0, 0, 0, 0, 2 ** 20]);
  },
);

test("options that are unknown or of the wrong kind are refused", async () => {
  const { peer, server } = await start({ run: () => 1 });
  for (const refused of [
    peer.call("run", {}, { timeout: 5 }),
    peer.call("run", {}, { timeoutMs: 0 }),
    peer.notify("run", {}, { metadata: new Map() }),
    peer.notify("run", { items: streamOf([]) }),
    collect(peer.stream("run", {}, { transfer: [] })),
    peer.close({ drain: 5 }),
    server.close({ drainMs: -1 }),
    serve(LOOPBACK, {}, { maxConcurrent: 0 }),
    serve(LOOPBACK, {}, { maxQueued: 5 }),
    serve(LOOPBACK, {}, { middleware: () => {} }),
    serve(LOOPBACK, {}, { maxConcurency: 1 }),
  ].map(failureOf)) {
    expect((await refused).code).toBe("ERR_BAD_ARGUMENT");
  }
  expect(await peer.call("run")).toBe(1);
});

test("a peer's methods work when they are taken off it", async () => {
  const { peer } = await start({ one: () => 1 });
  expect(await { ...peer }.call("one")).toBe(1);
});

test("arguments may have the names that Dask reserves", async () => {
  const { peer } = await start({ echo: (args) => args });
  const args = { op: "add", reply: false, open: 1, close: 2 };
  expect(await peer.call("echo", args)).toEqual(args);
});
