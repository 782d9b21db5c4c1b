import assert from "node:assert/strict";
import { setImmediate as turn } from "node:timers/promises";
import fc from "fast-check";
import { describe, test } from "vitest";
import { LANE } from "../../packages/ucx-common/src/native/endpoint.ts";
import {
  BUFFER_BYTES,
  BulkSender,
  EAGER_BYTES,
  MAX_UNMATCHED_BUFFERS,
} from "../../packages/ucx-common/src/wire/bulk-sender.ts";
import { descriptorLayout } from "../../packages/ucx-common/src/wire/dask-layout.ts";
import { FastSender } from "../../packages/ucx-common/src/wire/fast-sender.ts";
import { FastWire } from "../../packages/ucx-common/src/wire/fast-wire.ts";
import { decodeRecord, encodeRecord } from "../../packages/ucx-common/src/wire/peer-info.ts";
import { badFraming } from "../../packages/ucx-common/src/wire/wire.ts";
import { multiBufferLayout } from "../../packages/ucx-common/src/wire/multi-buffer.ts";
import { edited, edits, frames, mayRefuse, Recorder, runs, WIRE_REFUSALS } from "./support.ts";

/** As in UCX, a receive takes the next message, which must have exactly its length. */
function take(queue: Buffer[], byteLength: number) {
  const next = queue.shift();
  if (next?.length !== byteLength) throw badFraming("a message has an unexpected length");
  return next;
}

function damage(parts: Buffer[], which: number, changes: Parameters<typeof edited>[1]) {
  parts[which % parts.length] = edited(parts[which % parts.length], changes);
}

describe.each([
  ["descriptor", descriptorLayout],
  ["multi-buffer", multiBufferLayout],
])("Dask's %s layout", (_name, layout) => {
  const plan = fc.record(
    { byteLength: fc.maxSafeNat(), onDevice: fc.boolean() },
    { noNullPrototype: true },
  );
  const plans = fc.array(plan, { minLength: 1, maxLength: 250, size: "max" });
  const read = (parts: Buffer[]) =>
    layout.read(async (length) => take(parts, length), new Recorder());

  test("reads what it announces", async () => {
    await fc.assert(
      fc.asyncProperty(plans, async (sent) =>
        assert.deepEqual(await read(layout.announce(sent)), sent),
      ),
      runs(100),
    );
  });

  test("reads its own close", async () => {
    assert.equal(await read(layout.announceClose()), undefined);
  });

  test("fuzz: damage gives a plan, a close or a protocol error", async () => {
    await fc.assert(
      fc.asyncProperty(plans, fc.nat(), edits, (sent, which, changes) => {
        const parts = layout.announce(sent);
        damage(parts, which, changes);
        return mayRefuse(WIRE_REFUSALS, async () => {
          const result = await read(parts);
          assert.ok(result === undefined || (result.length > 0 && result.length <= 1000));
        });
      }),
      runs(500),
    );
  });
});

test("fuzz: an opening record gives its tags, and nothing once it is damaged", () => {
  const tags = fc.array(fc.bigInt(0n, 2n ** 64n - 1n), { minLength: 1, maxLength: 2 });
  fc.assert(
    fc.property(tags, fc.nat(), fc.integer({ min: 1, max: 255 }), (sent, at, flip) => {
      const record = encodeRecord(sent);
      assert.deepEqual(decodeRecord(record), sent);
      record[at % record.length] ^= flip;
      assert.equal(decodeRecord(record), undefined);
    }),
    runs(1000),
  );
});

