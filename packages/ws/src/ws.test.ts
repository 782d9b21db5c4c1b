import { randomBytes } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type Comm, type ConfigOptions, connect, listen, release } from "@commyard/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";

/** {"compression": nil, "pickle-protocol": 5} */
const PLAIN_HANDSHAKE = Buffer.from("\x82\xabcompression\xc0\xafpickle-protocol\x05", "latin1");
const count = (frames: number) => BigUint64Array.of(BigInt(frames));

async function start(config: ConfigOptions = {}) {
  const [comms, errors]: [Comm[], Error[]] = [[], []];
  const onError = (error: Error) => void errors.push(error);
  const listener = await listen("ws://127.0.0.1:0", (comm) => comms.push(comm), {
    config,
    onError,
  });
  onTestFinished(() => {
    for (const comm of comms) comm.abort();
    return listener.close();
  });
  return {
    address: listener.contactAddress,
    accepted: (index = 0) => vi.waitUntil(() => comms[index], 20_000),
    firstError: () => vi.waitUntil(() => errors[0], 20_000),
  };
}

/** A peer that speaks only Dask's plain protocol. */
async function plainPeer(address: string, options = {}) {
  const socket = new WebSocket(address, options);
  onTestFinished(() => socket.terminate());
  const received: Buffer[] = [];
  socket.on("message", (data: Buffer) => received.push(data));
  await once(socket, "open");
  socket.send(count(1));
  socket.send(PLAIN_HANDSHAKE);
  return { socket, received };
}

describe("WebSocket size limits", () => {
  const config = { ws: { shard: "1KiB", maxPayload: "2KiB" } };

  test.for([
    ["both ends", config, config],
    ["the listener", config, {}],
    ["the dialler", {}, config],
  ] as const)("a small cap on %s does not limit messages", async ([, listening, dialling]) => {
    const { address, accepted } = await start(listening);
    const comm = await connect(address, { config: dialling });
    const message = {
      bytes: randomBytes(65_536),
      text: "x".repeat(65_536),
      many: Array.from({ length: 300 }, (_, index) => new Uint8Array(index % 2)),
    };
    for (const [from, to] of [
      [comm, await accepted()],
      [await accepted(), comm],
    ]) {
      await from.write(message);
      expect(await to.read()).toEqual(message);
    }
  });

  test("a Dask peer gets shards, and no compression extension", async () => {
    const { address, accepted } = await start(config);
    const { socket, received } = await plainPeer(address, { maxPayload: 2048 });
    await (await accepted()).write(new Uint8Array(65_536));
    await vi.waitUntil(() => received.length === 5 + 64, 20_000);
    expect(received.slice(5).every((shard) => shard.length === 1024)).toBe(true);
    expect(socket.extensions).toBe("");
  });

  test("an oversized WebSocket message ends only its own comm", async () => {
    const { address, accepted } = await start(config);
    const { socket } = await plainPeer(address);
    const victim = await accepted();
    await using other = await connect(address);
    socket.send(count(1));
    socket.send(Buffer.alloc(4096));
    await expect(victim.read()).rejects.toMatchObject({
      code: "ERR_MESSAGE_TOO_LARGE",
      message: expect.stringContaining("ws.max-payload"),
    });
    await other.write(1);
    expect(await (await accepted(1)).read()).toBe(1);
  });

  test("a peer's refusal of a large WebSocket message names ws.shard", async () => {
    const { address, accepted } = await start();
    (await plainPeer(address, { maxPayload: 2048 })).socket.on("error", () => {});
    const comm = await accepted();
    await comm.write(new Uint8Array(4096));
    await expect(comm.read()).rejects.toThrow("Lower ws.shard");
  });

  test("a stranger cannot make the listener buffer an endless handshake", async () => {
    const { address, firstError } = await start();
    const socket = new WebSocket(address).on("error", () => {});
    await once(socket, "open");
    socket.send(count(1));
    socket.send(Buffer.alloc(2 ** 20), { fin: false });
    expect((await firstError()).message).toContain("not a commyard or Dask handshake");
  });
});

