// Messages that are made to cost much more than their bytes.
import { execFile } from "node:child_process";
import { setImmediate as nextTurn } from "node:timers/promises";
import { promisify } from "node:util";
import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { plainPeer } from "../dask/plain-peer.ts";
import { repositoryRoot } from "../support/deps.ts";

const MIB = 2 ** 20;
const words = (...values: number[]) => Buffer.from(BigUint64Array.from(values, BigInt).buffer);
const oneFrame = (body: Buffer) => Buffer.concat([words(0, 1, body.length), body]);

test("a length that is only claimed commits no memory", async () => {
  const peers = await Promise.all([1, 2, 3, 4].map(() => plainPeer()));
  const before = process.memoryUsage();
  for (const { socket } of peers)
    socket.write(Buffer.concat([words(0, 1, 1024 * MIB), Buffer.of(1)]));
  // One of the four may be in recycled memory, which V8 does not count.
  await expect
    .poll(() => process.memoryUsage().arrayBuffers - before.arrayBuffers)
    .toBeGreaterThan(3000 * MIB);
  expect(process.memoryUsage().rss - before.rss).toBeLessThan(64 * MIB);
});

test.each([
  ["a length past the limit", words(0, 1, 2 ** 50), "ERR_MESSAGE_TOO_LARGE"],
  ["a frame count past the limit", words(0, 2 ** 40), "ERR_MESSAGE_TOO_LARGE"],
  ["an array that claims 2^32 items", oneFrame(Buffer.from("ddffffffff01", "hex")), "ERR_PROTOCOL"],
  ["a million nested arrays", oneFrame(Buffer.alloc(MIB, 0x91)), "ERR_PROTOCOL"],
])("%s costs that comm, after the messages before it", async (_name, bytes, code) => {
  const { comm, socket } = await plainPeer();
  socket.write(Buffer.concat([oneFrame(Buffer.of(7)), bytes]));
  expect(await comm.read()).toBe(7);
  await expect(comm.read()).rejects.toMatchObject({ code });
  expect(comm.closed).toBe(true);
});

test("a compressed frame stops expanding at the limit", async () => {
  const { deliver } = await plainPeer({ limits: { messageSize: MIB } });
  const bomb = deflateSync(Buffer.alloc(64 * MIB), { level: 1 });
  await expect(deliver({ type: "bytes", compression: ["zlib"] }, bomb)).rejects.toMatchObject({
    code: "ERR_MESSAGE_TOO_LARGE",
  });
});

test("__proto__ from a peer is an ordinary key", async () => {
  const { comm, socket } = await plainPeer();
  socket.write(oneFrame(Buffer.from("\x81\xa9__proto__\x81\xa1x\x01", "latin1")));
  const message = await comm.read<object>();
  expect(Object.entries(message)).toEqual([["__proto__", { x: 1 }]]);
  expect(Object.getPrototypeOf(message)).toBe(Object.prototype);
});

test("the queue counts a message's objects, and not only its bytes", async () => {
  const { comm, socket } = await plainPeer({ limits: { receiveQueue: MIB } });
  // 60 kB on the wire, and megabytes of empty objects.
  const message = oneFrame(
    Buffer.concat([Buffer.of(0xdc, 0xea, 0x60), Buffer.alloc(60_000, 0x80)]),
  );
  const bytes = Buffer.concat([message, message, message, words(0, 0)]);
  await new Promise((resolve) => socket.write(bytes, resolve));
  await expect.poll(() => comm.stats.queuedBytes, { timeout: 20_000 }).toBeGreaterThan(MIB);
  // The rest is in the kernel, where a comm that still reads finds it within a few turns.
  for (let turn = 0; turn < 20; turn++) await nextTurn();
  expect(comm.stats.messagesReceived).toBe(1);
  // Had it read on to the malformed end, the comm would be over.
  await comm.write(1);
  for (let count = 0; count < 3; count++) expect(await comm.read()).toHaveLength(60_000);
  await expect(comm.read()).rejects.toMatchObject({ code: "ERR_PROTOCOL" });
});

test("objects that would not fit in the heap cost the comm, not the process", async () => {
  const program = `
    import { connect, listen } from "@commyard/core";
    const listener = await listen("inproc://", (comm) => comm.write(Array(4e6).fill({})));
    const comm = await connect(listener.contactAddress);
    await comm.read().catch((error) => console.log(error.code, error.message));
    await listener.close();`;
  const flags = ["--max-old-space-size=128", "--input-type=module", "--eval", program];
  const { stdout } = await promisify(execFile)(process.execPath, flags, { cwd: repositoryRoot });
  expect(stdout).toMatch(/^ERR_MESSAGE_TOO_LARGE .*--max-old-space-size/);
});
