import assert from "node:assert/strict";
import net from "node:net";
import type { CommErrorCode, ConfigOptions } from "@commyard/core";
import { parseHostPort } from "@commyard/core/backend";
import type { Case } from "../case.ts";
import { KiB, MiB, parcel, pattern, rejection, repeat, settled } from "../helpers.ts";
import type { Scene, Server } from "../scene.ts";
import { converse } from "../steps.ts";

const LIMITS: ConfigOptions = { limits: { messageSize: 64 * KiB, frames: 16 } };
const MALFORMED_HOST_PORTS = ["127.0.0.1:65536", "127.0.0.1:http", "127.0.0.1:1:2", "[::1"];

async function assertStillServes(scene: Scene, server: Server): Promise<void> {
  scene.onDialled = undefined;
  const { near, far } = await scene.join(server);
  await converse(scene, near, far);
}

/**
 * The near end sends invalid frames. That must end only this comm, before anything is allocated.
 */
function refusesFrames(frames: () => Uint8Array[], code: CommErrorCode): Case["run"] {
  return async (scene) => {
    const { near, far, nearTap, farTap, server } = await scene.pair(LIMITS);
    nearTap.rewrite = frames;
    void settled(near.write("replaced"));
    const reading = far.read();
    await scene.until("the message to be refused", settled(reading));
    const allocated = farTap.largestAllocation;
    assert.ok(allocated <= 64 * KiB, `${allocated} bytes were allocated before the refusal.`);
    await rejection(reading, code);
    await assertStillServes(scene, server);
  };
}

export const badInputCases: readonly Case[] = [
  {
    id: "malformed-address",
    member: "Backend.dial and Backend.listen",
    promise: "a malformed location is refused with ERR_BAD_ADDRESS, which is not retried",
    async run(scene) {
      const { protocol, malformedLocations = [] } = scene.subject.spec;
      const builtIn = scene.subject.hasPorts ? MALFORMED_HOST_PORTS : [];
      for (const location of [`${protocol}://twice`, ...builtIn, ...malformedLocations]) {
        const address = `${protocol}://${location}`;
        await rejection(scene.listen({ at: address }), "ERR_BAD_ADDRESS");
        await rejection(scene.connect(address, { timeoutMs: 5000 }), "ERR_BAD_ADDRESS");
      }
    },
  },
  {
    id: "unsendable-value",
    member: "Link",
    promise: "a value that cannot be sent is refused by its path, and the comm stays usable",
    async run(scene) {
      const { near, far } = await scene.pair();
      const cycle: unknown[] = [];
      cycle.push(cycle);
      for (const bad of [() => {}, Symbol("s"), new WeakMap(), cycle]) {
        const error = await rejection(near.write({ data: pattern(MiB, 0), bad }), "ERR_UNSENDABLE");
        assert.match(error.message, /message\.bad/);
      }
      await converse(scene, near, far);
    },
  },
  {
    id: "oversized-write",
    member: "Link",
    promise: "a write over either end's limit is refused, and the comm stays usable",
    async run(scene) {
      const { near, far } = await scene.join(await scene.listen({ config: LIMITS }));
      for (const comm of [near, far]) {
        const error = await rejection(comm.write(parcel(0, MiB)), "ERR_MESSAGE_TOO_LARGE");
        assert.match(error.message, /limits\.message-size/);
      }
      await converse(scene, near, far);
    },
  },
  {
    id: "oversized-message",
    member: "LinkReceiver.admit",
    promise: "a peer's size is checked before allocating, and the refusal is handed to fail",
    run: refusesFrames(() => [Uint8Array.of(0), pattern(2 * MiB, 0)], "ERR_MESSAGE_TOO_LARGE"),
  },
  {
    id: "too-many-frames",
    member: "LinkReceiver.admit",
    promise: "a peer's frame count is checked too",
    run: refusesFrames(() => repeat(100, () => Uint8Array.of(0)), "ERR_MESSAGE_TOO_LARGE"),
  },
  {
    id: "malformed-message",
    member: "Link.abort",
    promise: "it may be called from inside the receiver, as when a message cannot be decoded",
    run: refusesFrames(() => [Uint8Array.of(0x93, 1)], "ERR_PROTOCOL"),
  },
  {
    id: "bad-handshake",
    member: "Backend.listen",
    promise: "a client whose first message is no handshake is dropped alone, with a reason",
    async run(scene) {
      const server = await scene.listen();
      for (const first of [
        [Buffer.from("hello")],
        [pattern(MiB, 0)],
        repeat(3, () => Buffer.of(1)),
      ]) {
        scene.onDialled = (tap) => (tap.rewrite = () => first);
        void settled(scene.connect(server.address));
        const error = await scene.until("the client to be dropped", server.dropped.take());
        assert.ok(error.code === "ERR_PROTOCOL", `It was dropped with: ${error.message}`);
        const allocated = scene.lastTap("accepted").largestAllocation;
        assert.ok(allocated <= 64 * KiB, `${allocated} bytes were allocated for a handshake.`);
      }
      assert.equal(server.accepted.size, 0);
      await assertStillServes(scene, server);
    },
  },
  {
    id: "stranger",
    member: "Backend.listen",
    promise: "a listener outlives a browser's request, wild lengths and a client that just leaves",
    waits: true,
    async run(scene) {
      const server = await scene.listen();
      const wildCount = Buffer.from(BigUint64Array.of(100n, 2n ** 40n, 1n).buffer);
      for (const bytes of scene.subject.hasPorts ? ["GET / HTTP/1.1\r\n\r\n", wildCount, ""] : []) {
        const socket = net.connect(parseHostPort(server.address.replace(/^.*:\/\//, "")));
        scene.defer(() => socket.destroy());
        // A transport that is not on TCP refuses the connection, which is as good.
        socket
          .on("error", () => {})
          .resume()
          .end(bytes);
        await scene.until(
          "the stranger to be dropped",
          new Promise((resolve) => socket.on("close", resolve)),
        );
      }
      scene.onDialled = (tap) => queueMicrotask(() => tap.abort());
      await settled(scene.connect(server.address, { handshakeTimeoutMs: 100 }));
      assert.equal(server.accepted.size, 0);
      await assertStillServes(scene, server);
    },
  },
  {
    id: "silent-client",
    member: "Backend.listen",
    promise: "a client that connects and says nothing expires",
    waits: true,
    async run(scene) {
      const server = await scene.listen({ handshakeTimeoutMs: 200 });
      scene.onDialled = (tap) => {
        tap.rewrite = () => undefined;
        tap.intercept.message = () => {};
      };
      void settled(scene.connect(server.address));
      const error = await scene.until("the client to expire", server.dropped.take());
      await rejection(Promise.reject(error), "ERR_HANDSHAKE_TIMEOUT");
      assert.equal(server.accepted.size, 0);
    },
  },
];
