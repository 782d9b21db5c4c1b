import { existsSync, readFileSync } from "node:fs";
import { LocalCluster, type LocalClusterOptions } from "@commyard/cluster";
import { testCluster } from "@commyard/cluster/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { coded } from "../registry/support.ts";
import { fakeCudaEnv, fakeUuid } from "../support/fake-cuda.ts";
import { application, closeAfterTest, expectGone, isRunning, PATIENCE } from "./support.ts";

const workerClass = (source: string) => application({ "worker.mjs": source }).path("worker.mjs");

function setSchedulerFile(path: string) {
  vi.stubEnv("SCHEDULER_FILE", path);
  onTestFinished(() => void vi.unstubAllEnvs());
}

describe("the test fixture", () => {
  test.each(["tcp", "ucx"])("starts and stops plain workers over %s", async (protocol) => {
    setSchedulerFile("");
    const cluster = closeAfterTest(
      await testCluster({ protocol, nthreads: 2, workerOptions: { a: 1 } }),
    );
    expect(cluster).toMatchObject({
      attached: false,
      size: 2,
      address: expect.stringContaining(`${protocol}://127.0.0.1:`),
    });
    const comm = await cluster.connect(1);
    expect(comm.info.backend).toMatch(protocol);
    await comm.write({ op: "identity" });
    expect(await comm.read()).toMatchObject({ rank: 1, nthreads: 2, options: { a: 1 } });
    await comm.write(new Uint16Array(100_000).fill(3));
    expect((await comm.read<Uint16Array>()).at(-1)).toBe(3);
    await cluster.close();
    expect(cluster.members.map(({ pid }) => isRunning(pid))).toEqual([false, false]);
  });

  test("attaches to SCHEDULER_FILE, leaves it running and refuses another protocol", async () => {
    const schedulerFile = application().path("s.json");
    const running = closeAfterTest(await LocalCluster.start({ workers: 1, schedulerFile }));
    setSchedulerFile(schedulerFile);
    for (const round of [1, 2]) {
      const cluster = await testCluster({ protocol: "tcp" });
      expect(cluster).toMatchObject({ attached: true, members: running.members });
      const comm = await cluster.connect(0);
      await comm.write(round);
      expect(await comm.read()).toBe(round);
      await cluster.close();
    }
    await expect(testCluster({ protocol: "ucx" })).rejects.toEqual(
      coded("ERR_BAD_CONFIG", /ucx:\/\/.*tcp:\/\//),
    );
    await running.close();
    expect(existsSync(schedulerFile)).toBe(false);
  });
});

describe("LocalCluster", () => {
  test.each([
    [{ deviceMemoryLimit: "1GB" }, 'no option "deviceMemoryLimit"'],
    [{ workers: 0 }, "workers to be a whole number"],
    [{ workers: 3, CUDA_VISIBLE_DEVICES: [0, 1] }, "3 workers but only 2 devices"],
    [{ CUDA_VISIBLE_DEVICES: "0,first" }, '"first" is not an index or a UUID'],
    [{ CUDA_VISIBLE_DEVICES: "0,0" }, 'names "0" twice'],
    [{ protocol: "tcp", enableNvlink: true }, /ucx.nvlink .* protocol/],
    [{ rmmPoolSize: "lots" }, /pool-size.*lots|lots.*pool-size/],
    [{ workerOptions: { when: new Date() } }, "as JSON"],
  ])("refuses %j", async (options, message) => {
    await expect(LocalCluster.start(options as LocalClusterOptions)).rejects.toThrow(message);
  });

  test("fails with the error of a worker that cannot start", async () => {
    const failing = workerClass(`
      console.error = () => {};
      export default class {
        constructor({ cluster }) { if (cluster.rank === 1) throw new Error("no weights"); }
      }`);
    await expect(LocalCluster.start({ workers: 2, workerClass: failing })).rejects.toEqual(
      coded("ERR_CLUSTER", /rank 1 failed.*no weights/),
    );
  });

  test("names the ranks that never joined, and ends them", async () => {
    const pidFile = application().path("pid");
    const hanging = workerClass(`
      (await import("node:fs")).writeFileSync(${JSON.stringify(pidFile)}, String(process.pid));
      await new Promise((resolve) => setTimeout(resolve, 60_000));`);
    await expect(
      LocalCluster.start({ workers: 1, workerClass: hanging, timeoutMs: 1000 }),
    ).rejects.toEqual(coded("ERR_CLUSTER", "only 0/1 joined in 1000 ms. Missing: rank 0."));
    if (existsSync(pidFile)) expect(isRunning(Number(readFileSync(pidFile, "utf8")))).toBe(false);
  });

  test("reports a worker that dies, and the others go on", async () => {
    const cluster = closeAfterTest(await LocalCluster.start({ workers: 2 }));
    process.kill(cluster.members[0].pid, "SIGKILL");
    await expect.poll(() => cluster.members[0].state, PATIENCE).toBe("lost");
    const comm = await cluster.connect(1);
    await comm.write("still there");
    expect(await comm.read()).toBe("still there");
  });

  test.each(["tcp", "ucx"])(
    "gives each GPU a worker, near its CPUs, and the parent no context (%s)",
    async (protocol) => {
      const cpus = /^Cpus_allowed_list:\s*(\d+)(?:.*\D(\d+))?$/m.exec(
        readFileSync("/proc/self/status", "utf8"),
      )!;
      const [near, far] = [Number(cpus[1]), Number(cpus[2] ?? cpus[1])];
      const app = application({
        "worker.mjs": `
        import { readFileSync } from "node:fs";
        import { devicePool, listContexts } from "@commyard/cuda";
        export default class {
          async accept(comm) {
            await comm.write({
              devices: process.env.CUDA_VISIBLE_DEVICES,
              cpus: /^Cpus_allowed_list:\\s*(.*)/m.exec(readFileSync("/proc/self/status", "utf8"))[1],
              contexts: listContexts().map(({ device }) => device.uuid),
              poolBytes: devicePool.statistics().initialBytes,
            });
          }
        }`,
        "main.mjs": `
        import { LocalCluster } from "@commyard/cluster";
        import { listContexts } from "@commyard/cuda";
        const cluster = await LocalCluster.start({
          CUDA_VISIBLE_DEVICES: "2,0", rmmPoolSize: "4MiB", workerClass: "worker.mjs",
          enableNvlink: ${protocol === "ucx" ? true : undefined},
        });
        const workers = [];
        for (const member of cluster.members) workers.push({ ...member, ...(await (await cluster.connect(member.rank)).read()) });
        console.log(JSON.stringify({ workers, contexts: listContexts() }));`,
      });
      const gpus = [{ gib: 1, cpus: [near] }, { gib: 1 }, { gib: 1, cpus: [far] }];
      const parent = app.start(process.execPath, ["main.mjs"], fakeCudaEnv({ gpus }));
      const [{ workers, contexts }] = await parent.reports(1);
      const shared = { poolBytes: 4 << 20, address: expect.stringContaining(`${protocol}://`) };
      expect(workers).toMatchObject([
        { ...shared, devices: "2,0", gpu: fakeUuid(2), contexts: [fakeUuid(2)], cpus: `${far}` },
        { ...shared, devices: "0,2", gpu: fakeUuid(0), contexts: [fakeUuid(0)], cpus: `${near}` },
      ]);
      expect(contexts).toEqual([]);

      parent.child.kill("SIGKILL");
      await expectGone(workers.map(({ pid }) => pid));
    },
  );
});
