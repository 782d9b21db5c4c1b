import { execFile, spawn } from "node:child_process";
import dns from "node:dns/promises";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import {
  type Handler,
  type ReplicaEvent,
  rpc,
  type RpcOptions,
  serve,
  type ServeOptions,
} from "@commyard/rpc";
import { expect, test, type TestContext, vi } from "vitest";
import { failureOf, gate, LOOPBACK, until } from "../rpc/support.ts";
import { repositoryRoot } from "../support/deps.ts";
import { NODE_WORKER, statesOf, times } from "./support.ts";

async function replica(
  { onTestFinished }: TestContext,
  name: string,
  {
    address = LOOPBACK,
    handlers,
    ...options
  }: ServeOptions & { address?: string; handlers?: Record<string, Handler> } = {},
) {
  const server = await serve(address, { name: () => name, ...handlers }, options);
  onTestFinished(() => server.close());
  return server;
}

function balanced({ onTestFinished }: TestContext, addresses: string[], options?: RpcOptions) {
  const events: ReplicaEvent[] = [];
  const peer = rpc(addresses, { onEvent: (event) => events.push(event), ...options });
  onTestFinished(() => peer.close());
  const names = async () =>
    [...new Set(await times(8, () => peer.call("name").then(String)))].sort().join();
  return {
    peer,
    events,
    names,
    reaches: (all: string) => until(async () => (await names()) === all),
  };
}

async function deadAddress() {
  const server = await serve(LOOPBACK, {});
  await server.close();
  return server.contactAddress;
}

test.concurrent("replicas on any backend share calls, and one that comes back gets them again", async (context) => {
  const addresses = [LOOPBACK, "shm://", "ws://127.0.0.1:0", "inproc://"];
  const servers = await times(4, (n) => replica(context, `${n}`, { address: addresses[n] }));
  const { peer, events, names, reaches } = balanced(
    context,
    servers.map((it) => it.contactAddress),
  );
  expect(statesOf(peer)).toBe("down,down,down,down");
  await reaches("0,1,2,3");
  const address = servers[0]!.contactAddress;
  const crossing = times(100, () => peer.call("name"));
  await servers[0]!.close();
  await crossing;
  expect(await names()).toBe("1,2,3");
  await replica(context, "new", { address });
  await until(() => statesOf(peer) === "ready,ready,ready,ready");
  await reaches("1,2,3,new");
  expect(events.filter((it) => it.address === address).map(({ type }) => type)).toEqual([
    "ready",
    "lost",
    "ready",
  ]);
});

test.concurrent("a frozen replica is left out, taken back when it answers, and holds up no close", async (context) => {
  const child = spawn(process.execPath, [NODE_WORKER, LOOPBACK]);
  context.onTestFinished(() => void child.kill("SIGKILL"));
  const [address] = await once(createInterface(child.stdout), "line");
  const healthy = await replica(context, "", { handlers: { pid: () => 0 } });
  const { peer } = balanced(context, [address, healthy.contactAddress], {
    config: { timeouts: { close: "1h" } },
  });
  await peer.call("pid");
  await until(() => statesOf(peer) === "ready,ready");
  child.kill("SIGSTOP");
  await until(() => statesOf(peer) === "silent,ready");
  expect(new Set(await times(40, () => peer.call("pid")))).toEqual(new Set([0]));
  child.kill("SIGCONT");
  await until(async () => (await times(2, () => peer.call("pid"))).includes(child.pid));
  child.kill("SIGSTOP");
  await peer.close();
});

test.concurrent("an idle peer with a dead replica does not keep its process alive", async (context) => {
  const addresses = [await deadAddress(), (await replica(context, "a")).contactAddress];
  const source = `import { rpc } from "@commyard/rpc";
    console.log(await rpc(${JSON.stringify(addresses)}).call("name"));`;
  const flags = ["--input-type=module", "--eval", source];
  const { stdout } = await promisify(execFile)(process.execPath, flags, { cwd: repositoryRoot });
  expect(stdout).toBe("a\n");
});

