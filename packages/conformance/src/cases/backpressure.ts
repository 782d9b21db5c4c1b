import type { Case } from "../case.ts";
import { jam, KiB, MiB, repeat, SMALL_QUEUE, stall } from "../helpers.ts";
import { converse, readParcels, transfer } from "../steps.ts";

function slowReader(size: number, writer: "near" | "far"): Case["run"] {
  return async (scene) => {
    const pair = await scene.pair(SMALL_QUEUE);
    const { sizes, pending } = await scene.until("a write to wait", stall(pair[writer], size));
    await readParcels(scene, pair[writer === "near" ? "far" : "near"], sizes);
    await scene.until("the stalled write to resolve", pending);
  };
}

const member = "Link.pause and Link.send";

export const backpressureCases: readonly Case[] = [
  {
    id: "slow-reader",
    member,
    promise: "a paused link makes the peer's send wait, and nothing is lost on resume",
    waits: true,
    run: slowReader(64 * KiB, "near"),
  },
  {
    id: "slow-dialler",
    member,
    promise: "the end that dialled can slow the other too",
    waits: true,
    run: slowReader(300 * KiB, "far"),
  },
  {
    id: "slow-reader-small-messages",
    member,
    promise: "small messages cannot pile up without bound either",
    waits: true,
    run: slowReader(6 * KiB, "near"),
  },
  {
    id: "larger-than-queue",
    member: "Link.resume",
    promise: "messages larger than the receive queue still get through",
    async run(scene) {
      const { near, far } = await scene.pair({ limits: { receiveQueue: KiB } });
      await transfer(scene, near, far, [2 * MiB, 0, 2 * MiB, 1]);
    },
  },
  {
    id: "frequent-pauses",
    member: "Link.pause and Link.resume",
    promise: "a link can be paused from inside the receiver, at every message",
    async run(scene) {
      const { near, far } = await scene.pair({ limits: { receiveQueue: 1 } });
      await transfer(
        scene,
        near,
        far,
        repeat(300, (index) => (index % 30 === 0 ? 100 * KiB : index % 7)),
      );
    },
  },
  {
    id: "stall-is-local",
    member: "Link.pause",
    promise: "a paused link still sends, and holds up no other link",
    waits: true,
    async run(scene) {
      const { near, far, server } = await scene.pair(SMALL_QUEUE);
      await jam(near);
      await transfer(scene, far, near, [10, MiB]);
      const other = await scene.join(server);
      await converse(scene, other.near, other.far);
      await transfer(scene, other.near, other.far, [MiB]);
    },
  },
];
