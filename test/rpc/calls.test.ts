import { once } from "node:events";
import { connect } from "@commyard/core";
import { rpc, serve } from "@commyard/rpc";
import { expect, test, vi } from "vitest";
import { blocking, start } from "./support.ts";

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
  await expect(peer.call("run", { op: "other" })).rejects.toMatchObject(refused);
  await expect(peer.call("run", [1])).rejects.toMatchObject(refused);
  await expect(serve("tcp://127.0.0.1:0", { close() {} })).rejects.toMatchObject(refused);
  expect(() => rpc(peer.address, { maxConnections: 0 })).toThrow("maxConnections");
});
