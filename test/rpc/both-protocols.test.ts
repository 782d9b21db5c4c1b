// What must hold in the native protocol and in Dask's.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { connect } from "@commyard/core";
import { rpc, type RpcOptions, serve } from "@commyard/rpc";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startPython } from "../support/python.ts";
import { collect, failureOf, gate, LOOPBACK, start, until } from "./support.ts";

const handlers = {
  echo: ({ value }) => value,
  port: (_args, { comm }) => comm.peerAddress,
  never: () => new Promise(() => {}),
};

/** A caller that does not offer the native protocol is answered in Dask's. */
const withoutOffer = {
  connect: (address, { features: _features, ...options }) => connect(address, options),
};

function peerOf(address: string, options: RpcOptions = {}) {
  const peer = rpc(address, options);
  onTestFinished(() => peer.close());
  return peer;
}

describe.each(["native", "Dask's"] as const)("in the %s protocol", (protocol) => {
  async function open(options: RpcOptions = {}) {
    const server = await serve(LOOPBACK, handlers);
    const registry = protocol === "native" ? undefined : withoutOffer;
    onTestFinished(() => server.close().catch(() => {}));
    return { server, peer: peerOf(server.contactAddress, { ...options, registry }) };
  }

  test("a connection is used again", async () => {
    const { peer } = await open();
    await until(async () => (await peer.call("port")) === (await peer.call("port")));
  });

  test("arguments are read when the call is made", async () => {
    const { peer } = await open({ maxConnections: 2 });
    const value = { step: 0 };
    for (let round = 0; round < 2; round++) {
      const calls = [0, 1, 2, 3].map((step) => ((value.step = step), peer.call("echo", { value })));
      expect((await Promise.all(calls)).map(({ step }) => step)).toEqual([0, 1, 2, 3]);
    }
  });

  test("a call does not wait for notifications", async () => {
    const { peer } = await open();
    for (let n = 0; n < 5; n++) await peer.notify("never");
    expect(await peer.call("echo", { value: 1 })).toBe(1);
    await peer.close();
  });

  test("a call that times out names its operation and the address", async () => {
    const { peer } = await open();
    for (const options of [{ timeoutMs: 30 }, { signal: AbortSignal.timeout(60) }]) {
      const { message } = await failureOf(peer.call("never", {}, options));
      expect(message).toContain(`"never" to ${peer.address}`);
    }
  });

  test("streams and metadata need the native protocol, and say so", async () => {
    const { peer } = await open();
    if (protocol === "native") {
      return expect(await collect(peer.stream("echo", { value: [1] }))).toEqual([1]);
    }
    await expect(collect(peer.stream("echo"))).rejects.toThrow("speaks only Dask's protocol");
    const warning = once(process, "warning");
    expect(await peer.call("echo", { value: 1 }, { metadata: { a: 1 } })).toBe(1);
    expect((await warning)[0].code).toBe("COMMYARD_RPC_METADATA_DROPPED");
  });

  test("once the server is dead, all waiting calls fail with the same dial", async () => {
    const { peer, server } = await open({ maxConnections: 4, timeoutMs: 300 });
    await until(() => peer.call("port").catch(() => false));
    const calls = () => Array.from({ length: 80 }, () => failureOf(peer.call("never")));
    const inProgress = calls();
    await server.close();
    const sent = (await Promise.all(inProgress)).filter(({ mayHaveRun }) => mayHaveRun);
    expect(sent.length).toBeLessThanOrEqual(4);
    const failures = new Set(await Promise.all(calls()));
    expect([...failures].map(({ code }) => code)).toEqual(["ERR_CONNECT_TIMEOUT"]);
  });

  test("large arguments are taken when the call is made", async () => {
    const { peer } = await open({ maxConnections: 2 });
    const value = new Uint8Array(3 * 2 ** 20);
    for (let round = 0; round < 2; round++) {
      const calls = [1, 2, 3, 4].map((n) => peer.call("echo", { value: value.fill(n) }));
      expect((await Promise.all(calls)).map((got) => got.at(-1))).toEqual([1, 2, 3, 4]);
    }
  });

  test("only Dask's reserves three names", async () => {
    const { peer } = await open();
    const call = peer.call("echo", { value: 1, close: 2 });
    if (protocol === "native") return expect(await call).toBe(1);
    expect(await failureOf(call)).toMatchObject({ code: "ERR_BAD_ARGUMENT", mayHaveRun: false });
  });
});

