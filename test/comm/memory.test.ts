import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, release } from "@commyard/core";
import { describe, expect, onTestFinished, test } from "vitest";
import { BufferPool } from "../../packages/core/src/memory/pool.ts";
import { plainPeer } from "../dask/plain-peer.ts";
import { KiB, MiB, pair, runProgram, trip } from "./support.ts";

const transfer = { transfer: true };
const filled = (size, byte) => new Uint8Array(size).fill(byte);
const isAll = (bytes, size, byte) => bytes.length === size && bytes.every((it) => it === byte);

describe.each(["inproc://", "tcp://127.0.0.1:0"])("a transfer over %s", (address) => {
  test("detaches large and allocated buffers at once, even if the write has to wait", async () => {
    const [near, far] = await pair(address, { config: { limits: { receiveQueue: 1 } } });
    const sizes = [0, 100, 20 * KiB, 8 * MiB, 8 * MiB, 8 * MiB, 100 * KiB];
    const writes = sizes.map((size, index) => {
      const allocated = new Uint8Array(near.allocate(size)).fill(index);
      const [own, small] = [filled(40 * KiB, index), filled(10, index)];
      const halves = [own.subarray(0, 20 * KiB), own.subarray(20 * KiB)];
      const write = near.write({ allocated, halves, small }, transfer);
      expect([allocated.length, own.length, small.length]).toEqual([0, 0, 10]);
      return write;
    });
    for (const [index, size] of sizes.entries()) {
      const { allocated, halves } = await far.read();
      expect(isAll(allocated, size, index) && isAll(halves[1], 20 * KiB, index)).toBe(true);
    }
    await Promise.all(writes);
  });

  test("sends a received buffer on", async () => {
    const [near, far] = await pair(address);
    const received = await trip(near, far, filled(MiB, 3));
    const back = await trip(far, near, received, transfer);
    expect([received.length, isAll(back, MiB, 3)]).toEqual([0, true]);
  });

  test("leaves a buffer alone until an earlier write has read it", async () => {
    const [[near, far], [other, otherFar]] = [await pair(address), await pair(address)];
    const shared = filled(16 * MiB, 9);
    const writes = [near.write(shared), other.write(shared, transfer)];
    const received = await Promise.all([far.read(), otherFar.read(), ...writes]);
    expect(received.slice(0, 2).map((bytes) => isAll(bytes, 16 * MiB, 9))).toEqual([true, true]);
    expect(shared.length).toBe(0);
  });
});

test("a write that is refused takes nothing away", async () => {
  const [near] = await pair("inproc://", { config: { limits: { messageSize: MiB } } });
  const data = filled(600 * KiB, 1);
  await expect(near.write({ data, bad: Symbol() }, transfer)).rejects.toMatchObject({
    code: "ERR_UNSENDABLE",
  });
  await expect(near.write([data, data], transfer)).rejects.toMatchObject({
    code: "ERR_MESSAGE_TOO_LARGE",
  });
  await expect(near.write(data, { transfer: [data.buffer] })).rejects.toMatchObject({
    code: "ERR_BAD_ARGUMENT",
  });
  expect(data.length).toBe(600 * KiB);
});

test("memory that cannot be detached is sent as without a transfer", async () => {
  const [near, far] = await pair();
  const memories = [new SharedArrayBuffer(64 * KiB), new WebAssembly.Memory({ initial: 1 }).buffer];
  const views = memories.map((memory) => new Uint8Array(memory).fill(4));
  const received = await trip(near, far, views, transfer);
  expect([...received, ...views].every((bytes) => isAll(bytes, 64 * KiB, 4))).toBe(true);
});

test("a transfer to a Dask peer arrives whole, in shards", async () => {
  const { comm, readFrames } = await plainPeer({ shard: 20_000 });
  const data = filled(50_000, 5);
  await comm.write(data, transfer);
  expect(data.length).toBe(0);
  expect(isAll(Buffer.concat((await readFrames()).slice(2)), 50_000, 5)).toBe(true);
});

test("allocated memory never shows a message of another comm", async () => {
  const [[near, far], [other]] = [await pair(), await pair()];
  release(await trip(near, far, filled(333 * KiB, 0xee)));
  expect(isAll(new Uint8Array(other.allocate(333 * KiB)), 333 * KiB, 0)).toBe(true);
  for (const size of [-1, 1.5, "8"]) expect(() => other.allocate(size)).toThrow(/whole number/);
});

test("stats count messages, bytes, and what is queued at either end", async () => {
  const [near, far] = await pair("inproc://", { config: { limits: { receiveQueue: 1 } } });
  const writes = [1, 2, 3].map((byte) => near.write(filled(100 * KiB, byte)));
  await writes[0];
  expect(near.stats.queuedBytes).toBeGreaterThan(200 * KiB);
  expect(far.stats.queuedBytes).toBeGreaterThan(100 * KiB);
  await Promise.all([...writes, ...writes.map(() => far.read())]);
  const { bytesSent } = near.stats;
  expect(bytesSent - 300 * KiB).toBeLessThan(100);
  expect(near.stats).toMatchObject({ messagesSent: 3, messagesReceived: 0, queuedBytes: 0 });
  expect(far.stats).toMatchObject({
    messagesReceived: 3,
    bytesReceived: bytesSent,
    queuedBytes: 0,
  });
  expect(far.stats.copiedBytes).toBe(300 * KiB);
});

