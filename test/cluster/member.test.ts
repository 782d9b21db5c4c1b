import { attachCluster, joinCluster, type JoinOptions, startRendezvous } from "@commyard/cluster";
import { connect } from "@commyard/core";
import { serve } from "@commyard/rpc";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { coded, echo } from "../registry/support.ts";
import { closeAfterTest, member, members, PATIENCE } from "./support.ts";

let address: string;
beforeEach(async () => {
  const rendezvous = await startRendezvous();
  address = rendezvous.address;
  return () => rendezvous.close();
});

test("a hundred members pass a barrier", async () => {
  const all = await members(100, { address });
  await Promise.all(all.map((each) => each.barrier()));
  expect(new Set(all[99].members.map((each) => each.address)).size).toBe(100);
});

test("data takes the configured protocol, and `require` binds only the data", async () => {
  const [first, second] = await members(2, {
    address,
    config: { protocol: "inproc", require: ["inproc"] },
  });
  await (await first.connect(1)).write("near");
  const comm = await second.accept();
  expect([comm.info.backend, await comm.read()]).toEqual(["inproc", "near"]);
});

test("each end of a comm knows the other's rank, and an outsider has none", async () => {
  const [first, , third] = await members(3, { address });
  expect((await third.connect(0)).peerRank).toBe(0);
  expect((await first.accept()).peerRank).toBe(2);
  await closeAfterTest(await attachCluster({ address })).connect(0);
  expect(await first.accept()).toHaveProperty("peerRank", undefined);
});

test("the errors of a comm name the rank at its other end", async () => {
  const [first, second] = await members(2, { address });
  const [dialled, accepted] = await Promise.all([first.connect(1), second.accept()]);
  dialled.abort();
  await expect(accepted.read()).rejects.toThrow(/with rank 0 \(pid \d+ on .*\) was lost/);
  await expect(dialled.write(1)).rejects.toThrow("with rank 1 (pid");
});

test("ranks that all write before they read are warned, and go on once they read", async () => {
  const all = await members(2, { address });
  const warnings = [];
  const note = (warning) => warnings.push(warning.code);
  process.on("warning", note);
  onTestFinished(() => void process.off("warning", note));
  const messages = Array.from({ length: 8 }, () => new Uint8Array(8 << 20));
  const writes = all.map(async (each) => {
    const next = await each.connect(1 - each.rank);
    for (const message of messages) await next.write(message);
  });
  await expect.poll(() => warnings, PATIENCE).toContain("COMMYARD_WRITE_STALLED");
  const reads = all.map(async (each) => {
    const previous = await each.accept();
    await Promise.all(messages.map(() => previous.read()));
  });
  await Promise.all([...writes, ...reads]);
});

test("a cancelled accept takes no comm, and closing ends a pending one", async () => {
  const only = await member({ address, size: 1 });
  await expect(only.accept({ signal: AbortSignal.timeout(5) })).rejects.toEqual(
    coded("ERR_ABORTED"),
  );
  await (await only.connect(0)).write("kept");
  expect(await (await only.accept()).read()).toBe("kept");
  const pending = expect(only.accept()).rejects.toEqual(coded("ERR_COMM_CLOSED"));
  await only.close();
  await Promise.all([pending, only.finished]);
  await expect(only.connect(0)).rejects.toEqual(coded("ERR_COMM_CLOSED"));
});

test("a worker's start may use the cluster, and comms wait until it is done", async () => {
  class Worker {
    state = "starting";
    cluster;
    constructor({ cluster }) {
      this.cluster = cluster;
    }
    async start() {
      this.early = await this.cluster.connect(1 - this.cluster.rank);
      await this.cluster.barrier();
      this.state = "started";
    }
    accept(comm) {
      return comm.write(this.state);
    }
  }
  for (const { worker } of await members(2, { address, workerClass: Worker })) {
    expect(await (worker as Worker).early.read()).toBe("started");
  }
});

test("misuse is refused at once", async () => {
  const only = await member({ address, size: 1, onComm: echo });
  await expect(only.accept()).rejects.toEqual(coded("ERR_BAD_ARGUMENT", "onComm"));
  for (const rank of [1, -1, 0.5])
    await expect(only.connect(rank)).rejects.toThrow("There is no rank");
  await expect(joinCluster({ adress: address } as JoinOptions)).rejects.toThrow(
    'no option "adress"',
  );
  await expect(joinCluster({ address, nthreads: 0 })).rejects.toThrow(
    "nthreads to be a whole number",
  );
  await expect(joinCluster({ address, workerClass: "./absent.mjs#A" })).rejects.toThrow(
    "there is no file",
  );
});

test("a server that is no rendezvous is named for what it is", async () => {
  const server = closeAfterTest(await serve("tcp://127.0.0.1:0", {}));
  await expect(joinCluster({ address: server.contactAddress })).rejects.toThrow(
    'a "Server", not a rendezvous',
  );
});

test("an invalid request ends its own connection and no other", async () => {
  const all = await members(2, { address });
  const comm = await connect(address);
  await comm.write({ op: "commyard_meet_v1", reply: false });
  await comm.write({ op: "join", size: 1e9, details: {} });
  await expect(comm.read()).rejects.toEqual(coded("ERR_COMM_CLOSED"));
  await Promise.all(all.map((each) => each.barrier()));
});
