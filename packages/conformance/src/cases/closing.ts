import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Case } from "../case.ts";
import {
  assertPattern,
  JAM_SIZES,
  KiB,
  MiB,
  parcel,
  pattern,
  rejection,
  repeat,
  settled,
  SMALL_QUEUE,
  jam,
} from "../helpers.ts";
import { Mailbox } from "../mailbox.ts";
import { assertClosedCleanly, assertLost, converse, readParcels } from "../steps.ts";

function lastMessage(size: number): Case["run"] {
  return async (scene) => {
    const { near, far } = await scene.pair();
    const closing = near.write(parcel(0, size)).then(() => near.close());
    await Promise.all([closing, sleep(200).then(() => readParcels(scene, far, [size]))]);
    await assertClosedCleanly(scene, far);
  };
}

/**
 * Closes the link directly, since core's goodbye would hide the fault. Dask peers send no goodbye.
 */
function linkClose(closer: "nearTap" | "farTap"): Case["run"] {
  return async (scene) => {
    const pair = await scene.pair();
    const { link } = pair[closer];
    const peer = closer === "nearTap" ? pair.farTap : pair.nearTap;
    const events = new Mailbox<Uint8Array | string>();
    pair[closer].intercept = { end() {}, fail() {} };
    peer.intercept = {
      message: ([frame]) => events.put(Uint8Array.from(frame as Uint8Array)),
      end: () => events.put("end"),
      fail: (error) => events.put(`fail(${String(error)})`),
    };
    const sizes = [3, 3 * MiB, ...repeat(30, (index) => 100 + index)];
    for (const [seed, size] of sizes.entries()) await link.send([pattern(size, seed)]);
    const closing = settled(link.close());
    for (const [seed, size] of sizes.entries()) {
      const event = await scene.until(`message ${seed}, sent before close`, events.take());
      if (typeof event === "string") assert.fail(`The peer got ${event} for message ${seed}.`);
      assertPattern(event, size, seed);
    }
    const ending = await scene.until("the peer's receiver to see end", events.take());
    assert.equal(typeof ending === "string" ? ending : "one more message", "end");
    void settled(peer.link.close());
    assert.ifError(await scene.until("close to resolve", closing));
  };
}