test("limits.total-receive-queue bounds all comms together, and blocks none that is read", async () => {
  const config = { limits: { totalReceiveQueue: MiB } };
  const pairs = [];
  for (let count = 0; count < 8; count++) pairs.push(await pair("inproc://", {}, { config }));
  const writes = pairs.flatMap(([near]) =>
    [1, 2, 3].map((byte) => near.write(filled(400 * KiB, byte))),
  );
  const held = () => pairs.reduce((sum, [, far]) => sum + far.stats.queuedBytes, 0);
  await new Promise(setImmediate);
  expect(held()).toBeGreaterThanOrEqual(MiB);
  for (const [, far] of pairs.toReversed()) {
    for (const byte of [1, 2, 3]) {
      expect(held()).toBeLessThan(MiB + 500 * KiB);
      expect((await far.read())[0]).toBe(byte);
    }
  }
  await Promise.all(writes);
});

describe.each(["inproc://", "tcp://127.0.0.1:0", "shm://"])("on %s", (address) => {
  test("allocate gives zeros, also in memory that held an earlier message", async () => {
    const [near, far] = await pair(address);
    for (const size of [200 * KiB, 200 * KiB, 100 * KiB, 400 * KiB, 200 * KiB]) {
      const bytes = new Uint8Array(near.allocate(size));
      expect(isAll(bytes, size, 0)).toBe(true);
      await near.write(bytes.fill(7), transfer);
      release(await far.read());
      await trip(far, near, "released");
    }
  });

  test("allocate with zero: false reuses memory as it is", async () => {
    const [near] = await pair(address);
    release(new Uint8Array(near.allocate(300 * KiB)).fill(7));
    expect(new Uint8Array(near.allocate(300 * KiB, { zero: false }))[0]).toBe(7);
    expect(() => near.allocate(1, { zeros: false })).toThrow('has no option "zeros"');
  });

  test("a received array fills its buffer, whatever was released before", async () => {
    const [near, far] = await pair(address);
    for (const size of [480_000, 400_000, 480_000, 1000, 900]) {
      const bytes = await trip(near, far, filled(size, 1));
      expect([bytes.byteOffset, bytes.buffer.byteLength]).toEqual([0, size]);
      release(bytes);
    }
  });
});

test("a writer is told the limit of a peer that has too little memory, and keeps the comm", async () => {
  const source = `
    import { listen } from "@commyard/core";
    const echo = async (comm) => { for await (const message of comm) await comm.write(message); };
    console.log((await listen("tcp://127.0.0.1:0", echo)).contactAddress);`;
  const node = [process.execPath, "--input-type=module", "-e", source];
  const peer = spawn("prlimit", [`--data=${1024 * MiB}`, ...node]);
  onTestFinished(() => void peer.kill());
  const address = String(await once(peer.stdout, "data")).trim();
  const status = readFileSync(`/proc/${peer.pid}/status`, "utf8");
  const bytesOf = (field) => KiB * Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)![1]);
  const reserved = bytesOf("VmData") - bytesOf("RssAnon");
  const comm = await connect(address);
  const refusal = await comm.write(new Uint8Array(900 * MiB)).catch((error) => error);
  expect(refusal.code).toBe("ERR_MESSAGE_TOO_LARGE");
  // Three quarters of the limit, less what Node has reserved, which moves a little as it runs.
  const limit = Number(/at the peer is (\d+)/.exec(refusal.message)?.[1]);
  expect(Math.abs(limit - 0.75 * (1024 * MiB - reserved))).toBeLessThan(16 * MiB);
  expect(await trip(comm, comm, "still here")).toBe("still here");
  await comm.close();
});

describe("the pool", () => {
  /** Gives how many of the sizes took fresh memory, and the most that the pool held. */
  function cycle(sizes) {
    const pool = new BufferPool(1024 * MiB);
    let fresh = 0;
    let mostHeld = 0;
    for (const size of sizes) {
      const before = pool.freeBytes;
      const frame = pool.allocate(size);
      if (frame[0] !== 0xa5 || pool.freeBytes === before) fresh++;
      frame[0] = 0xa5;
      pool.recycle(frame.buffer);
      mostHeld = Math.max(mostHeld, pool.freeBytes);
    }
    return { fresh, mostHeld };
  }

  test("keeps no more than a few buffers of sizes that keep growing", () => {
    const sizes = Array.from({ length: 150 }, (_, index) => 10e6 + index * 50_000);
    expect(cycle(sizes).mostHeld).toBeLessThan(4 * sizes.at(-1));
  });

  test("serves sizes that come in turn", () => {
    const sizes = Array.from({ length: 10 }, () => [MiB, 20 * MiB, 60 * MiB, 100 * KiB]).flat();
    expect(cycle(sizes).fresh).toBe(4);
  });
});

