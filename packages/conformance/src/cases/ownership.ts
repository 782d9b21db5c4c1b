import assert from "node:assert/strict";
import { release } from "@commyard/core";
import type { Case } from "../case.ts";
import {
  assertParcel,
  KiB,
  MiB,
  type Parcel,
  parcel,
  pattern,
  repeat,
  SMALL_QUEUE,
} from "../helpers.ts";
import { readParcels, transfer } from "../steps.ts";

const SIZES = [1, 100, 4 * KiB, 12 * KiB, 40 * KiB, 200 * KiB, 2 * MiB];

export const ownershipCases: readonly Case[] = [
  {
    id: "reuse-after-write",
    member: "Link.send",
    promise: "the frames are not read once the send has settled",
    async run(scene) {
      const { near, far } = await scene.pair(SMALL_QUEUE);
      const sizes = repeat(3, () => SIZES).flat();
      const buffer = new Uint8Array(Math.max(...sizes));
      const writing = async (): Promise<void> => {
        for (const [index, size] of sizes.entries()) {
          buffer.set(pattern(size, index));
          await near.write({ index, data: buffer.subarray(0, size) });
          buffer.fill(0, 0, size);
        }
      };
      await Promise.all([writing(), readParcels(scene, far, sizes)]);
    },
  },
  {
    id: "sender-keeps-buffers",
    member: "Link.send",
    promise: "the frames stay the caller's: unchanged, attached and not shared with the reader",
    async run(scene) {
      const { near, far } = await scene.pair();
      for (const [index, size] of SIZES.entries()) {
        const sent = parcel(index, size);
        const [received] = await Promise.all([far.read<Parcel>(), near.write(sent)]);
        received.data.fill(0);
        release(received);
        assertParcel(sent, index, size);
      }
    },
  },
  {
    id: "reader-keeps-messages",
    member: "LinkReceiver.message",
    promise: "frames from allocate belong to core, so later messages leave them alone",
    async run(scene) {
      const { near, far } = await scene.pair();
      const sizes = SIZES.flatMap((size) => [size, size, size]);
      const writes = sizes.map((size, index) => near.write(parcel(index, size)));
      const [kept] = await Promise.all([Promise.all(sizes.map(() => far.read())), ...writes]);
      sizes.forEach((size, index) => assertParcel(kept[index], index, size));
    },
  },
  {
    id: "release",
    member: "LinkReceiver.allocate",
    promise: "release detaches a large buffer, and its memory is filled completely when reused",
    async run(scene) {
      const { near, far } = await scene.pair();
      for (let index = 0; index < 8; index++) {
        const size = MiB - index * 1001;
        const [message] = await Promise.all([far.read<Parcel>(), near.write(parcel(index, size))]);
        assertParcel(message, index, size);
        release(message);
        release(message);
        assert.ok(message.data.length === 0, "A released buffer can still be read.");
      }
    },
  },
  {
    id: "release-while-forwarding",
    member: "Link.send",
    promise: "a message that is released while it is being sent on still arrives intact",
    async run(scene) {
      const { address } = await scene.listen({
        async handler(comm) {
          for await (const message of comm) {
            comm.write(message).catch(() => {});
            release(message);
          }
        },
      });
      const near = await scene.connect(address);
      await transfer(
        scene,
        near,
        near,
        repeat(6, () => MiB),
      );
    },
  },
];
