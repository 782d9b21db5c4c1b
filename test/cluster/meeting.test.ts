// The same behaviour through the embedded rendezvous and through a real Dask scheduler.
import { hostname } from "node:os";
import { attachCluster, joinCluster, type Member, startRendezvous } from "@commyard/cluster";
import { rpc } from "@commyard/rpc";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { coded, echo } from "../registry/support.ts";
import { startDaskCluster } from "../support/dask-cluster.ts";
import {
  application,
  closeAfterTest,
  member,
  members,
  PATIENCE,
  REPORTING_WORKER,
  RING,
} from "./support.ts";

async function embedded() {
  const schedulerFile = application().path("s.json");
  const rendezvous = await startRendezvous({ schedulerFile });
  return {
    address: rendezvous.address,
    schedulerFile,
    log: () => "",
    stop: () => rendezvous.close(),
  };
}

describe.each([
  ["a rendezvous", embedded],
  ["a Dask scheduler", () => startDaskCluster({ workers: 0 })],
])("meeting through %s", (_title, start) => {
  let place: Awaited<ReturnType<typeof embedded>>;
  let at: { address: string; name: string };
  beforeAll(async () => void (place = await start()));
  afterAll(() => place.stop());
  beforeEach(({ task }) => void (at = { address: place.address, name: task.id }));

  /** A member in a process of its own, that can be killed. */
  const outsider = (...flags: string[]) =>
    application().commyard(["worker", at.address, "--name", at.name, ...flags]);

  async function waitingMember(options: object, joined: number) {
    let latest = 0;
    const joining = member({
      ...at,
      ...options,
      onProgress: (progress) => (latest = progress.joined),
    });
    joining.catch(() => {});
    await expect.poll(() => latest, PATIENCE).toBe(joined);
    return { joining };
  }

  test("gives every member the same ranks and addresses, and comms that go peer to peer", async () => {
    const all = await members(3, { schedulerFile: place.schedulerFile, name: at.name });
    expect(all.map(({ rank, size }) => `${rank}/${size}`)).toEqual(["0/3", "1/3", "2/3"]);
    for (const each of all) expect(each.members).toEqual(all[0].members);
    expect(all[0].members[2]).toMatchObject({
      rank: 2,
      host: hostname(),
      pid: process.pid,
      nthreads: 1,
    });

    const comm = await all[0].connect(2);
    await comm.write(new Float32Array([1, 2]));
    expect(await (await all[2].accept()).read()).toEqual(new Float32Array([1, 2]));
    expect(comm.peerAddress).toBe(all[0].members[2].address);
    expect(comm.peerAddress).toMatch(/^tcp:\/\/127\.0\.0\.1:/);

    const scheduler = closeAfterTest(rpc(place.address));
    expect(await scheduler.call("identity")).toHaveProperty("workers", {});
  });

  test("thirty members come and go together, and leave no complaint in its log", async () => {
    const all = await members(30, at);
    await Promise.all(all.map((each) => each.barrier().then(() => each.close())));
    expect(place.log()).not.toMatch(/CRITICAL|ERROR|Traceback/);
  });

  test("holds each barrier until the last member arrives", async () => {
    const all = await members(3, at);
    const arrivals = [0, 0, 0];
    await Promise.all(
      all.map(async (each) => {
        for (let round = 1; round <= 10; round++) {
          if (round % 3 === each.rank) await new Promise((resolve) => setTimeout(resolve, 10));
          arrivals[each.rank] = round;
          await each.barrier();
          expect(Math.min(...arrivals)).toBeGreaterThanOrEqual(round);
        }
      }),
    );
  });

  test("names the ranks that are missing when start-up times out, to all who wait", async () => {
    const { joining } = await waitingMember({ rank: 0, size: 6 }, 1);
    const failure = coded("ERR_CLUSTER", "only 2/6 joined in time. Missing: ranks 1-3, 5.");
    await expect(joinCluster({ ...at, rank: 4, size: 6, timeoutMs: 1500 })).rejects.toEqual(
      failure,
    );
    await expect(joining).rejects.toEqual(failure);
  });

  test("names the rank that is late for a barrier, and the next barrier still works", async () => {
    const [first, late] = await members(2, at);
    const failure = coded("ERR_CLUSTER", "Barrier 1 failed: rank 1 did not arrive in time");
    await expect(first.barrier({ timeoutMs: 20 })).rejects.toEqual(failure);
    await expect(late.barrier()).rejects.toEqual(failure);
    await Promise.all([first.barrier(), late.barrier()]);
  });

  test.each([0, 1])(
    "fails barriers, accepts and connects by name when a worker dies (%i joined before it)",
    async (before) => {
      const departures: Member[] = [];
      const own = { rank: 0, size: 2, onDeparture: (gone: Member) => departures.push(gone) };
      const early = before === 1 ? await waitingMember(own, 1) : undefined;
      const { child } = outsider("--rank", "1", "--size", "2");
      if (early === undefined) {
        const seen = () =>
          attachCluster({ ...at, timeoutMs: 300 }).then((view) => view.close(), String);
        await expect.poll(seen, PATIENCE).toMatch("Missing: rank 0.");
      }
      const survivor = await (early?.joining ?? member({ ...at, ...own }));

      const pending = Promise.allSettled([survivor.barrier(), survivor.accept()]);
      child.kill("SIGKILL");
      const reason = coded("ERR_CLUSTER", `rank 1 (pid ${child.pid} on "${hostname()}") died`);
      expect(await pending).toMatchObject([{ reason }, { reason }]);
      await expect(survivor.connect(1)).rejects.toEqual(reason);
      await expect(survivor.barrier()).rejects.toEqual(reason);
      expect(departures).toMatchObject([{ rank: 1, state: "lost" }]);
    },
  );

  test("fails the start-up at once when a worker dies during it", async () => {
    const { child } = outsider("--rank", "1", "--size", "3");
    const { joining } = await waitingMember({ rank: 0, size: 3 }, 2);
    child.kill("SIGKILL");
    await expect(joining).rejects.toEqual(coded("ERR_CLUSTER", /rank 1 \(pid \d+ on .*\) died/));
  });

  test("fails a barrier that a member leaves behind, after delivering what it wrote", async () => {
    const [staying, leaving] = await members(2, at);
    const comm = await leaving.connect(0);
    void comm.write(Buffer.alloc(1 << 20, 7));
    const barrier = expect(staying.barrier()).rejects.toEqual(
      coded("ERR_CLUSTER", /rank 1 .* left the cluster/),
    );
    await leaving.close();
    await barrier;
    expect(await (await staying.accept()).read()).toHaveLength(1 << 20);
    expect(staying.members.map(({ state }) => state)).toEqual(["present", "left"]);
  });

  test("refuses a taken rank, another size, another run and a surplus worker, without harm", async () => {
    const runId = "first";
    const { joining } = await waitingMember({ rank: 0, size: 2, runId }, 1);
    const refusal = (options: object) => joinCluster({ ...at, ...options }).catch(String);
    expect(await refusal({ rank: 0, size: 2 })).toMatch(/rank 0 \(pid .* has already joined/);
    expect(await refusal({ rank: 1, size: 3 })).toMatch("a size of 2, and this process expects 3");
    expect(await refusal({ rank: 1, size: 2, runId: "second" })).toMatch(/"first".*"second"/);
    const all = await Promise.all([joining, member(at)]);
    expect(await refusal({})).toMatch("all of its 2 places are taken");
    await Promise.all(all.map((each) => each.barrier()));
  });

  test("frees the rank of a join that is cancelled", async () => {
    const cancel = new AbortController();
    const { joining } = await waitingMember({ rank: 1, size: 2, signal: cancel.signal }, 1);
    cancel.abort();
    await expect(joining).rejects.toEqual(coded("ERR_ABORTED"));
    expect(await members(2, at)).toHaveLength(2);
  });

  test("serves one cluster after another under the same name, also after a crash", async () => {
    const crashed = outsider("--size", "1");
    const view = closeAfterTest(await attachCluster({ ...at, workers: 1 }));
    crashed.child.kill("SIGKILL");
    await expect.poll(() => view.members[0].state, PATIENCE).toBe("lost");
    const unseen = outsider("--size", "1");
    await expect.poll(() => unseen.output.stderr, PATIENCE).toMatch("listens at");
    await view.close();
    unseen.child.kill("SIGKILL");
    await unseen.done;
    for (const size of [2, 3, 2]) {
      const all = await members(size, at);
      await Promise.all(all.map((each) => each.barrier()));
      await Promise.all(all.map((each) => each.close()));
    }
  });

  test("ranks workers by arrival where nothing gives a size, and lets a client attach", async () => {
    const all = await Promise.all([1, 2, 3].map(() => member({ ...at, onComm: echo })));
    expect(all.map(({ rank }) => rank).sort((a, b) => a - b)).toEqual([0, 1, 2]);
    await expect(all[0].barrier()).rejects.toEqual(coded("ERR_CLUSTER", "fixed size"));
    await all.find(({ rank }) => rank === 0)!.close();

    const [view, fourth] = await Promise.all([
      attachCluster({ ...at, workers: 3 }),
      member({ ...at, onComm: echo }),
    ]);
    closeAfterTest(view);
    expect(fourth).toMatchObject({ rank: 3, launcher: "rendezvous" });
    expect(view.members.map(({ state }) => state)).toEqual([
      "left",
      "present",
      "present",
      "present",
    ]);
    const comm = await view.connect(3);
    await comm.write("hello");
    expect(await comm.read()).toBe("hello");
    await expect(attachCluster({ ...at, workers: 4, timeoutMs: 1000 })).rejects.toEqual(
      coded("ERR_CLUSTER", "3/4 workers"),
    );
  });

  test("runs a worker class with its options from a scheduler file, and closes it on SIGTERM", async () => {
    const app = application({ "train.mjs": REPORTING_WORKER });
    const flags = ["--worker-class", "./train.mjs#Trainer", "--worker-options", '{"batch": 32}'];
    const worker = app.commyard([
      "worker",
      "--scheduler-file",
      place.schedulerFile,
      "--name",
      at.name,
      ...flags,
    ]);
    expect(await worker.reports(1)).toMatchObject([{ nthreads: 1, options: { batch: 32 } }]);
    const view = closeAfterTest(await attachCluster(at));
    const comm = await view.connect(0);
    await comm.write("a batch");
    expect(await comm.read()).toBe("trainer got a batch");

    worker.child.kill("SIGTERM");
    expect(await worker.done).toMatchObject({
      status: 143,
      stdout: expect.stringContaining("trainer closed"),
    });
    await expect.poll(() => view.members[0].state, PATIENCE).toBe("left");
  });

  test("launch meets through a scheduler file that is in use, and leaves it there", async () => {
    const args = [
      "launch",
      "-n",
      "2",
      "--scheduler-file",
      place.schedulerFile,
      "--name",
      at.name,
      RING,
    ];
    expect(await application().commyard(args).done).toMatchObject({
      status: 0,
      stdout: "2 hops over tcp\n",
    });
    expect(
      closeAfterTest(await attachCluster({ schedulerFile: place.schedulerFile })).address,
    ).toBe(place.address);
  });

  test("tells the members when it shuts down", async () => {
    const [first] = await members(2, at);
    const barrier = expect(first.barrier()).rejects.toEqual(coded("ERR_CLUSTER", place.address));
    await place.stop();
    await barrier;
  });
});