test("whatever its values, a message that would overflow the heap costs only its comm", async () => {
  const program = `
    import net from "node:net";
    import { once } from "node:events";
    import { connect } from "@commyard/core";
    const hex = (text) => Buffer.from(text, "hex");
    const counted = (type, count) => Buffer.concat([hex(type), hex(count.toString(16).padStart(8, 0))]);
    const list = (count, item) => Buffer.concat([counted("dd", count), Buffer.alloc(count * item.length, item)]);
    const text = (value) => Buffer.concat([counted("db", Buffer.byteLength(value)), Buffer.from(value)]);
    const distinct = (count, each) => {
      const bytes = Buffer.alloc(count * each.length, each);
      for (let at = 0; at < count; at++) bytes.writeUInt32BE(at, at * each.length + 1);
      return bytes;
    };
    const bodies = {
      strings: () => list(70_000, text("x".repeat(1000))),
      "wide strings": () => list(40_000, text("漢" + "x".repeat(1000))),
      "one string": () => Buffer.concat([counted("db", 6e7), Buffer.alloc(6e7, "漢" + "x".repeat(997))]),
      map: () => Buffer.concat([counted("df", 15e5), distinct(15e5, hex("ce0000000000"))]),
      set: () => Buffer.concat([hex("82a75f5f5365745f5fc3a761732d6c697374"), counted("dd", 3e6), distinct(3e6, hex("ce00000000"))]),
      "sparse objects": () => list(20_000, hex("81a43130323300")),
      buffers: () => list(1e6, hex("c400")),
      lists: () => list(3e6, hex("90")),
    };
    const framed = (body) => Buffer.concat([Buffer.from(BigUint64Array.of(0n, 1n, BigInt(body.length)).buffer), body]);
    const greeting = Buffer.from("\\x82\\xabcompression\\xc0\\xafpickle-protocol\\x05", "latin1");
    for (const [name, body] of Object.entries(bodies)) {
      const server = net.createServer((socket) => {
        socket.on("error", () => {}).resume().write(framed(greeting));
        socket.write(framed(body()));
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      const comm = await connect("tcp://127.0.0.1:" + server.address().port);
      console.log(name, await comm.read().then(() => "arrived", (error) => error.code));
      comm.abort();
      server.close();
    }`;
  const lines = (await runProgram(program, ["--max-old-space-size=64"])).split("\n");
  expect(lines).toHaveLength(8);
  expect(lines.filter((line) => !line.endsWith("ERR_MESSAGE_TOO_LARGE"))).toEqual([]);
});

test("a message is refused for what the program holds on the heap, but not for its garbage", async () => {
  const program = `
    import { connect, listen } from "@commyard/core";
    const message = Array(24_000).fill("x".repeat(1000));
    const listener = await listen("inproc://", async (comm) => {
      for await (const _ of comm) await comm.write(message);
    });
    const comm = await connect(listener.contactAddress);
    const fetch = () => comm.write(0).then(() => comm.read());
    for (let count = 0; count < 6; count++) await fetch().then(() => {});
    const kept = [];
    try {
      while (kept.length < 6) kept.push(await fetch());
    } catch (error) {
      console.log(error.code, kept.length > 0);
    }
    await listener.close();`;
  expect(await runProgram(program, ["--max-old-space-size=64"])).toBe("ERR_MESSAGE_TOO_LARGE true");
});

test("a transfer leaves a large buffer alone when the message has only a small view of it", async () => {
  const [near, far] = await pair();
  const received = await trip(near, far, filled(100 * KiB, 1));
  await trip(far, near, received.subarray(0, 16), transfer);
  expect(received.length).toBe(100 * KiB);
});

test("a small array is read when it is written, toward a Dask peer too", async () => {
  const { comm, readFrames } = await plainPeer();
  const counter = Uint8Array.of(1);
  const writes = [comm.write(filled(8 * MiB, 0)), comm.write(counter)];
  counter[0] = 2;
  await readFrames();
  expect([...(await readFrames())[2]]).toEqual([1]);
  await Promise.all(writes);
});

test("a message that was sent on by a write that waited needs no full collection", async () => {
  const source = `
    import { setTimeout } from "node:timers/promises";
    import { connect, listen } from "@commyard/core";
    const listener = await listen("tcp://127.0.0.1:0", async (comm) => {
      for await (const message of comm) await comm.write(message);
    });
    const comm = await connect(listener.contactAddress);
    const trip = (message) => comm.write(message).then(() => comm.read()).then(() => {});
    await trip(new Uint8Array(${8 * MiB}));
    await trip("displaces what the loop holds");
    for (let tries = 0; tries < 100 && process.memoryUsage().arrayBuffers > ${4 * MiB}; tries++) {
      gc({ type: "minor" });
      await setTimeout(10);
    }
    console.log(process.memoryUsage().arrayBuffers <= ${4 * MiB});
    process.exit();`;
  // With room to spare, V8 starts no collection of its own that would age the message.
  expect(await runProgram(source, ["--expose-gc", "--min-semi-space-size=32"])).toBe("true");
});