test("a host name stands for all its addresses, and is resolved again", async (context) => {
  const first = await replica(context, "1");
  const port = first.contactAddress.split(":").at(-1);
  for (const n of [2, 3]) await replica(context, `${n}`, { address: `tcp://127.0.0.${n}:${port}` });
  let hosts = [1, 2];
  const lookup = vi.spyOn(dns, "lookup");
  lookup.mockImplementation(
    async () => hosts.map((n) => ({ address: `127.0.0.${n}`, family: 4 })) as never,
  );
  context.onTestFinished(() => lookup.mockRestore());
  const { peer, reaches } = balanced(context, [`tcp://localhost:${port}`]);
  await reaches("1,2");
  hosts = [2, 3];
  await first.close();
  await reaches("2,3");
  expect(peer.stats.servers.map(({ address }) => address)).toEqual(
    hosts.map((n) => `tcp://127.0.0.${n}:${port}`),
  );
});

test("a peer whose calls may not wait still connects, at its first", async (context) => {
  const server = await replica(context, "only");
  const { peer } = balanced(context, [server.contactAddress], { maxQueued: 0 });
  expect([await peer.call("name"), await peer.call("name")]).toEqual(["only", "only"]);
});

test("calls fail when no server answers, also while the resolver hangs", async (context) => {
  const address = (await deadAddress()).replace("127.0.0.1", "localhost");
  const lookup = vi.spyOn(dns, "lookup");
  lookup.mockImplementation(() => new Promise(() => {}));
  lookup.mockResolvedValueOnce([{ address: "127.0.0.1", family: 4 }] as never);
  context.onTestFinished(() => lookup.mockRestore());
  // The dial outlasts the first round, in which the name is looked up again.
  const { peer } = balanced(context, [address], { timeoutMs: 1200 });
  const { code } = await failureOf(peer.call("name", {}, { timeoutMs: 10_000 }));
  expect(code).toBe("ERR_CONNECT_TIMEOUT");
});

test("a call that a full server refuses moves, and fails only if all refuse it", async (context) => {
  const { open, opened } = gate();
  const options = { maxConcurrent: 1, maxQueued: 0, handlers: { hold: () => opened } };
  const servers = await times(2, (n) => replica(context, `${n}`, options));
  const { peer, names, reaches } = balanced(
    context,
    servers.map((it) => it.contactAddress),
  );
  await reaches("0,1");
  const held: Promise<unknown>[] = [];
  const occupy = async (server) => {
    const other = rpc(server.contactAddress);
    context.onTestFinished(() => other.close());
    held.push(other.call("hold"));
    await until(() => server.stats.running === 1);
  };
  await occupy(servers[0]);
  expect(await names()).toBe("1");
  await occupy(servers[1]);
  expect(await failureOf(peer.call("name"))).toMatchObject({
    code: "ERR_RESOURCE_EXHAUSTED",
    mayHaveRun: false,
  });
  expect(servers[1]!.stats).toEqual({ running: 1, queued: 0, refused: 1, callers: 2 });
  open();
  await Promise.all(held);
});

test("calls fail, unsent, once no server can be reached", async (context) => {
  const { peer } = balanced(context, await times(2, deadAddress), { timeoutMs: 200 });
  expect(await failureOf(peer.call("name"))).toMatchObject({
    code: "ERR_CONNECT_TIMEOUT",
    mayHaveRun: false,
  });
  const late = await failureOf(peer.call("name", {}, { timeoutMs: 50 }));
  expect(late.message).toContain("could not connect");
});

test("a replica that refuses this peer is named in a warning and in stats", async (context) => {
  const [config, onError] = [{ secret: "known to this server alone" }, () => {}];
  const servers = [await replica(context, "0", { config, onError }), await replica(context, "1")];
  const warned = once(process, "warning");
  const { peer, names } = balanced(
    context,
    servers.map((it) => it.contactAddress),
  );
  expect(await names()).toBe("1");
  expect(await warned).toMatchObject([{ code: "COMMYARD_RPC_SERVER_UNUSABLE" }]);
  expect(peer.stats.servers[0]).toMatchObject({
    state: "down",
    error: { code: "ERR_UNAUTHORIZED" },
  });
});

test("an empty list, and the options of a list without one, are refused", () => {
  expect(() => rpc([])).toThrow("empty list");
  expect(() => rpc(LOOPBACK, { maxQueued: 1 })).toThrow("only with a list");
});

test("a signal that is given to rpc(), and not to a call, is warned of", ({ onTestFinished }) => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  rpc(LOOPBACK, { signal: new AbortController().signal } as RpcOptions);
  expect(warn.mock.calls[0]![0]).toContain("signal of rpc() has no effect");
});
