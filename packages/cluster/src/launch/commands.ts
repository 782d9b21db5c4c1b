import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { CommError } from "@commyard/core";
import { codeOf, quote } from "@commyard/core/backend";
import { BackendRegistry, defaultRegistry } from "@commyard/core/internal";
import { type LaunchDefaults, launchDefaultsVariable } from "../launch-defaults.ts";
import { placeOf } from "../place.ts";
import { startRendezvous } from "../rendezvous/rendezvous.ts";
import { openUnlessServed } from "../rendezvous/server.ts";
import type { RendezvousOptions } from "../types.ts";
import { detectWorld, mayBeSlurmTerminal, type World } from "../world.ts";
import { findDevices, pinTo, assignGpu } from "./gpus.ts";
import { defaultSize, hostOnlyRegistry, meetingVariables, startWorkers } from "./local-run.ts";
import type { WorkerExit, WorkerProcesses } from "./processes.ts";
import { exitWhenFlushed, runProgram } from "./program.ts";
import { progressPrinter, say } from "./progress.ts";
import { exitOnSignals, GRACE_MS, statusOf, stopSignal, whenAborted } from "./signals.ts";
import { reportFailure, runWorker } from "./worker.ts";

export interface WorkerRequest {
  /** This process's variables, with the command line's settings. */
  readonly env: NodeJS.ProcessEnv;
  readonly defaults: LaunchDefaults;
}

export interface LaunchRequest extends WorkerRequest {
  /** A path from `adoptProgram`. Without one, each rank runs the worker class. */
  readonly program: string | undefined;
  readonly args: readonly string[];
  /** `gpus` is one for each visible GPU. */
  readonly workers: number | "gpus" | undefined;
}

/** After one worker has failed, the others get this long to report what they saw and exit. */
const AFTER_FAILURE_MS = 2000;

/**
 * Gives the program's full path. From then on this process finds backends and settings as `node
 * program` would, unless the script belongs to no application.
 */
export function adoptProgram(path: string): string {
  let program: string;
  try {
    program = realpathSync(path);
  } catch (cause) {
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      `Cannot run the program ${quote(resolve(path))}: ${codeOf(cause)}. Give the path of a JavaScript file.`,
      { cause },
    );
  }
  const { argv } = process;
  process.argv = [process.execPath, program];
  const { declarations } = new BackendRegistry().catalog;
  if (declarations.every((backend) => backend.package === undefined)) process.argv = argv;
  defaultRegistry();
  return program;
}

/** `commyard rendezvous`: serves until a signal comes. */
export async function rendezvousCommand(
  env: NodeJS.ProcessEnv,
  options: RendezvousOptions,
  onReady: (facts: { address: string; runId: string; schedulerFile: string | undefined }) => void,
): Promise<void> {
  await follow(detectWorld(env));
  const signal = stopSignal();
  const registry = hostOnlyRegistry(env);
  const file = registry.settings.config.schedulerFile;
  const schedulerFile = file === null ? undefined : resolve(file);
  if (options.ownSecret === true && schedulerFile === undefined) {
    throw new CommError(
      "ERR_BAD_CONFIG",
      "--own-secret needs --scheduler-file, which is how members learn the secret.",
    );
  }
  const rendezvous = await startRendezvous({
    ...options,
    registry,
    schedulerFile,
    signal,
    onProgress: progressPrinter(),
  });
  onReady({ address: rendezvous.address, runId: rendezvous.runId, schedulerFile });
  await whenAborted(signal);
  await rendezvous.close();
}

/** `commyard worker`: makes this process one worker of a cluster that meets elsewhere. */
export async function workerCommand({ env, defaults }: WorkerRequest): Promise<void> {
  await becomeRank(detectWorld(env), env, { ...defaults, hostRendezvous: false });
  await serve();
}

