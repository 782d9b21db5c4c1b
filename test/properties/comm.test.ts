import assert from "node:assert/strict";
import { Duplex } from "node:stream";
import { setImmediate as turn } from "node:timers/promises";
import fc from "fast-check";
import { test } from "vitest";
import { establishComm } from "../../packages/core/src/comm/establish.ts";
import type { Comm } from "../../packages/core/src/comm/types.ts";
import { defaultConfig } from "../support/default-config.ts";
import { nativeProtocol } from "../../packages/core/src/session/native-protocol.ts";
import { FrameReader } from "../../packages/core/src/stream/frame-reader.ts";
import { streamLink } from "../../packages/core/src/stream/stream-link.ts";
import {
  buffer,
  chunkSizes,
  chunksOf,
  edited,
  edits,
  frames,
  mayRefuse,
  message,
  Recorder,
  runs,
  WIRE_REFUSALS,
} from "./support.ts";

function toStream(messages: Buffer[][]) {
  return Buffer.concat(
    messages.flatMap((parts) => {
      const words = [0, parts.length, ...parts.map((part) => part.length)];
      return [new Uint8Array(BigUint64Array.from(words, BigInt).buffer), ...parts];
    }),
  );
}

/** As a socket does, reads straight into place whenever the reader offers one. */
function readAll(stream: Uint8Array, sizes: number[], recorder: Recorder) {
  const reader = new FrameReader(recorder);
  for (let chunk of chunksOf(stream, sizes)) {
    for (let target; chunk.length > 0 && (target = reader.directTarget());) {
      const count = Math.min(target.length, chunk.length);
      target.set(chunk.subarray(0, count));
      reader.advance(count);
      chunk = chunk.subarray(count);
    }
    assert.equal(reader.push(chunk, chunk.length), chunk.length);
  }
  return reader;
}

const messages = fc.array(frames, { minLength: 1, maxLength: 4 });

test("the frame reader gives the same messages under any chunking", () => {
  fc.assert(
    fc.property(messages, chunkSizes, (sent, sizes) => {
      const recorder = new Recorder();
      assert.ok(readAll(toStream(sent), sizes, recorder).betweenMessages);
      assert.deepEqual(recorder.messages, sent);
    }),
    runs(500),
  );
});

test("fuzz: the frame reader refuses damage alike under any chunking", async () => {
  await fc.assert(
    fc.asyncProperty(messages, edits, chunkSizes, async (sent, changes, sizes) => {
      const stream = edited(toStream(sent), changes);
      const [whole, cut] = [new Recorder(), new Recorder()];
      await mayRefuse(WIRE_REFUSALS, () => readAll(stream, [Infinity], whole));
      await mayRefuse(WIRE_REFUSALS, () => readAll(stream, sizes, cut));
      assert.deepEqual(cut.messages, whole.messages);
    }),
    runs(1500),
  );
});

/** One end of a connection that cuts what it carries into `sizes`, and breaks after `budget` bytes. */
class End extends Duplex {
  peer!: End;
  #wake = () => {};

  constructor(
    readonly sizes: number[],
    public budget: number,
  ) {
    super({ highWaterMark: 1024 });
  }

  override _read() {
    this.#wake();
  }

  override _write(bytes: Buffer, _encoding: string, done: () => void) {
    void this.#carry(bytes).then(done);
  }

  override _final(done: () => void) {
    this.peer.push(null);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void) {
    this.#wake();
    if (!this.writableFinished) setImmediate(() => this.peer.destroy());
    done(error);
  }

