import assert from "node:assert/strict";
import { setImmediate as turn } from "node:timers/promises";
import fc from "fast-check";
import { describe, test } from "vitest";
import { LANE } from "../../packages/ucx-common/src/native/endpoint.ts";
import {
  descriptorLayout,
  multiBufferLayout,
} from "../../packages/ucx-common/src/wire/dask-layout.ts";
import { Bytes } from "../../packages/ucx-common/src/wire/fast-format.ts";
import { FastReceiver } from "../../packages/ucx-common/src/wire/fast-receiver.ts";
import { FastSender } from "../../packages/ucx-common/src/wire/fast-sender.ts";
import { decodeRecord, encodeRecord } from "../../packages/ucx-common/src/wire/peer-info.ts";
import { badFraming } from "../../packages/ucx-common/src/wire/wire.ts";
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
    const sender = new FastSender(endpoint as never, assert.ifError);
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
    const endpoint = {
      receive: async (_lane: number, into: Uint8Array) => into.set(take(bulk, into.length)),
    };
    let outcome: unknown;
    const receiver = new FastReceiver(endpoint as never, host, {
      took() {},
      ended: () => (outcome = "ended"),
      failed: (error) => (outcome = error),
    });
    // One buffer takes every batch, as the inbox does.
    const inbox = new Bytes(new Uint8Array(2 ** 16));
    for (const batch of batches) {
      inbox.array.set(batch);
      receiver.take(inbox, batch.length);
      inbox.array.fill(0xee);
    }
    do {
      host.paused = false;
      receiver.resume();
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
