// Contract 1.1. On a link without `memory` these cases run on core's own.
import assert from "node:assert/strict";
import { type Comm, release } from "@commyard/core";
import type { Case } from "../case.ts";
import {
  assertParcel,
  assertPattern,
  JAM_SIZES,
  KiB,
  MiB,
  type Parcel,
  parcel,
  pattern,
  repeat,
  settled,
  SMALL_QUEUE,
} from "../helpers.ts";
import { assertClosedCleanly, readParcels } from "../steps.ts";

const SIZES = [0, 1, 4 * KiB + 1, 40 * KiB + 3, MiB, 3 * MiB + 5];
const LARGE_SIZES = SIZES.slice(3);
const TRANSFER = { transfer: true };
const UNFILLED = { zero: false };

/** A parcel in memory from `comm.allocate`, which starts `offset` bytes into its buffer. */
function allocated(comm: Comm, index: number, size: number, offset = 0): Parcel {
  const data = new Uint8Array(comm.allocate(offset + size), offset, size);
  data.set(pattern(size, index));
  return { index, data };
}

function assertDetached({ data }: Parcel, when: string): void {
  assert.ok(data.buffer.byteLength === 0, `A buffer can still be used ${when}.`);
}

export const memoryCases: readonly Case[] = [
  {
    id: "allocate",
    member: "LinkMemory.allocate",
    promise: "each buffer has exactly the size that was asked for, and memory of its own",
    async run(scene) {
      const { near, far } = await scene.pair();
      const sizes = [...SIZES, ...SIZES];
      const parcels = sizes.map((size, index) => allocated(index % 2 ? near : far, index, size));
      parcels.push(...sizes.map((size, index) => allocated(near, sizes.length + index, size)));
      parcels.forEach((one, index) => assertParcel(one, index, sizes[index % sizes.length]!));
    },
  },
  {
    id: "allocate-without-limit",
    member: "LinkMemory.allocate",
    promise: "when it is used up it gives nothing, and core's own memory serves",
    async run(scene) {
      const { near, far } = await scene.pair();
      // Never written to, so they take no real memory.
      const kept = repeat(40, () => near.allocate(64 * MiB, UNFILLED));
      await Promise.all([
        near.write(allocated(near, 0, MiB), TRANSFER),
        readParcels(scene, far, [MiB]),
      ]);
      release(kept);
    },
  },
  {
    id: "allocate-is-private",
    member: "LinkMemory.allocate",
    promise: "a buffer never holds the bytes of another comm",
    async run(scene) {
      const first = await scene.pair();
      const second = await scene.join(first.server);
      const text = Buffer.from("the bytes of another comm");
      for (const size of LARGE_SIZES) {
        release(Buffer.from(first.near.allocate(size)).fill(text));
        // Core would zero it, so the link is asked directly.
        const buffer = second.nearTap.link.memory?.allocate(size);
        const found = buffer !== undefined && Buffer.from(buffer).includes(text);
        assert.ok(!found, `A buffer of ${size} bytes holds what was written for another comm.`);
      }
    },
  },
  {
    id: "allocate-gives-zeros",
    member: "LinkMemory.allocateZeroed",
    promise: "a buffer holds only zeros, also when its memory was used before",
    async run(scene) {
      const { near } = await scene.pair();
      for (const size of [...SIZES, ...SIZES]) {
        const bytes = Buffer.from(near.allocate(size));
        assert.ok(bytes.equals(Buffer.alloc(size)), `A buffer of ${size} bytes is not all zeros.`);
        release(bytes.fill(0xff));
      }
    },
  },
  {
    id: "allocated-stays-the-callers",
    member: "Link.send",
    promise: "without transfer, a frame in the link's memory stays attached and is not shared",
    async run(scene) {
      const { near, far } = await scene.pair();
      for (const [index, size] of LARGE_SIZES.entries()) {
        const sent = allocated(near, index, size);
        const [received] = await Promise.all([far.read(), near.write(sent)]);
        assertParcel(sent, index, size);
        sent.data.fill(0);
        assertParcel(received, index, size);
      }
    },
  },
  {
    id: "transfer",
    member: "Link.send",
    promise: "a transferred buffer arrives whole, from any offset, and its sender's is detached",
    async run(scene) {
      const { near, far } = await scene.pair();
      const kept: [unknown, number, number][] = [];
      for (const [from, to] of [
        [near, far],
        [far, near],
      ] as const) {
        for (const [index, size] of LARGE_SIZES.entries()) {
          const sent = [
            allocated(from, index, size),
            allocated(from, index, size, 4097),
            parcel(index, size),
          ];
          const trip = Promise.all([to.read<Parcel[]>(), from.write(sent, TRANSFER)]);
          const [received] = await scene.until("a transferred message", trip);
          for (const one of sent) assertDetached(one, "after it was transferred");
          for (const one of received) kept.push([one, index, size]);
        }
      }
      // Checked last, to catch memory that the sender has reused since.
      for (const [one, index, size] of kept) assertParcel(one, index, size);
    },
  },
  {
    id: "transfer-views",
    member: "Link.send",
    promise: "several frames may lie in one transferred buffer",
    async run(scene) {
      const { near, far } = await scene.pair();
      const buffer = near.allocate(3 * MiB);
      const views = repeat(3, (index) => new Uint8Array(buffer, index * MiB, MiB));
      views.forEach((view, index) => view.set(pattern(MiB, index)));
      const [received] = await Promise.all([far.read<Uint8Array[]>(), near.write(views, TRANSFER)]);
      for (const index of views.keys()) assertPattern(received[index]!, MiB, index);
    },
  },
  {
    id: "transfer-queued",
    member: "LinkMemory.move",
    promise: "a transfer that has to wait is detached at once, and keeps its bytes",
    async run(scene) {
      const { near, far } = await scene.pair(SMALL_QUEUE);
      const ahead = [...JAM_SIZES, 8 * MiB];
      const waiting = LARGE_SIZES.map((size, at) => allocated(near, ahead.length + at, size));
      const writes = Promise.all([
        ...ahead.map((size, index) => near.write(parcel(index, size))),
        ...waiting.map((one) => near.write(one, TRANSFER)),
      ]);
      void settled(writes);
      for (const one of waiting) assertDetached(one, "while its transfer waits");
      await Promise.all([readParcels(scene, far, [...ahead, ...LARGE_SIZES]), writes]);
    },
  },
  {
    id: "transfer-onward",
    member: "LinkMemory.move and LinkReceiver.lend",
    promise: "a received buffer can be transferred back, or on to another comm",
    async run(scene) {
      const first = await scene.pair();
      const second = await scene.join(first.server);
      let message = allocated(first.near, 0, MiB);
      for (const [from, to] of [
        [first.near, first.far],
        [first.far, first.near],
        [second.near, second.far],
        [first.far, first.near],
      ] as const) {
        const [received] = await Promise.all([to.read<Parcel>(), from.write(message, TRANSFER)]);
        assertDetached(message, "after it was transferred");
        assertParcel((message = received), 0, MiB);
      }
    },
  },
  {
    id: "memory-outlives-link",
    member: "LinkMemory.recycle",
    promise: "buffers stay valid after the link has ended, and are detached when released then",
    async run(scene) {
      const { near, far } = await scene.pair();
      const unsent = allocated(near, 0, MiB);
      const writes = [near.write(allocated(near, 1, MiB), TRANSFER), near.write(parcel(2, MiB))];
      const [first, second] = await Promise.all([
        far.read<Parcel>(),
        far.read<Parcel>(),
        ...writes,
      ]);
      await Promise.all([near.close(), assertClosedCleanly(scene, far)]);
      await far.close();
      for (const end of ["dialled", "accepted"] as const) scene.lastTap(end).abort();
      for (const [index, one] of [unsent, first, second].entries()) {
        assertParcel(one, index, MiB);
        release(one);
        assertDetached(one, "after its release");
      }
    },
  },
];