  async #carry(bytes: Buffer) {
    const { peer } = this;
    for (const chunk of chunksOf(bytes, this.sizes)) {
      if (chunk.length % 3 === 0) await turn();
      if (this.destroyed || peer.destroyed) return;
      peer.push(Buffer.from(chunk.subarray(0, this.budget)));
      if ((this.budget -= chunk.length) < 0) return void this.destroy(new Error("cut"));
      while (peer.readableLength > 4096 && !peer.destroyed) {
        await new Promise<void>((resolve) => (peer.#wake = resolve));
      }
    }
  }
}

async function commPair(sizes: number[], receiveQueue: number) {
  const ends = [new End(sizes, Infinity), new End(sizes, Infinity)];
  [ends[0].peer, ends[1].peer] = [ends[1], ends[0]];
  const config = { ...defaultConfig, limits: { ...defaultConfig.limits, receiveQueue } };
  const context = {
    backendName: "test",
    scheme: "test",
    config,
    peerProtocols: [nativeProtocol],
    loadDeviceMemory: async () => undefined,
  };
  const describe = () => ({ localLocation: "here", peerLocation: "there", transports: [] });
  const comms = await Promise.all(
    ends.map((end) => establishComm(streamLink(end, { describe }), context)),
  );
  return { comms, ends };
}

const queueBound = fc.constantFrom(1, 20_000, 2 ** 24);

async function readToEnd(comm: Comm, into: unknown[]) {
  for await (const value of comm) into.push(value);
}

test("after write and close everything arrives, under any chunking", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(message, { maxLength: 12 }),
      chunkSizes,
      queueBound,
      async (values, sizes, bound) => {
        const [writer, reader] = (await commPair(sizes, bound)).comms;
        const sent = values.map((value) => ({ value }));
        const received: unknown[] = [];
        await Promise.all([
          ...sent.map((it) => writer.write(it)),
          writer.close(),
          readToEnd(reader, received),
        ]);
        assert.deepEqual(received, sent);
        await reader.close();
      },
    ),
    runs(200),
  );
});

const step = fc.record({
  side: fc.nat(1),
  action: fc.oneof(
    { arbitrary: fc.constantFrom("write", "write", "read", "read", "wait"), weight: 12 },
    { arbitrary: fc.constantFrom("cancelled read", "cancelled write"), weight: 2 },
    fc.constantFrom("close", "close", "abort", "cut"),
  ),
  data: buffer,
});

test("whatever both ends do, every call settles and what arrives is a prefix", async () => {
  const steps = fc.array(step, { maxLength: 40, size: "max" });
  await fc.assert(
    fc.asyncProperty(steps, chunkSizes, queueBound, async (plan, sizes, bound) => {
      const { comms, ends } = await commPair(sizes, bound);
      const sides = comms.map((comm) => ({
        comm,
        writes: [] as { value: object; cancelled: boolean; resolved: boolean }[],
        received: [] as object[],
        wasClosed: false,
      }));
      const calls: Promise<unknown>[] = [];
      const track = (call: Promise<unknown>) =>
        calls.push(mayRefuse(["ERR_COMM_CLOSED", "ERR_ABORTED"], () => call));

      for (const [index, { side: which, action, data }] of plan.entries()) {
        const side = sides[which];
        const { comm } = side;
        const cancel = action.startsWith("cancelled") ? new AbortController() : undefined;
        const options = { signal: cancel?.signal };
        if (action.endsWith("write")) {
          const write = {
            value: { index, data },
            cancelled: cancel !== undefined,
            resolved: false,
          };
          side.writes.push(write);
          track(comm.write(write.value, options).then(() => (write.resolved = true)));
        } else if (action.endsWith("read")) {
          track(comm.read<object>(options).then((value) => side.received.push(value)));
        } else if (action === "close") track(comm.close());
        else if (action === "abort") comm.abort();
        else if (action === "cut") ends[which].budget = data.length;
        else for (let count = 0; count <= data.length % 8; count++) await turn();
        cancel?.abort();
        assert.ok(comm.closed || !side.wasClosed, "closed is final");
        side.wasClosed = comm.closed;
      }
      track(sides[0].comm.close());
      track(readToEnd(sides[1].comm, sides[1].received));
      await Promise.all(calls);
      await mayRefuse(["ERR_COMM_CLOSED"], () => sides[1].comm.close());

      const broken = plan.some(({ action }) =>
        ["abort", "cut", "cancelled write"].includes(action),
      );
      for (const [which, { writes }] of sides.entries()) {
        const { received } = sides[1 - which];
        const indexOf = (value: object) => (value as { index: number }).index;
        const arrived = new Set(received.map(indexOf));
        const sent = writes.filter(
          (it) => !it.cancelled || it.resolved || arrived.has(indexOf(it.value)),
        );
        assert.deepEqual(
          received,
          sent.slice(0, received.length).map(({ value }) => value),
        );
        const readerStayed = !plan.some(({ side, action }) => side === 1 && action === "close");
        if (which === 0 && readerStayed && !broken) {
          assert.equal(received.length, writes.filter(({ resolved }) => resolved).length);
        }
      }
      assert.ok(comms.every((comm) => comm.closed));
    }),
    { ...runs(600), timeout: 25_000 },
  );
});
