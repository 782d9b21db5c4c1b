import { readFileSync, statSync, writeFileSync } from "node:fs";
import { attachCluster, joinCluster, LocalCluster, startRendezvous } from "@commyard/cluster";
import { connect, listen } from "@commyard/core";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  application,
  closeAfterTest,
  failed,
  members,
  PATIENCE,
  REPORTING_PROGRAM,
} from "../cluster/support.ts";
import { coded } from "../registry/support.ts";
import { scratchDirectory } from "../support/application.ts";
import { startPython } from "../support/python.ts";

const REFUSED = coded("ERR_UNAUTHORIZED", "use its scheduler file");
const SITE = { secret: "the secret of the whole site" };
/** Stays until the test ends. */
const WAITING_PROGRAM = REPORTING_PROGRAM.replace("await cluster.close();", "");

const newFile = () => `${scratchDirectory()}/s.json`;
const contentsOf = (path: string) => JSON.parse(readFileSync(path, "utf8"));
const othersMode = (path: string) => statSync(path).mode & 0o077;

async function expectClosed(...addresses: string[]) {
  for (const address of addresses) await expect(connect(address)).rejects.toEqual(REFUSED);
}

async function expectOpen(...addresses: string[]) {
  for (const address of addresses) {
    const comm = await connect(address);
    expect(comm.closed).toBe(false);
    comm.abort();
  }
}

describe("LocalCluster", () => {
  test("admits its parent, its file's readers and holders of its secret, and nobody else", async () => {
    const app = application();
    const schedulerFile = app.path("s.json");
    const cluster = closeAfterTest(await LocalCluster.start({ workers: 1, schedulerFile }));
    const [{ address: worker, pid }] = cluster.members;
    const { address, secret } = cluster;
    await expectClosed(address, worker);
    expect(await app.commyard(["worker", address]).done).toMatchObject(failed("scheduler file"));
    expect([contentsOf(schedulerFile).secret, othersMode(schedulerFile)]).toEqual([secret, 0]);
    expect(readFileSync(`/proc/${pid}/cmdline`, "utf8")).not.toContain(secret);

    for (const target of [{ schedulerFile }, { address }]) {
      const view = closeAfterTest(await attachCluster(target));
      const comm = await view.connect(0);
      await comm.write("hello");
      expect(await comm.read()).toBe("hello");
    }
    const comm = closeAfterTest(await connect(address, { config: { secret } }));
    await comm.write({ op: "identity" });
    expect(JSON.stringify(await comm.read())).not.toContain(secret);
    for (const target of [[], [worker]]) {
      const ping = app.commyard(["ping", "--scheduler-file", "s.json", "--json", ...target]);
      expect(JSON.parse((await ping.done).stdout)).toMatchObject({
        address: target[0] ?? address,
        replies: 5,
      });
    }
  });

  test("with ownSecret: false admits anyone", async () => {
    const schedulerFile = newFile();
    const cluster = closeAfterTest(
      await LocalCluster.start({ workers: 1, schedulerFile, ownSecret: false }),
    );
    expect([cluster.secret, contentsOf(schedulerFile).secret]).toEqual([undefined, undefined]);
    await expectOpen(cluster.address, cluster.members[0].address);
  });

  test("uses a secret that is set, and keeps it out of the file", async () => {
    const schedulerFile = newFile();
    closeAfterTest(await LocalCluster.start({ workers: 1, schedulerFile, config: SITE }));
    expect(contentsOf(schedulerFile)).not.toHaveProperty("secret");
    await expect(attachCluster({ schedulerFile })).rejects.toEqual(REFUSED);
    const view = closeAfterTest(await attachCluster({ schedulerFile, config: SITE }));
    expect((await view.connect(0)).closed).toBe(false);
  });
});

describe.each([
  ["launch --workers", [{}], ["-n", "2"]],
  [
    "launch under srun",
    ["0", "1"].map((SLURM_PROCID) => ({ SLURM_PROCID, SLURM_NTASKS: "2" })),
    [],
  ],
])("%s", (_title, ranks, sizeFlags) => {
  async function launch(...flags: string[]) {
    const app = application({ "app.mjs": WAITING_PROGRAM });
    const args = ["launch", ...sizeFlags, "--scheduler-file", "s.json", ...flags, "app.mjs"];
    const runs = ranks.map((env) => app.commyard(args, env));
    const reports = (await Promise.all(runs.map((run) => run.reports(2 / runs.length)))).flat();
    const addresses = [reports[0].meetsAt, ...reports.map(({ address }) => address)];
    return { addresses, schedulerFile: app.path("s.json") };
  }

  test("admits only those who can read its file", async () => {
    const { addresses, schedulerFile } = await launch();
    await expectClosed(...addresses);
    expect(othersMode(schedulerFile)).toBe(0);
    const view = closeAfterTest(await attachCluster({ schedulerFile }));
    expect((await view.connect(1)).closed).toBe(false);
  });

  test("with --no-own-secret admits anyone", async () => {
    await expectOpen(...(await launch("--no-own-secret")).addresses);
  });
});

