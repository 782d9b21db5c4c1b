import { availableParallelism } from "node:os";
import { CommError, type ConfigOptions } from "@commyard/core";
import { BackendRegistry, defaultRegistry } from "@commyard/core/internal";
import { type LaunchDefaults, launchDefaultsVariable } from "../launch-defaults.ts";
import { secretVariable } from "../own-secret.ts";
import { LOCAL_RANK, LOCAL_SIZE } from "../world.ts";
import type { ChildPlan } from "./child.ts";
import { type Device, assignGpu, warnOfSharing } from "./gpus.ts";
import { WorkerProcesses } from "./processes.ts";

export interface LocalRun {
  readonly size: number;
  readonly devices: readonly Device[];
  /** The workers' variables, settings included. */
  readonly env: NodeJS.ProcessEnv;
  readonly defaults: LaunchDefaults;
  readonly program?: string | undefined;
  readonly args?: readonly string[] | undefined;
}

/** One worker for each GPU, or for each CPU where there is none. */
export function defaultSize(devices: readonly Device[]): number {
  return devices.length || availableParallelism();
}

/** The variables that carry these settings to a worker. */
export function settingsVariables(
  config: ConfigOptions,
  sourceOf?: (path: readonly string[]) => string,
): Record<string, string> {
  return defaultRegistry().variablesFor(config, sourceOf);
}

/** The variables that lead a worker to this process's rendezvous, and let it in. */
export function meetingVariables(address: string): Record<string, string> {
  const where = settingsVariables({ schedulerAddress: address, schedulerFile: null });
  return { ...where, ...secretVariable(address) };
}

/** A registry with the workers' settings, except those that would make a CUDA context here. */
export function hostOnlyRegistry(env: NodeJS.ProcessEnv): BackendRegistry {
  const cuda = { createContext: false, poolSize: null, maximumPoolSize: null };
  return new BackendRegistry({ env, config: { cuda, ucx: { nvlink: null, cudaCopy: null } } });
}

/** Starts every worker of a run on this machine. */
export function startWorkers({
  size,
  devices,
  env,
  defaults,
  program,
  args = [],
}: LocalRun): WorkerProcesses {
  if (size > devices.length && devices.length > 0) warnOfSharing(devices.length);
  const ranks = Array.from({ length: size }, (_, rank) => {
    const { env: gpuVariables, gpu, cpus } = assignGpu(devices, rank);
    const plan: ChildPlan = { program, entry: process.argv[1], cpus };
    const own = { [LOCAL_RANK]: `${rank}`, [LOCAL_SIZE]: `${size}` };
    const launchDefaults = launchDefaultsVariable({
      ...defaults,
      size,
      gpu,
      hostRendezvous: false,
    });
    return { plan, env: { ...env, ...gpuVariables, ...own, ...launchDefaults } };
  });
  const processes = new WorkerProcesses();
  try {
    for (const rank of ranks)
      processes.start([JSON.stringify(rank.plan), ...args], rank.env, program === undefined);
  } catch (cause) {
    void processes.stop(0);
    throw new CommError(
      "ERR_CLUSTER",
      `Cannot start rank ${processes.all.length}: ${String(cause)}`,
      { cause },
    );
  }
  return processes;
}