export const closingCases: readonly Case[] = [
  {
    id: "close-after-small",
    member: "Link.close",
    promise: "a last message of 1 byte reaches a peer that reads late",
    waits: true,
    run: lastMessage(1),
  },
  {
    id: "close-after-large",
    member: "Link.close",
    promise: "a last message of 8 MiB reaches a peer that reads late",
    waits: true,
    run: lastMessage(8 * MiB),
  },
  {
    id: "close-flushes",
    member: "Link.close",
    promise: "writes that nobody awaited go out before the listener's end closes",
    async run(scene) {
      const { near, far } = await scene.pair(SMALL_QUEUE);
      const sizes = repeat(60, (index) => (index % 3 === 0 ? 100 * KiB : index));
      const writes = sizes.map((size, index) => far.write(parcel(index, size)));
      await Promise.all([far[Symbol.asyncDispose](), readParcels(scene, near, sizes), ...writes]);
      await assertClosedCleanly(scene, near);
    },
  },
  {
    id: "link-close",
    member: "Link.close",
    promise: "it delivers all that was sent, and then the peer's receiver sees end",
    run: linkClose("nearTap"),
  },
  {
    id: "accepted-link-close",
    member: "Link.close",
    promise: "an accepted link also delivers all that was sent, and then end",
    run: linkClose("farTap"),
  },
  {
    id: "close-together",
    member: "Link.close",
    promise: "both ends can close at once, each with messages unread",
    async run(scene) {
      const { near, far } = await scene.pair(SMALL_QUEUE);
      const work = [near, far].flatMap((comm) => [
        ...repeat(4, (index) => comm.write(parcel(index, MiB))),
        comm.close(),
      ]);
      await scene.until("both closes", Promise.all(work));
    },
  },
  {
    id: "closed-is-final",
    member: "Link.close and Link.abort",
    promise: "a closed comm refuses reads and writes, and may be closed or aborted again",
    async run(scene) {
      const { near, far, nearTap } = await scene.pair();
      const read = rejection(near.read(), "ERR_COMM_CLOSED");
      await scene.until("close to resolve", Promise.all([near.close(), near.close(), read]));
      await assertClosedCleanly(scene, far);
      nearTap.abort();
      for (const comm of [near, far]) {
        await rejection(comm.write("late"), "ERR_COMM_CLOSED");
        await scene.until("a repeated close", comm.close());
        comm.abort();
        assert.ok(comm.closed, "comm.closed is false.");
      }
    },
  },
  {
    id: "close-deadline",
    member: "Link.send",
    promise: "closing towards a peer that never reads ends in ERR_CLOSE_TIMEOUT",
    waits: true,
    async run(scene) {
      const { near } = await scene.pair({ ...SMALL_QUEUE, timeouts: { close: 100 } });
      const { stuck } = await jam(near);
      const failures = await Promise.all([settled(near.close()), settled(stuck)]);
      await rejection(Promise.reject(failures.find(Boolean)), "ERR_CLOSE_TIMEOUT");
    },
  },
  {
    id: "abort-is-seen",
    member: "Link.abort",
    promise: "the peer of an aborted link learns that it is gone",
    async run(scene) {
      const first = await scene.pair();
      const second = await scene.join(first.server);
      for (const [aborted, peer] of [
        [first.near, first.far],
        [second.far, second.near],
      ] as const) {
        await converse(scene, aborted, peer);
        const read = aborted.read();
        aborted.abort();
        await rejection(read, "ERR_COMM_CLOSED");
        await assertLost(scene, peer);
      }
    },
  },
  {
    id: "abort-settles-send",
    member: "Link.abort",
    promise: "it settles a pending send",
    waits: true,
    async run(scene) {
      const { near, nearTap } = await scene.pair(SMALL_QUEUE);
      const { stuck } = await jam(near);
      near.abort();
      await rejection(stuck, "ERR_COMM_CLOSED");
      await scene.until("the send to settle, with the peer still paused", nearTap.sendSettled);
    },
  },
  {
    id: "abort-during-broadcast",
    member: "Link.abort",
    promise: "it leaves alone other links that are sending the same buffer",
    waits: true,
    async run(scene) {
      const first = await scene.pair(SMALL_QUEUE);
      const second = await scene.join(first.server, SMALL_QUEUE);
      const sizes = [...JAM_SIZES, 4 * MiB];
      const messages = sizes.map((size, index) => parcel(index, size));
      const [aborted, kept] = [first, second].map(({ near }) =>
        settled(Promise.all(messages.map((message) => near.write(message)))),
      );
      await sleep(100);
      first.near.abort();
      await Promise.all([aborted, assertLost(scene, first.far)]);
      await readParcels(scene, second.far, sizes);
      assert.ifError(await kept);
    },
  },
  {
    id: "cut-with-writes-queued",
    member: "LinkReceiver.fail",
    promise:
      "when the connection is cut, pending and later writes reject, even if the listener is back",
    waits: true,
    async run(scene) {
      const { near, far, server } = await scene.pair(SMALL_QUEUE);
      const { stuck } = await jam(near);
      const writes = [stuck, near.write("queued")].map((write) =>
        rejection(write, "ERR_COMM_CLOSED"),
      );
      far.abort();
      await scene.until(
        "the pending writes to reject",
        Promise.all([...writes, server.listener.close()]),
      );
      const again = await scene.join(await scene.listen({ at: server.listener.listenAddress }));
      await rejection(near.write("on the old comm"), "ERR_COMM_CLOSED");
      await converse(scene, again.near, again.far);
    },
  },
  {
    id: "close-reports-loss",
    member: "LinkReceiver.fail",
    promise: "close rejects when the peer was lost with the last write unanswered",
    async run(scene) {
      const { near, far } = await scene.pair();
      await near.write("unanswered");
      far.abort();
      await rejection(scene.until("close to settle", near.close()), "ERR_COMM_CLOSED");
      await near.close();
    },
  },
];
