import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Case } from "../case.ts";
import {
  assertParcel,
  assertPattern,
  KiB,
  MiB,
  type Parcel,
  parcel,
  rejection,
  SMALL_QUEUE,
  jam,
} from "../helpers.ts";
import { WAKE_FILE } from "../roles.ts";
import { assertClosedCleanly, assertLost, converse, transfer } from "../steps.ts";

const IDLE_MS = 1000;

const cases: readonly Omit<Case, "waits" | "crossProcess">[] = [
  {
    id: "peer-killed",
    member: "LinkReceiver.fail",
    promise: "a killed peer fails the pending reads and writes of its own comms, and no others",
    async run(scene) {
      const child = scene.spawn("neverRead");
      const address = await child.next();
      const [reader, writer] = [await scene.connect(address), await scene.connect(address)];
      const bystander = await scene.pair();
      const { stuck } = await jam(writer);
      child.kill();
      await Promise.all([
        rejection(scene.until("the pending write to reject", stuck), "ERR_COMM_CLOSED"),
        assertLost(scene, reader),
      ]);
      await converse(scene, bystander.near, bystander.far);
    },
  },
  {
    id: "peer-killed-mid-message",
    member: "LinkReceiver.fail",
    promise: "a message whose sender is killed arrives whole or not at all",
    async run(scene) {
      const server = await scene.listen({ config: SMALL_QUEUE });
      const child = scene.spawn("flood", server.address);
      await child.next();
      const far = await server.accepted.take();
      await sleep(50);
      child.kill();
      await child.exited;
      let seed = 0;
      await assertLost(scene, far, (message) => {
        assertPattern((message as Parcel).data, seed === 0 ? MiB : 32 * MiB, seed++);
      });
      const other = await scene.join(server);
      await transfer(scene, other.near, other.far, [MiB]);
    },
  },
  {
    id: "busy-peer",
    member: "Backend.dial",
    promise: "a peer whose event loop is blocked is waited for, and deadlines name their phase",
    async run(scene) {
      const child = scene.spawn("busy");
      const address = await child.next();
      const open = await scene.connect(address);
      await open.write("block");
      await child.next();
      const hasty = scene.connect(address, { timeoutMs: 200, handshakeTimeoutMs: 200 });
      await rejection(hasty, "ERR_CONNECT_TIMEOUT", "ERR_HANDSHAKE_TIMEOUT");
      const wake = sleep(500).then(() => writeFileSync(join(child.folder, WAKE_FILE), ""));
      const [patient] = await Promise.all([scene.connect(address), wake]);
      assert.equal(await scene.until("the busy peer's answer", open.read()), "block");
      await transfer(scene, patient, patient, [10]);
    },
  },
  {
    id: "wake-from-idle",
    member: "Link",
    promise: "an idle link does not spin, and wakes for the next message",
    async run(scene) {
      const comm = await scene.connect(await scene.spawn("timekeeper").next());
      const ask = async (size: number): Promise<number> => {
        const trip = Promise.all([
          comm.read<{ message: unknown; cpuMs: number }>(),
          comm.write(parcel(0, size)),
        ]);
        const [{ message, cpuMs }] = await scene.until(`an answer to ${size} bytes`, trip);
        assertParcel(message, 0, size);
        return cpuMs;
      };
      const before = await ask(1);
      await sleep(IDLE_MS);
      const used = (await ask(1)) - before;
      assert.ok(used < IDLE_MS / 4, `The peer used ${used} ms of CPU in an idle ${IDLE_MS} ms.`);
      for (const size of [8 * MiB, 100 * KiB, 8 * MiB]) {
        await sleep(100);
        await ask(size);
      }
    },
  },
  {
    id: "exit-after-close",
    member: "Link.close",
    promise: "a process may exit as soon as close resolves, and nothing is lost",
    async run(scene) {
      const server = await scene.listen();
      await scene.until(
        "the child to exit",
        scene.spawn("sendCloseAndExit", server.address).endsWith(0),
      );
      const far = await server.accepted.take();
      assertPattern((await far.read<Parcel>()).data, 4 * MiB, 0);
      assert.equal(await far.read(), "last");
      await assertClosedCleanly(scene, far);
    },
  },
  {
    id: "waits-keep-alive",
    member: "Link",
    promise:
      "a process that only awaits a connect or a read stays, and ends after the peer's close",
    async run(scene) {
      const address = await scene.vacantAddress();
      const child = scene.spawn("onlyWait", address);
      await child.next();
      await sleep(300);
      const talk = async (): Promise<void> => {
        const server = await scene.listen({ at: address });
        const far = await scene.until("the child to connect", server.accepted.take());
        await sleep(300);
        await transfer(scene, far, far, [MiB]);
        // The child acknowledges this just before it exits. If that is lost, the close rejects.
        await Promise.all([far.write("unanswered"), far.close()]);
        scene.awaited = "the child to exit";
      };
      await Promise.all([talk(), child.endsWith(0)]);
    },
  },
];

export const peerCases: readonly Case[] = cases.map((one) => ({
  ...one,
  waits: true,
  crossProcess: true,
}));
