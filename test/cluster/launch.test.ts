import { existsSync, symlinkSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { createAuthority, daskTlsEnvironment } from "../support/certificates.ts";
import { python } from "../support/deps.ts";
import { fakeCudaEnv, fakeUuid } from "../support/fake-cuda.ts";
import {
  application,
  COMMAND,
  expectGone,
  failed,
  REPORTING_PROGRAM,
  REPORTING_WORKER,
  RING,
  STUCK_PROGRAM,
} from "./support.ts";

const DYING_PROGRAM = `
  import { joinCluster } from "@commyard/cluster";
  const cluster = await joinCluster();
  if (cluster.rank === 1) process.kill(process.pid, "SIGKILL");
  await cluster.barrier();`;

describe("on this machine", () => {
  test.each(["tcp", "ucx"])("a message goes round the ring over %s", async (protocol) => {
    // Just enough for each worker's two comms: the rendezvous must take none, or a warning shows.
    const limit = ["--set", "ucx.max-private-workers=2"];
    const args = ["launch", "--workers", "4", "--protocol", protocol, ...limit, RING];
    expect(await application().commyard(args).done).toEqual({
      status: 0,
      stdout: expect.stringContaining(`4 hops over ${protocol}`),
      stderr: expect.stringMatching(/^(commyard: [1-3]\/4 joined\n)*commyard: 4\/4 joined\n$/),
    });
  });

  test("the ring does not stall on messages that outgrow every queue", async () => {
    const outcome = await application().commyard(["launch", "-n", "2", RING, `${2 ** 24}`]).done;
    expect(outcome).toMatchObject({ status: 0, stdout: "2 hops over tcp\n" });
  });

  test.each([
    ["no GPU", [], undefined, undefined],
    ["a GPU larger than its BAR1", [{ gib: 16 }], "true", undefined],
    ["a GPU that fits in its BAR1", [{ gib: 1 }], "true", "1.0"],
  ])("a transport switch on a host with %s", async (_title, gpus, cudaCopy, ratio) => {
    const app = application({ "app.mjs": "console.log(JSON.stringify(process.env))" });
    const env = { ...fakeCudaEnv({ gpus }), PMI_RANK: "1", PMI_SIZE: "2" };
    const [seen] = await app.commyard(["launch", "--enable-infiniband", "app.mjs"], env).reports(1);
    expect(seen.COMMYARD_UCX__CUDA_COPY).toBe(cudaCopy);
    expect(seen.COMMYARD_UCX__ENVIRONMENT__CUDA_COPY_MAX_REG_RATIO).toBe(ratio);
  });

  test("certificates in Dask's variables put the rendezvous and the workers on TLS", async () => {
    const authority = createAuthority();
    onTestFinished(authority.remove);
    const app = application({ "app.mjs": REPORTING_PROGRAM });
    const run = app.commyard(
      ["launch", "-n", "1", "app.mjs"],
      daskTlsEnvironment(authority.issue("node")),
    );
    const secure = expect.stringMatching(/^tls:/);
    expect(await run.reports(1)).toMatchObject([{ address: secure, meetsAt: secure }]);
    expect((await run.done).status).toBe(0);
  });

  test("the class, its options, the threads and the arguments all arrive", async () => {
    const app = application({ "my app.mjs": REPORTING_PROGRAM, "a#b.mjs": REPORTING_WORKER });
    const options = { note: `it's "$HOME"`, sizes: [1, null] };
    const flags = [
      "--worker-class",
      "a#b.mjs#Trainer",
      "--worker-options",
      JSON.stringify(options),
      "--nthreads",
      "3",
    ];
    const run = app.commyard([
      "launch",
      "my app.mjs",
      "-n",
      "1",
      ...flags,
      "--",
      "--epochs",
      "2 3",
    ]);
    expect(await run.reports(2)).toMatchObject([
      { nthreads: 3, options },
      { nthreads: 3, workerOptions: options, args: ["--epochs", "2 3"], launcher: "commyard" },
    ]);
    expect((await run.done).status).toBe(0);
  });

  test("a worker that dies is named by the barrier and by the command, which fails", async () => {
    const outcome = await application({ "app.mjs": DYING_PROGRAM }).commyard([
      "launch",
      "-n",
      "2",
      "app.mjs",
    ]).done;
    expect(outcome).toMatchObject(failed(/Barrier 1 failed: rank 1 \(pid \d+ on .*\) died/, 137));
    expect(outcome.stderr).toMatch(/commyard: rank 1 \(pid \d+\) was killed by SIGKILL/);
  });

  test.each([
    ["SIGINT", 130],
    ["SIGTERM", 143],
    ["SIGKILL", "SIGKILL"],
  ] as const)(
    "%s leaves no process behind, stuck workers and their children included",
    async (signal, status) => {
      const helper = `
      import { spawn } from "node:child_process";
      console.log(JSON.stringify({ pid: spawn("sleep", ["60"]).pid }));`;
      const app = application({ "app.mjs": STUCK_PROGRAM + helper });
      const run = app.commyard(["launch", "-n", "2", "--scheduler-file", "s.json", "app.mjs"]);
      const reports = await run.reports(4);
      run.child.kill(signal);
      expect((await run.done).status).toBe(status);
      await expectGone(reports.map(({ pid }) => pid));
      expect(existsSync(app.path("s.json"))).toBe(signal === "SIGKILL");
    },
  );

  test.each([
    [["launch", RING], "No launcher gave this process a rank"],
    [["launch", "-n", "2", "absent.mjs"], 'absent.mjs": ENOENT'],
    [["launch", "-n", "1", "--worker-options", "{batch: 1}"], "It is not JSON"],
    [["launch", "-n", "1", "--protocol", "tcp", "--enable-nvlink"], /ucx.nvlink .* protocol \(tcp/],
    [
      ["launch", "-n", "1", "--host", "127.0.0.1", "--interface", "lo"],
      /host 127.0.0.1 and the interface lo/,
    ],
    [["worker"], "Nothing says where the cluster meets"],
    [
      ["worker", "--scheduler-file", "s.json", "--worker-class", "./w.mjs#Nope"],
      /no export "Nope". It has: Trainer/,
    ],
  ])("refuses %j", async (args, message) => {
    expect(await application({ "w.mjs": REPORTING_WORKER }).commyard(args).done).toMatchObject(
      failed(message),
    );
  });
});

describe("under a launcher's variables", () => {
  const launch = (app: ReturnType<typeof application>, env: object, ...flags: string[]) =>
    app.commyard(["launch", "app.mjs", ...flags], {
      SLURM_JOB_ID: "7",
      SLURM_STEP_ID: "0",
      ...env,
    });

  test("mpirun's ranks win over those of the Slurm job round it", async () => {
    const app = application({ "app.mjs": REPORTING_PROGRAM });
    const runs = [0, 1, 2, 3].map((rank) => {
      const env = {
        SLURM_PROCID: "0",
        SLURM_NTASKS: "1",
        OMPI_COMM_WORLD_RANK: `${rank}`,
        OMPI_COMM_WORLD_SIZE: "4",
      };
      return launch(app, env, "--scheduler-file", "s.json");
    });
    const reports = (await Promise.all(runs.map((run) => run.reports(1)))).flat();
    const { meetsAt } = reports[0];
    expect(reports).toMatchObject(
      [0, 1, 2, 3].map((rank) => ({ rank, size: 4, launcher: "open-mpi", meetsAt })),
    );
    for (const run of runs) expect((await run.done).status).toBe(0);
  });

  test("a second rank 0 of one run is refused", async () => {
    const app = application({ "app.mjs": REPORTING_PROGRAM });
    const runs = [1, 2].map(() => launch(app, { SLURM_PROCID: "0", SLURM_NTASKS: "2" }));
    expect(await Promise.race(runs.map((run) => run.done))).toMatchObject(
      failed('The run "slurm-7.0" already has a rendezvous'),
    );
  });

  test("the death of rank 0 is reported by name", async () => {
    const app = application({
      "app.mjs": `
        import { joinCluster } from "@commyard/cluster";
        const cluster = await joinCluster();
        if (cluster.rank === 0) await cluster.accept().then(() => process.kill(process.pid, "SIGKILL"));
        else await cluster.connect(0).catch(() => {});
        await cluster.barrier();`,
    });
    const [, survivor] = ["0", "1"].map((rank) =>
      launch(app, { SLURM_PROCID: rank, SLURM_NTASKS: "2" }),
    );
    expect(await survivor.done).toMatchObject(
      failed(/rank 0 \(pid \d+ on .*\), which hosts the rendezvous, was lost/),
    );
  });

  test("a batch script whose step is negative can start workers", async () => {
    const env = { SLURM_STEP_ID: "-5", SLURM_PROCID: "0", SLURM_NTASKS: "80" };
    const run = launch(application({ "app.mjs": REPORTING_PROGRAM }), env, "-n", "1");
    expect(await run.reports(1)).toMatchObject([{ size: 1, launcher: "commyard" }]);
  });

  describe("from the shell of srun --pty", () => {
    const shell = {
      SLURM_PTY_PORT: "4000",
      SLURM_STEP_ID: "0",
      SLURM_PROCID: "0",
      SLURM_NTASKS: "2",
    };
    const command = [process.execPath, COMMAND, "launch", "app.mjs"];

    test.each([
      ["fewer than the tasks", "1", {}],
      ["as many as the tasks, under PMI", "2", { PMI_RANK: "0", PMI_SIZE: "2" }],
    ])("--workers starts them here: %s", async (_title, workers, env) => {
      const app = application({ "app.mjs": REPORTING_PROGRAM });
      const [first] = await launch(app, { ...shell, ...env }, "-n", workers).reports(1);
      expect(first).toMatchObject({ size: Number(workers), launcher: "commyard" });
    });

    test("a typed command is no rank", async () => {
      const inTerminal = ["-c", "import pty, sys; pty.spawn(sys.argv[1:])"];
      const asJob = ["bash", "-mc", '"$@"; exit', "bash", ...command];
      const run = application({ "app.mjs": "" }).start(python(), [...inTerminal, ...asJob], shell);
      expect((await run.done).stdout).toContain("No launcher gave this process a rank");
    });

    test("a further srun gives ranks, though its tasks inherit the variable", async () => {
      const app = application({ "app.mjs": REPORTING_PROGRAM });
      symlinkSync("/bin/sh", app.path("slurmstepd"));
      const task = ["--wait", "./slurmstepd", "-c", '"$@"; exit', "sh", ...command, "-n", "2"];
      const runs = ["0", "1"].map((SLURM_PROCID) =>
        app.start("setsid", task, { ...shell, SLURM_JOB_ID: "7", SLURM_PROCID }),
      );
      for (const [rank, run] of runs.entries()) {
        expect(await run.reports(1)).toMatchObject([{ rank, size: 2, launcher: "slurm" }]);
        expect((await run.done).status).toBe(0);
      }
    });
  });

  test("a rendezvous that fails exits", async () => {
    const run = application().commyard(["rendezvous"], { SLURM_STEP_ID: "soon" });
    expect(await run.done).toMatchObject(failed('SLURM_STEP_ID is "soon"'));
  });

  test.each([
    ["all the GPUs", ["0,1,2", "0,1,2", "0,1,2"], [0, 1, 2], undefined],
    ["two GPUs each", ["0,1", "2,3", "4,5"], [0, 3, 4], undefined],
    ["too few GPUs", ["0,1", "0,1", "0,1"], [0, 1, 0], "ranks 0, 2 share GPU-"],
  ])(
    "Cray's ranks with %s are warned only of real sharing",
    async (_title, lists, own, warning) => {
      const app = application({ "app.mjs": REPORTING_PROGRAM });
      const machine = fakeCudaEnv({ gpus: Array.from({ length: 6 }, () => ({ gib: 1 })) });
      const runs = lists.map((CUDA_VISIBLE_DEVICES, rank) => {
        const env = {
          PMI_RANK: `${rank}`,
          PMI_SIZE: "3",
          PMI_LOCAL_RANK: `${rank}`,
          PALS_APID: "a",
        };
        return app.commyard(["launch", "app.mjs"], { ...machine, ...env, CUDA_VISIBLE_DEVICES });
      });
      const stderr = (await Promise.all(runs.map((run) => run.done))).map((run) => run.stderr);
      const reports = (await Promise.all(runs.map((run) => run.reports(1)))).flat();
      expect(reports.map(({ gpu }) => gpu)).toEqual(own.map((index) => fakeUuid(index)));
      expect(/ranks .* share GPU-/.exec(stderr.join(""))?.[0]).toBe(warning);
    },
  );

  test("a job on several hosts must name its network", async () => {
    const env = { SLURM_PROCID: "1", SLURM_NTASKS: "2", SLURM_STEP_NUM_NODES: "2" };
    expect(await launch(application({ "app.mjs": REPORTING_PROGRAM }), env).done).toMatchObject(
      failed("--interface ib0"),
    );
  });
});