/** `commyard launch`: makes this process one rank under a launcher, or starts every rank here. */
export async function launchCommand(request: LaunchRequest): Promise<void> {
  const { env, program, args, workers } = request;
  const world = detectWorld(env);
  const isAlone = world === undefined || world.size === 1 || mayBeSlurmTerminal(world, env);
  if (workers !== undefined && isAlone) return launchHere(request);
  if (world === undefined) {
    throw new CommError(
      "ERR_BAD_CONFIG",
      "No launcher gave this process a rank. Start it with srun or mpirun, or pass --workers N to run N workers on this machine.",
    );
  }
  if (workers === "gpus") {
    throw new CommError(
      "ERR_BAD_CONFIG",
      `--workers gpus starts workers on this machine, but the launcher (${world.launcher}, by ${world.rankVariable}) has already started them. Leave one out.`,
    );
  }
  const defaults = { ...request.defaults, size: workers };
  // Refuses before the program has run at all.
  placeOf(defaults, defaults.hostRendezvous !== false, env);
  await becomeRank(world, env, defaults);
  if (program === undefined) return serve();
  if (world.rank === 0) exitOnSignals();
  runProgram(program, args);
}

async function follow(world: World | undefined): Promise<void> {
  if (world === undefined) return;
  (await import("./launcher-watch.ts")).followLauncher(world.rankVariable, GRACE_MS);
}

/** CUDA is not loaded yet, so it will see the variables that this sets. */
async function becomeRank(
  world: World | undefined,
  env: NodeJS.ProcessEnv,
  defaults: LaunchDefaults,
): Promise<void> {
  await follow(world);
  // Launchers fill one host after another, so the rank is the best guess at a missing local rank.
  const localRank = world?.localRank ?? world?.rank ?? 0;
  const assigned = assignGpu(await findDevices(env.CUDA_VISIBLE_DEVICES), localRank);
  Object.assign(
    process.env,
    env,
    assigned.env,
    launchDefaultsVariable({ ...defaults, gpu: assigned.gpu, showProgress: true }),
  );
  await pinTo(assigned.cpus);
}

async function serve(): Promise<never> {
  const status = await runWorker(({ rank, members, launcher }) => {
    if (launcher === "rendezvous" || launcher === "options")
      say(`rank ${rank} listens at ${members[rank]?.address}`);
  }).catch(reportFailure);
  return exitWhenFlushed(status);
}

async function launchHere({ env, defaults, program, args, workers }: LaunchRequest): Promise<void> {
  const signal = stopSignal();
  const devices = await findDevices(env.CUDA_VISIBLE_DEVICES);
  const size = typeof workers === "number" ? workers : defaultSize(devices);
  const registry = hostOnlyRegistry(env);
  const { schedulerAddress, schedulerFile } = registry.settings.config;
  const { host, runId, hostRendezvous = true, ownSecret = true } = defaults;
  const rendezvous =
    hostRendezvous && schedulerAddress === null
      ? await openUnlessServed(
          {
            registry,
            host,
            runId,
            ownSecret,
            size,
            signal,
            schedulerFile: schedulerFile ?? undefined,
            onProgress: progressPrinter(),
          },
          false,
        )
      : undefined;
  try {
    const meetAt = rendezvous && meetingVariables(rendezvous.address);
    const run = { size, devices, program, args, env: { ...env, ...meetAt } };
    const processes = startWorkers({
      ...run,
      defaults: { ...defaults, showProgress: rendezvous === undefined },
    });
    process.exitCode = await supervise(processes, signal);
  } finally {
    await rendezvous?.close();
  }
}

/** Waits until all have exited, one has failed or a signal comes. Gives the exit status. */
async function supervise(processes: WorkerProcesses, signal: AbortSignal): Promise<number> {
  const firstFailure = new Promise<WorkerExit>((resolve) => {
    for (const { exited } of processes.all)
      void exited.then((exit) => exit.status === 0 || resolve(exit));
  });
  const failure = await Promise.race([
    firstFailure,
    processes.exits.then(() => undefined),
    whenAborted(signal),
  ]);
  if (failure !== undefined) {
    say(`${failure.description}. Stopping the others.`);
    await processes.stop(AFTER_FAILURE_MS);
    return failure.status;
  }
  const name = signal.aborted ? (signal.reason as NodeJS.Signals) : undefined;
  await processes.stop(0, name);
  return name === undefined ? 0 : statusOf(name);
}