test("calls whose timeout is shorter than the dial come to succeed", async () => {
  const { server } = await start({ one: () => 1 });
  const { open, opened } = gate();
  const registry = { connect: vi.fn((...all) => opened.then(() => connect(...all))) };
  const peer = peerOf(server.contactAddress, { registry });
  expect((await failureOf(peer.call("one", {}, { timeoutMs: 1 }))).code).toBe("ERR_CALL_TIMEOUT");
  const next = peer.call("one");
  open();
  expect(await next).toBe(1);
  expect(registry.connect).toHaveBeenCalledOnce();
});

test("a dial ends soon after the last call that waited for it", async () => {
  const { open, opened } = gate();
  const connect = (_address, { signal }) =>
    once(signal, "abort")
      .then(open)
      .then(() => gate().opened);
  await failureOf(peerOf(LOOPBACK, { registry: { connect } }).call("a", {}, { timeoutMs: 1 }));
  expect(await opened).toMatchObject([{ type: "abort" }]);
});

test("a caller in Dask's protocol gets an error's code, a refusal, and a drained reply", async () => {
  const { open, opened } = gate();
  let entered = false;
  const handlers = {
    fail: () => Promise.reject(Object.assign(new RangeError("too far"), { code: "E_FAR" })),
    slow: () => ((entered = true), opened),
  };
  const { server } = await start(handlers, {}, { maxConcurrent: 1, maxQueued: 0 });
  const [first, second] = await Promise.all([1, 2].map(() => connect(server.contactAddress)));
  await first.write({ op: "fail" });
  expect(await first.read()).toMatchObject({
    exception_text: "RangeError: too far [E_FAR]",
    code: "E_FAR",
  });
  await first.write({ op: "slow" });
  await until(() => entered);
  await second.write({ op: "slow" });
  expect(await second.read()).toMatchObject({ code: "ERR_RESOURCE_EXHAUSTED" });
  const closed = server.close({ drainMs: 60_000 });
  expect(await collect(second)).toEqual([]);
  open("done");
  expect(await collect(first)).toEqual(["done"]);
  await closed;
});

test("a Python server's stray message is dropped, and its caller gets an error's code", async () => {
  const python = startPython();
  onTestFinished(python.stop);
  const fail = () => Promise.reject(Object.assign(new Error("no"), { code: "E_NO" }));
  const { server } = await start({ fail });
  const [address, text] = await python.run(
    `
    from distributed.core import Server, rpc
    async def twice(comm):
        await comm.write("first")
        return "second"
    server = Server({"twice": twice})
    await server.listen("tcp://127.0.0.1:0")
    try:
        async with rpc(node) as peer:
            await peer.fail()
    except Exception as error:
        text = str(error)
    [server.address, text]`,
    { node: server.contactAddress },
  );
  expect(text).toBe("Error: no [E_NO]");
  const peer = peerOf(address);
  const warning = once(process, "warning");
  let comm;
  const keep = (message) => (comm = message.comm);
  subscribe("commyard:comm:open", keep);
  expect(await peer.call("twice").finally(() => unsubscribe("commyard:comm:open", keep))).toBe(
    "first",
  );
  await until(() => comm.stats.messagesReceived === 2);
  expect(await peer.call("echo", { data: "own" })).toBe("own");
  expect((await warning)[0].code).toBe("COMMYARD_RPC_STRAY_MESSAGE");
});
