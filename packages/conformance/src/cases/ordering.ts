import assert from "node:assert/strict";
import type { Case } from "../case.ts";
import {
  assertParcel,
  assertPattern,
  echo,
  KiB,
  MiB,
  parcel,
  pattern,
  readAll,
  repeat,
} from "../helpers.ts";
import { transfer } from "../steps.ts";

export const orderingCases: readonly Case[] = [
  {
    id: "concurrent-writes",
    member: "Link.send",
    promise: "1,000 overlapping writes arrive in call order, their frames unmixed",
    async run(scene) {
      const { near, far } = await scene.pair();
      const sizeOf = (index: number): number => (index % 50 === 0 ? 70 * KiB : index);
      const writes = repeat(1000, (index) =>
        near.write([parcel(index, sizeOf(index)), pattern(9, index)]),
      );
      const reading = async (): Promise<void> => {
        for (let index = 0; index < writes.length; index++) {
          const [first, second] = await scene.until(
            `message ${index}`,
            far.read<[unknown, Uint8Array]>(),
          );
          assertParcel(first, index, sizeOf(index));
          assertPattern(second, 9, index);
        }
      };
      await Promise.all([reading(), ...writes]);
    },
  },
  {
    id: "no-overtaking",
    member: "Link.send",
    promise: "a small message never overtakes a large one",
    async run(scene) {
      const { near, far } = await scene.pair();
      await transfer(scene, near, far, repeat(6, () => [MiB, 1, 20 * KiB, 0]).flat());
    },
  },
  {
    id: "concurrent-reads",
    member: "LinkReceiver.message",
    promise: "pending reads are served first come, first served",
    async run(scene) {
      const { near, far } = await scene.pair();
      const sizes = [300 * KiB, 1, 300 * KiB];
      const reads = Promise.all(sizes.map(() => far.read()));
      const writes = sizes.map((size, index) => near.write(parcel(index, size)));
      const [messages] = await scene.until("three reads", Promise.all([reads, ...writes]));
      sizes.forEach((size, index) => assertParcel(messages[index], index, size));
    },
  },
  {
    id: "full-duplex",
    member: "Link",
    promise: "both ends can send large messages at the same time",
    async run(scene) {
      const { near, far } = await scene.pair();
      const sizes = [6 * MiB, 5, 2 * MiB];
      await Promise.all([transfer(scene, near, far, sizes), transfer(scene, far, near, sizes)]);
    },
  },
  {
    id: "round-trips",
    member: "Link.send",
    promise: "each message leaves without waiting for a later one",
    async run(scene) {
      const { address } = await scene.listen({ handler: echo });
      const near = await scene.connect(address);
      for (let trip = 0; trip < 100; trip++) await transfer(scene, near, near, [trip * 100]);
    },
  },
  {
    id: "separate-comms",
    member: "Backend",
    promise: "links that are open together never get each other's messages",
    async run(scene) {
      const { address } = await scene.listen({ handler: echo });
      const comms = await Promise.all(repeat(6, () => scene.connect(address)));
      const sizesOf = (index: number): number[] => [index, 100 * KiB + index, 10 + index];
      await Promise.all(comms.map((comm, index) => transfer(scene, comm, comm, sizesOf(index))));
    },
  },
  {
    id: "timers-run",
    member: "Link",
    promise: "timers still run during an endless exchange of messages",
    async run(scene) {
      const { near, far } = await scene.pair();
      const answering = readAll(far, (message) => void far.write(message).catch(() => {}));
      let ticks = 0;
      const timer = setInterval(() => ticks++, 1);
      scene.defer(() => clearInterval(timer));
      const exchange = async (): Promise<void> => {
        for (let trip = 0; ticks < 3; trip++) {
          assert.ok(trip < 100_000, `${ticks} timers ran during ${trip} round trips.`);
          await Promise.all([near.write(trip), near.read()]);
        }
        await near.close();
      };
      await Promise.all([exchange(), answering]);
    },
  },
];
