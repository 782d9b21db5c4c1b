// A released and a current process talk, with each in each role.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { scratchDirectory } from "../support/application.ts";
import { createAuthority } from "../support/certificates.ts";
import { fakeCudaEnv } from "../support/fake-cuda.ts";
import { applicationOn, type NodeSession, startNode, type Version } from "../support/release.ts";

const authority = createAuthority();
const tls = authority.issue("peer");
const nodes = {} as Record<Version, NodeSession>;

beforeAll(async () => {
  for (const version of ["released", "current"] as const) {
    const application = applicationOn(version);
    const copy = join(application.directory, "conversation.mjs");
    copyFileSync(new URL("conversation.mjs", import.meta.url), copy);
    nodes[version] = startNode(application);
    await nodes[version].run(`globalThis.talk = await import(copy)`, { copy });
  }
});

afterAll(async () => {
  await Promise.all(Object.values(nodes).map((node) => node.stop()));
  authority.remove();
});

const ucxWays = (scheme) => [
  { way: `${scheme} with shared memory offered`, scheme },
  { way: `${scheme} without shared memory`, scheme, config: { ucx: { sharedMemory: false } } },
  { way: `${scheme} on Dask's wire`, scheme, config: { ucx: { fastWire: false } } },
];

const WAYS = [
  ...["tcp", "unix", "ws"].map((scheme) => ({ way: scheme, scheme })),
  ...["tls", "wss"].map((scheme) => ({ way: scheme, scheme, config: { tls } })),
  ...["lz4", "snappy", "zlib"].map((compression) => ({
    way: `tcp with ${compression}`,
    scheme: "tcp",
    config: { compression },
  })),
  ...ucxWays("ucxx"),
  ...ucxWays("ucx-old"),
];

describe.for([
  ["released", "current"],
  ["current", "released"],
] as const)("a %s listener and a %s dialler", ([listens, dials]) => {
  test.for(WAYS)("exchange every value and close cleanly over $way", async (way) => {
    const { scheme, config = {} } = way;
    const at = scheme === "unix" ? "unix://" : `${scheme}://127.0.0.1:0`;
    const address = await nodes[listens].run(`return talk.open(at, config)`, { at, config });
    const ends = await Promise.all([
      nodes[listens].run(`return talk.answer()`),
      nodes[dials].run(`return talk.call(address, config)`, { address, config }),
    ]);
    for (const { peer, details } of ends) {
      expect(peer).toBe("commyard");
      // The released UCX backends can lose messages in shared memory, so it is declined.
      expect(details.sharedMemory).not.toBe("on");
    }
  });

  test("keep an idle comm open with heartbeats", async () => {
    const config = { heartbeat: { interval: 50, timeout: 1500 } };
    const address = await nodes[listens].run(
      `return (await core.listen("tcp://127.0.0.1:0", echo, { config })).contactAddress`,
      { config },
    );
    const reply = await nodes[dials].run(
      `const comm = await core.connect(address, { config });
       const reply = comm.read();
       await new Promise((resolve) => setTimeout(resolve, 2000));
       await comm.write("still here");
       return reply.finally(() => comm.close());`,
      { address, config },
    );
    expect(reply).toBe("still here");
  });

  test("pass a pickle on unopened", async () => {
    const address = await nodes[listens].run(
      `const handler = async (comm) => {
         const { value } = await comm.read();
         await comm.write({ value, isOpaque: value instanceof core.Opaque });
       };
       return (await core.listen("tcp://127.0.0.1:0", handler)).contactAddress`,
    );
    const seen = await nodes[dials].run(
      `const header = { serializer: "pickle", writeable: [] };
       const frames = [Buffer.from("80054b2a2e", "hex")];
       const comm = await core.connect(address);
       await comm.write({ value: new core.Opaque({ marker: "__Serialized__", header, frames }) });
       const { value, isOpaque } = await comm.read();
       await comm.close();
       return [isOpaque, value instanceof core.Opaque, value.serializer];`,
      { address },
    );
    expect(seen).toEqual([true, true, "pickle"]);
  });

  test("exchange GPU buffers, on the fake driver", async () => {
    await using server = startNode(applicationOn(listens), fakeCudaEnv());
    await using client = startNode(applicationOn(dials), fakeCudaEnv());
    for (const at of ["tcp://127.0.0.1:0", "ucxx://127.0.0.1:0"]) {
      const address = await server.run(`return (await core.listen(at, echo)).contactAddress`, {
        at,
      });
      const data = Float32Array.from({ length: 60_000 }, (_, index) => index);
      const back = await client.run(
        `const { DeviceBuffer } = await import("@commyard/cuda");
         const comm = await core.connect(address);
         await comm.write({ x: await DeviceBuffer.from(data, { shape: [2, 30000] }) });
         const { x } = await comm.read();
         await comm.close();
         return { shape: x.shape, data: await x.toHost() };`,
        { address, data },
      );
      expect(back).toEqual({ shape: [2, 30_000], data });
    }
  });

  test.for(["tcp", "ucxx"])("make calls over %s", async (scheme) => {
    const address = await nodes[listens].run(
      `const { serve } = await import("@commyard/dask");
       let noted;
       const note = new Promise((resolve) => (noted = resolve));
       const server = await serve(scheme + "://127.0.0.1:0", {
         double: ({ x }) => x.map((item) => 2 * item),
         note: ({ text }) => noted(text),
         noted: () => note,
         fail: () => { throw new Error("as asked"); },
       });
       return server.contactAddress;`,
      { scheme },
    );
    const outcome = await nodes[dials].run(
      `const peer = (await import("@commyard/dask")).rpc(address);
       const calls = [1, 2, 3].map((item) => peer.call("double", { x: Int32Array.of(item) }));
       await peer.notify("note", { text: "hello" });
       const failure = (op) => peer.call(op).catch(({ code, message }) => code + " " + message);
       const outcome = {
         doubled: await Promise.all(calls),
         failures: [await failure("fail"), await failure("absent")],
         noted: await peer.call("noted"),
       };
       await peer.close();
       return outcome;`,
      { address },
    );
    expect(outcome).toEqual({
      doubled: [2, 4, 6].map((item) => Int32Array.of(item)),
      failures: [/^ERR_REMOTE .*as asked/s, /^ERR_REMOTE .*absent/s].map((pattern) =>
        expect.stringMatching(pattern),
      ),
      noted: "hello",
    });
  });

  test("form one cluster, through the scheduler file of the listener's rendezvous", async () => {
    const schedulerFile = join(scratchDirectory(), "scheduler.json");
    await nodes[listens].run(
      `const { startRendezvous } = await import("@commyard/cluster");
       globalThis.rendezvous = await startRendezvous({ schedulerFile, size: 2 });`,
      { schedulerFile },
    );
    const member = `
      const { joinCluster } = await import("@commyard/cluster");
      const cluster = await joinCluster({ schedulerFile, rank, size: 2 });
      const [next, previous] = await Promise.all([cluster.connect(1 - rank), cluster.accept()]);
      await next.write({ from: rank });
      const heard = await previous.read();
      const pids = cluster.members.map(({ pid }) => pid);
      await cluster.barrier();
      await cluster.close();
      return { heard, pids };`;
    const members = [nodes[listens], nodes[dials]];
    const pids = members.map(({ child }) => child.pid);
    expect(
      await Promise.all(members.map((node, rank) => node.run(member, { schedulerFile, rank }))),
    ).toEqual([1, 0].map((from) => ({ heard: { from }, pids })));
    await nodes[listens].run(`await rendezvous.close()`);
  });
});