describe("origins", () => {
  test("web pages are refused by default, even one that names the listener's own host", async () => {
    const { address, firstError } = await start();
    for (const origin of ["https://page.example", "null", address.replace("ws", "http")]) {
      await expect(plainPeer(address, { origin })).rejects.toThrow("403");
    }
    expect((await firstError()).message).toContain("ws.allowed-origins");
  });

  test("ws.allowed-origins admits those it lists, however they are written", async () => {
    const { address, accepted } = await start({
      ws: { allowedOrigins: ["HTTPS://Page.example:443/"] },
    });
    await plainPeer(address, { origin: "https://page.example" });
    expect((await accepted()).info.peer).toBe("dask");
    await expect(plainPeer(address, { origin: "http://page.example" })).rejects.toThrow("403");
    await expect(start({ ws: { allowedOrigins: ["page.example"] } })).rejects.toThrow(
      "not an origin",
    );
  });
});

test.for([
  ["text", ["hello"]],
  ["a short count", [Buffer.alloc(3)]],
  ["no frames", [count(0)]],
] as const)("a peer that sends %s is a protocol error", async ([, payloads]) => {
  const { address, accepted } = await start();
  const { socket } = await plainPeer(address);
  for (const payload of payloads) socket.send(payload);
  await expect((await accepted()).read()).rejects.toMatchObject({ code: "ERR_PROTOCOL" });
});

test("large arrays arrive each in a buffer of its own, which release detaches", async () => {
  const { address, accepted } = await start();
  const [comm, far] = [await connect(address), await accepted()];
  const sent = [70_000, 100, 300_000, 3_000_000].map((size) => randomBytes(size));
  const [received] = await Promise.all([far.read<Buffer[]>(), comm.write(sent)]);
  expect(received.map((bytes, index) => bytes.equals(sent[index]!))).not.toContain(false);
  expect(received.map((bytes) => bytes.buffer.byteLength)).toEqual(
    sent.map(({ length }) => length),
  );
  release(received);
  expect(received.map(({ length }) => length)).toEqual([0, 100, 0, 0]);
  comm.abort();
});

test("what a Dask peer sent just before closing is read, and the end is clean", async () => {
  const { address, accepted } = await start({ limits: { receiveQueue: 1 } });
  const { socket } = await plainPeer(address);
  for (const payload of [1, 2, 3].flatMap((n) => [count(1), Buffer.of(n)])) socket.send(payload);
  socket.close();
  const messages = [];
  for await (const message of await accepted()) messages.push(message);
  expect(messages).toEqual([1, 2, 3]);
});

test("a reader that stops slows the writer, and loses nothing", async () => {
  const { address, accepted } = await start({ limits: { receiveQueue: "64KiB" } });
  const comm = await connect(address);
  let written = 0;
  const writing = (async () => {
    for (; written < 1000; written++) await comm.write(Buffer.alloc(65_536, written));
    await comm.close();
  })();
  const reader = await accepted();
  await vi.waitUntil(() => reader.stats.queuedBytes >= 65_536, 20_000);
  // A writer that can go on does so within a few turns, however slow the machine is.
  for (let before = -1; written !== before;) {
    before = written;
    for (let turn = 0; turn < 20; turn++) await nextTurn();
  }
  expect(written).toBeLessThan(1000);
  let read = 0;
  for await (const bytes of reader) expect((bytes as Buffer).at(-1)).toBe(read++ % 256);
  await writing;
  expect(read).toBe(1000);
});

test("peers of other protocols are named at once", async () => {
  const { address, firstError } = await start();
  await expect(connect(address.replace("ws", "tcp"))).rejects.toThrow("HTTP or WebSocket");
  expect((await firstError()).message).toContain("did not ask for a WebSocket");
  expect((await fetch(address.replace("ws", "http"))).status).toBe(426);

  await using tcp = await listen("tcp://127.0.0.1:0", () => {}, { onError() {} });
  await expect(connect(tcp.contactAddress.replace("tcp", "ws"))).rejects.toThrow("ws:// listener");

  const web = http.createServer((_request, response) => response.writeHead(404).end());
  await once(web.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void web.close());
  const { port } = web.address() as AddressInfo;
  await expect(connect(`ws://127.0.0.1:${port}`)).rejects.toThrow("HTTP status 404");
});
