import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Case } from "../case.ts";
import { assertParcel, MiB, JAM_SIZES, rejection, SMALL_QUEUE, jam } from "../helpers.ts";
import { assertLost, converse, transfer } from "../steps.ts";

export const cancellationCases: readonly Case[] = [
  {
    id: "cancel-read",
    member: "Link",
    promise: "a cancelled read takes no message, and a write cancelled beforehand sends none",
    async run(scene) {
      const { near, far } = await scene.pair();
      const cancel = new AbortController();
      const read = far.read({ signal: cancel.signal });
      cancel.abort();
      await rejection(read, "ERR_ABORTED");
      await rejection(near.write("never", { signal: cancel.signal }), "ERR_ABORTED");
      await converse(scene, near, far);
    },
  },
  {
    id: "cancel-queued-write",
    member: "Link.send",
    promise: "cancelling a write that waits behind a pending send removes only that message",
    async run(scene) {
      const { near, far } = await scene.pair(SMALL_QUEUE);
      const cancel = new AbortController();
      const sending = transfer(scene, near, far, [...JAM_SIZES, 8 * MiB]);
      const cancelled = near.write("never", { signal: cancel.signal });
      cancel.abort();
      await Promise.all([sending, rejection(cancelled, "ERR_ABORTED")]);
      await converse(scene, near, far);
    },
  },
  {
    id: "cancel-started-write",
    member: "Link.abort",
    promise: "cancelling a partly sent write ends the comm, and the peer never sees half a message",
    waits: true,
    async run(scene) {
      const { near, far } = await scene.pair(SMALL_QUEUE);
      const cancel = new AbortController();
      const { stuck } = await jam(near, cancel.signal);
      cancel.abort();
      await rejection(stuck, "ERR_ABORTED");
      assert.ok(near.closed, "The comm is still open.");
      let index = 0;
      await assertLost(scene, far, (message) =>
        assertParcel(message, index, JAM_SIZES[index++] ?? 0),
      );
    },
  },
  {
    id: "cancel-close",
    member: "Link.abort",
    promise: "cancelling a close that cannot flush aborts the comm",
    waits: true,
    async run(scene) {
      const { near, far } = await scene.pair(SMALL_QUEUE);
      const { stuck } = await jam(near);
      await rejection(near.close({ signal: AbortSignal.timeout(20) }), "ERR_ABORTED");
      await rejection(stuck, "ERR_COMM_CLOSED");
      await assertLost(scene, far);
    },
  },
  {
    id: "cancel-connect",
    member: "Backend.dial",
    promise: "a connect can be cancelled at any moment, and the listener goes on",
    async run(scene) {
      const server = await scene.listen({ handler: async (comm) => comm.write(await comm.read()) });
      for (const delayMs of [0, 1, 3, 8]) {
        const cancel = new AbortController();
        const connecting = scene.connect(server.address, { signal: cancel.signal });
        await Promise.all([
          connecting.catch(() => rejection(connecting, "ERR_ABORTED")),
          sleep(delayMs).then(() => cancel.abort()),
        ]);
      }
      const near = await scene.connect(server.address);
      await near.write("still there");
      assert.equal(await scene.until("the listener's answer", near.read()), "still there");
    },
  },
];