test("a cluster that turns Dask away names the fix", async () => {
  const run = application({ "app.mjs": WAITING_PROGRAM }).commyard([
    "launch",
    "-n",
    "1",
    "app.mjs",
  ]);
  const python = startPython();
  onTestFinished(python.stop);
  const [{ address }] = await run.reports(1);
  const dial = "import distributed\nawait distributed.comm.connect(address, timeout=20)";
  await expect(python.run(dial, { address })).rejects.toThrow(/versions/i);
  await expect.poll(() => run.output.stderr, PATIENCE).toMatch(/it is Dask.*--no-own-secret/);
});

test("a cluster's secret leaves its workers' other connections alone", async () => {
  const service = closeAfterTest(await listen("tcp://127.0.0.1:0", (comm) => comm.write("hello")));
  const other = closeAfterTest(await startRendezvous());
  const app = application({
    "app.mjs": `
      import { attachCluster, joinCluster } from "@commyard/cluster";
      import { connect } from "@commyard/core";
      const [service, address] = process.argv.slice(2);
      const cluster = await joinCluster();
      const comm = await connect(service);
      const views = [await attachCluster(), await joinCluster({ address, rank: 0, size: 1 })];
      console.log(await comm.read(), views.map(({ secret }) => secret === cluster.secret));
      for (const each of [comm, ...views, cluster]) await each.close();`,
  });
  const args = ["launch", "-n", "1", "app.mjs", service.contactAddress, other.address];
  expect(await app.commyard(args, { FORCE_COLOR: undefined }).done).toMatchObject({
    status: 0,
    stdout: "hello [ true, false ]\n",
  });
});

describe("a scheduler file with a secret", () => {
  const rendezvous = async (options = {}) =>
    closeAfterTest(await startRendezvous({ ownSecret: true, ...options }));

  test("is stale once its port has another cluster", async () => {
    const schedulerFile = newFile();
    const earlier = await rendezvous({ schedulerFile });
    const text = readFileSync(schedulerFile);
    await earlier.close();
    writeFileSync(schedulerFile, text);
    const port = Number(new URL(earlier.address).port);
    const stranger = await rendezvous({ port });
    await expect(attachCluster({ schedulerFile, timeoutMs: 500 })).rejects.toEqual(
      coded("ERR_CONNECT_TIMEOUT", "left from an earlier run"),
    );
    const [host] = await members(2, { schedulerFile });
    expect(new Set([earlier.secret, stranger.secret, host.secret]).size).toBe(3);
  });

  test("replaces the open file of an earlier run on the same port", async () => {
    const schedulerFile = newFile();
    const earlier = await rendezvous({ schedulerFile, ownSecret: false });
    const text = readFileSync(schedulerFile);
    await earlier.close();
    writeFileSync(schedulerFile, text);
    const port = Number(new URL(earlier.address).port);
    const { secret } = await rendezvous({ schedulerFile, port });
    expect([contentsOf(schedulerFile).secret, othersMode(schedulerFile)]).toEqual([secret, 0]);
  });

  test("is not replaced while its owner lives", async () => {
    const schedulerFile = newFile();
    await rendezvous({ schedulerFile });
    await expect(rendezvous({ schedulerFile })).rejects.toThrow("which is still running");
  });

  test("does not lift a secret that is set", async () => {
    const schedulerFile = newFile();
    await rendezvous({ schedulerFile });
    await expect(
      joinCluster({ schedulerFile, size: 1, hostRendezvous: false, config: SITE }),
    ).rejects.toEqual(coded("ERR_UNAUTHORIZED"));
  });

  test("cannot name another file as the secret", async () => {
    const schedulerFile = newFile();
    const { address } = await rendezvous();
    writeFileSync(schedulerFile, JSON.stringify({ address, secret: `file:${schedulerFile}` }));
    await expect(attachCluster({ schedulerFile, timeoutMs: 200 })).rejects.toThrow(
      "is not one that a cluster made",
    );
  });
});

test("rendezvous --own-secret admits workers by its file, and needs one", async () => {
  const app = application();
  expect(await app.commyard(["rendezvous", "--own-secret"]).done).toMatchObject(
    failed("needs --scheduler-file"),
  );
  const args = ["rendezvous", "--own-secret", "--scheduler-file", "s.json", "--json"];
  const [{ address, schedulerFile }] = await app.commyard(args).reports(1);
  await expectClosed(address);
  expect(await members(2, { schedulerFile })).toMatchObject([{ address }, { address }]);
});
