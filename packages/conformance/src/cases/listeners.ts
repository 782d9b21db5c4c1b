import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Comm } from "@commyard/core";
import type { Case } from "../case.ts";
import { rejection, repeat } from "../helpers.ts";
import { assertClosedCleanly, assertLost, converse } from "../steps.ts";

function describe({ localAddress, peerAddress, info }: Comm): Record<string, unknown> {
  return { localAddress, peerAddress, backend: info.backend };
}

export const listenerCases: readonly Case[] = [
  {
    id: "real-location",
    member: "LinkListener.location",
    promise: "it is what was really bound, on exactly the host that was given",
    async run(scene) {
      const servers = [await scene.listen(), await scene.listen()];
      assert.notEqual(servers[0]!.address, servers[1]!.address, "Two listeners have one address.");
      for (const server of servers) {
        if (scene.subject.hasPorts) {
          const host = scene.subject.freshAddress().replace(/:\d+$/, "");
          const [, boundHost, port] = /^(.*):(\d+)$/.exec(server.listener.listenAddress) ?? [];
          assert.ok(Number(port) > 0, `${server.listener.listenAddress} has no real port.`);
          if (/\/\/[\d.]+$/.test(host)) assert.equal(boundHost, host);
        }
        const { near, far } = await scene.join(server);
        await converse(scene, near, far);
      }
    },
  },
  {
    id: "describe",
    member: "Link.describe",
    promise: "it names both ends and the transports, and still does after the link has ended",
    async run(scene) {
      const { near, far, server } = await scene.pair();
      assert.equal(near.peerAddress, server.address);
      const before = [near, far].map(describe);
      const { backend = scene.subject.name } = scene.lastTap("dialled").describe();
      await near.close();
      await assertClosedCleanly(scene, far);
      await far.close();
      assert.deepEqual([near, far].map(describe), before);
      for (const { info, localAddress, peerAddress } of [near, far]) {
        assert.doesNotMatch(`${localAddress} ${peerAddress}`, /undefined|:\/\/\S*:\/\//);
        assert.ok(info.transports.length > 0, "It names no transport.");
        assert.deepEqual([info.backend, info.peer], [backend, "commyard"]);
      }
    },
  },
  {
    id: "address-in-use",
    member: "Backend.listen",
    promise: "a location that is taken is refused, and its listener goes on",
    async run(scene) {
      const server = await scene.listen();
      await rejection(scene.listen({ at: server.listener.listenAddress }), "ERR_ADDRESS_IN_USE");
      const { near, far } = await scene.join(server);
      await converse(scene, near, far);
    },
  },
  {
    id: "location-freed",
    member: "LinkListener.close",
    promise: "the location can be bound again at once",
    async run(scene) {
      const first = await scene.pair();
      await first.far.close();
      await scene.until("the listener to close", first.server.listener.close());
      const { near, far } = await scene.join(
        await scene.listen({ at: first.server.listener.listenAddress }),
      );
      await converse(scene, near, far);
    },
  },
  {
    id: "accepted-stay-open",
    member: "LinkListener.close",
    promise: "it neither closes accepted links nor waits for them",
    async run(scene) {
      const { near, far, server } = await scene.pair();
      await scene.until("the listener to close", server.listener.close());
      await converse(scene, near, far);
    },
  },
  {
    id: "refused",
    member: "Backend.dial",
    promise: "where nothing listens it fails in a way that core retries, and the cause is kept",
    waits: true,
    async run(scene) {
      const address = await scene.vacantAddress();
      const error = await rejection(
        scene.connect(address, { timeoutMs: 200 }),
        "ERR_CONNECT_TIMEOUT",
      );
      assert.ok(error.cause instanceof Error, `The error has no cause: ${error.message}`);
    },
  },
  {
    id: "late-listener",
    member: "Backend.dial",
    promise: "a refused attempt ends, so that a later one finds a listener that came late",
    waits: true,
    async run(scene) {
      const address = await scene.vacantAddress();
      const [near, server] = await Promise.all([
        scene.connect(address),
        sleep(150).then(() => scene.listen({ at: address })),
      ]);
      await converse(scene, near, await server.accepted.take());
    },
  },
  {
    id: "accept-each-once",
    member: "Backend.listen",
    promise: "of connections that come together, each is accepted once",
    async run(scene) {
      const server = await scene.listen({ handler: (comm) => comm.write("welcome") });
      const comms = await Promise.all(repeat(12, () => scene.connect(server.address)));
      await scene.until("each comm's welcome", Promise.all(comms.map((comm) => comm.read())));
      assert.deepEqual([server.accepted.size, server.dropped.size], [comms.length, 0]);
    },
  },
  {
    id: "secret",
    member: "Link.upgrade",
    promise: "several messages can pass before the upgrade, as the proof of a secret does",
    async run(scene) {
      const config = { secret: "the secret of one test run" };
      const server = await scene.listen({ config });
      for (const secret of [null, "not the listener's secret"]) {
        await rejection(scene.connect(server.address, { config: { secret } }), "ERR_UNAUTHORIZED");
        const dropped = await scene.until("the dialler to be dropped", server.dropped.take());
        await rejection(Promise.reject(dropped), "ERR_UNAUTHORIZED");
      }
      assert.equal(server.accepted.size, 0);
      const { near, far } = await scene.join(server, config);
      await converse(scene, near, far);
    },
  },
  {
    id: "handler-throws",
    member: "Link.abort",
    promise: "a handler that throws loses its own comm and no other",
    async run(scene) {
      let served = 0;
      const server = await scene.listen({
        async handler(comm) {
          if (served++ === 1) throw new Error(await comm.read<string>());
        },
      });
      const good = await scene.join(server);
      const bad = await scene.join(server);
      await bad.near.write("a fault in the handler");
      await assertLost(scene, bad.near);
      assert.equal((await server.dropped.take()).code, "ERR_HANDLER");
      await converse(scene, good.near, good.far);
    },
  },
];
