import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type PythonOptions, spawnPython } from "./python.ts";

export interface DaskClusterOptions extends PythonOptions {
  /** Python's ws and UCX listeners bind every interface: use those inside `describeIsolated`. */
  protocol?: string;
  /** They join in the background. 1 by default. */
  workers?: number;
  workerFlags?: string[];
}

/** Starts a real `dask scheduler`, and `dask worker` processes, on loopback. */
export async function startDaskCluster(options: DaskClusterOptions = {}) {
  const { protocol = "tcp", workers = 1, workerFlags = [] } = options;
  const folder = await mkdtemp(join(tmpdir(), "commyard-dask-"));
  const schedulerFile = join(folder, "scheduler.json");
  const processes: ReturnType<typeof spawnPython>[] = [];

  function start(...command: string[]) {
    const flags = [
      `--protocol=${protocol}`,
      "--host=127.0.0.1",
      `--scheduler-file=${schedulerFile}`,
      // Without a dashboard, its address still serves a health page.
      "--no-dashboard",
      "--dashboard-address=127.0.0.1:0",
    ];
    const env = { DASK_TEMPORARY_DIRECTORY: folder, ...options.env };
    const started = spawnPython("dask_command.py", [...command, ...flags], { ...options, env });
    processes.push(started);
    return started;
  }

  async function stop() {
    await Promise.all(processes.map((each) => each.stop()));
    await rm(folder, { recursive: true, force: true });
  }

  const scheduler = start("scheduler", "--port=0");
  const addWorker = (...flags: string[]) =>
    start("worker", "--no-nanny", "--nthreads=2", "--memory-limit=0", ...workerFlags, ...flags);
  for (let count = 0; count < workers; count++) addWorker();

  const log = () => processes.map((each) => each.log()).join("\n");
  for (let attempt = 0; attempt < 2000 && scheduler.child.exitCode === null; attempt++) {
    const address: string | undefined = await readFile(schedulerFile, "utf8")
      .then((text) => JSON.parse(text).address)
      .catch(() => undefined);
    if (address !== undefined) return { address, schedulerFile, scheduler, addWorker, log, stop };
    await sleep(50);
  }
  await stop();
  throw new Error(`The Dask scheduler did not start:\n${log()}`);
}

export type DaskCluster = Awaited<ReturnType<typeof startDaskCluster>>;