describe("the fast wire", () => {
  const options = { sharesMemory: false };
  const messages = fc.array(frames, { minLength: 1, maxLength: 12 });

  async function send(sent: Buffer[][]) {
    const lanes = { batches: [] as Buffer[], bulk: [] as Buffer[] };
    const endpoint = {
      expectReply() {},
      send(lane: number, frame: Uint8Array, length = frame.length) {
        (lane === LANE.batch ? lanes.batches : lanes.bulk).push(
          Buffer.from(frame.subarray(0, length)),
        );
      },
    };
    const sender = new FastSender(endpoint as never, options, assert.ifError);
    sender.credit(Infinity);
    for (const parts of sent) await sender.send(parts);
    await sender.end();
    return lanes;
  }

  /** Pauses the link at the messages that `pauses` marks. Gives what came, and how it ended. */
  async function receive({ batches, bulk }: Awaited<ReturnType<typeof send>>, pauses: boolean[]) {
    const recorder = new Recorder();
    const host = { receiver: recorder, paused: false };
    const keep = recorder.message;
    recorder.message = (parts) => {
      host.paused = pauses[recorder.messages.length] ?? false;
      keep(parts);
    };
    let outcome: unknown;
    recorder.end = () => (outcome = "ended");
    recorder.fail = (error) => (outcome = error);
    let buffer!: Uint8Array;
    const endpoint = {
      receive: async (_lane: number, into: Uint8Array) => into.set(take(bulk, into.length)),
      openStandingReceive: (_lane: number, into: Uint8Array) => (buffer = into),
      onMessage(_length: number) {},
      send() {},
    };
    const wire = new FastWire(endpoint as never, host, options);
    for (const batch of batches.filter(({ length }) => length <= buffer.length)) {
      buffer.set(batch);
      endpoint.onMessage(batch.length);
      buffer.fill(0xee);
    }
    do {
      host.paused = false;
      wire.resume();
      await turn();
    } while (host.paused && outcome === undefined);
    return { messages: recorder.messages, outcome };
  }

  test("delivers what was sent, however it is paused", async () => {
    await fc.assert(
      fc.asyncProperty(messages, fc.array(fc.boolean()), async (sent, pauses) => {
        assert.deepEqual(await receive(await send(sent), pauses), {
          messages: sent,
          outcome: "ended",
        });
      }),
      runs(300),
    );
  });

  test.each([
    ["lost", (batches: Buffer[], at: number) => batches.splice(at, 1)],
    ["repeated", (batches: Buffer[], at: number) => batches.splice(at, 0, batches[at])],
    [
      "overtaken",
      (batches: Buffer[], at: number) => batches.splice(at, 2, batches[at + 1], batches[at]),
    ],
  ])("a batch that is %s is an error, after only what came before it", async (_name, spoil) => {
    await fc.assert(
      fc.asyncProperty(messages, fc.nat(), async (sent, which) => {
        const lanes = await send(sent);
        spoil(lanes.batches, which % (lanes.batches.length - 1));
        const { messages: received, outcome } = await receive(lanes, []);
        assert.match(String(outcome), /lost, repeated or reordered/);
        assert.deepEqual(received, sent.slice(0, received.length));
      }),
      runs(100),
    );
  });

  test("fuzz: damage gives messages or a protocol error", async () => {
    await fc.assert(
      fc.asyncProperty(messages, fc.nat(), edits, async (sent, which, changes) => {
        const lanes = await send(sent);
        damage(
          which % 4 === 0 && lanes.bulk.length > 0 ? lanes.bulk : lanes.batches,
          which >> 2,
          changes,
        );
        const { outcome } = await receive(lanes, []);
        if (outcome instanceof Error) await mayRefuse(WIRE_REFUSALS, () => Promise.reject(outcome));
      }),
      runs(1000),
    );
  });
});

test("bulk frames never fill more buffers than a peer that does not receive has spare", async () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 2 * EAGER_BYTES }), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(fc.array(sizes), async (messages) => {
      let held = 0;
      const sent: number[] = [];
      const send = (_lane: number, { byteLength }: { byteLength: number }) => {
        sent.push(byteLength);
        held += byteLength > EAGER_BYTES ? 1 : Math.ceil(byteLength / BUFFER_BYTES);
        assert.ok(held <= MAX_UNMATCHED_BUFFERS);
        return undefined;
      };
      const sendConfirmed = async (lane: number, frame: { byteLength: number }) => {
        send(lane, frame);
        await turn();
        held = 0;
      };
      const sender = new BulkSender({ send, sendConfirmed }, true);
      for (const message of messages) {
        await sender.send(message.map((byteLength) => ({ byteLength, pointer: 0n })));
      }
      assert.deepEqual(sent, messages.flat());
    }),
    runs(100),
  );
});
