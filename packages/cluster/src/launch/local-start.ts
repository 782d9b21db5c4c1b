import { CommError } from "@commyard/core";
import { deferred, isRecord, quote, waitFor } from "@commyard/core/internal";
import { attachCluster } from "../attach.ts";
import {
  checkOptions,
  COUNT,
  DEFAULT_TIMEOUT_MS,
  DURATION,
  FUNCTION,
  OBJECT,
  PORT,
  type Rule,
  SETTING,
  SIGNAL,
  TEXT,
} from "../options.ts";
import { type Rendezvous, startRendezvous } from "../rendezvous/rendezvous.ts";
import type { ClusterView } from "../types.ts";
import { clusterError, describeRanks, missingRanks } from "../wording.ts";
import { findDevices } from "./gpus.ts";
import { GRACE_MS } from "./groups.ts";
import type { LocalClusterOptions } from "./local-cluster.ts";
import { defaultSize, hostOnlyRegistry, settingsVariables, startWorkers } from "./local-run.ts";
import type { WorkerProcesses } from "./processes.ts";
import { TRANSPORT_OPTIONS, transportVariables } from "./transport-options.ts";

export const LOCAL_CLUSTER_RULES: Readonly<Record<string, Rule>> = {
  workers: COUNT,
  CUDA_VISIBLE_DEVICES: [
    "a string or a list",
    (value) => typeof value === "string" || Array.isArray(value),
  ],
  host: TEXT,
  port: PORT,
  schedulerFile: TEXT,
  workerClass: ["module#export, since the workers import it themselves", TEXT[1]],
  workerOptions: OBJECT,
  nthreads: COUNT,
  ...Object.fromEntries(TRANSPORT_OPTIONS.map((name) => [name, SETTING])),
  config: OBJECT,
  env: OBJECT,
  timeoutMs: DURATION,
  signal: SIGNAL,
  onProgress: FUNCTION,
  onDeparture: FUNCTION,
};

export interface LocalClusterParts {
  readonly view: ClusterView;
  readonly rendezvous: Rendezvous;
  readonly processes: WorkerProcesses;
}

export async function startLocalCluster(options: LocalClusterOptions): Promise<LocalClusterParts> {
  checkOptions("LocalCluster", options, LOCAL_CLUSTER_RULES);
  const {
    host,
    port,
    schedulerFile,
    signal,
    onProgress,
    onDeparture,
    timeoutMs = DEFAULT_TIMEOUT_MS,
  } = options;
  const { workerClass, workerOptions, nthreads } = options;
  const env = transportVariables(options, {
    ...process.env,
    ...options.env,
    ...settingsVariables(options.config ?? {}),
  });
  const listed = options.CUDA_VISIBLE_DEVICES?.toString();
  if (listed !== undefined) env.CUDA_VISIBLE_DEVICES = listed;
  const devices = await findDevices(env.CUDA_VISIBLE_DEVICES);
  const size = options.workers ?? defaultSize(devices);
  if (listed !== undefined && devices.length > 0 && size > devices.length) {
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      `LocalCluster was given ${size} workers but only ${devices.length} devices in CUDA_VISIBLE_DEVICES (${quote(listed)}). Lower one or lengthen the other.`,
    );
  }

  const registry = hostOnlyRegistry(env);
  const rendezvous = await startRendezvous({
    registry,
    host,
    port,
    schedulerFile,
    size,
    signal,
    onProgress,
  });
  const { address } = rendezvous;
  let processes: WorkerProcesses | undefined;
  try {
    Object.assign(env, settingsVariables({ schedulerAddress: address, schedulerFile: null }));
    // The workers wait longer than this side, which reports for them all.
    const patience = Math.min(timeoutMs + GRACE_MS, 2 ** 31 - 1);
    const defaults = { host, workerClass, workerOptions, nthreads, timeoutMs: patience };
    processes = startWorkers({ size, devices, env, defaults });
    await untilReady(processes, rendezvous, timeoutMs, signal);
    const view = await attachCluster({ registry, address, signal, onDeparture });
    return { view, rendezvous, processes };
  } catch (error) {
    await processes?.stop(0);
    await rendezvous.close();
    throw error;
  }
}

async function untilReady(
  processes: WorkerProcesses,
  rendezvous: Rendezvous,
  timeoutMs: number,
  signal: AbortSignal | undefined,
): Promise<void> {
  const size = processes.all.length;
  const ready = new Set<number>();
  const outcome = deferred();
  const fail = (why: string): void =>
    outcome.reject(clusterError(`The local cluster did not start: ${why}`));
  for (const [rank, { child, exited }] of processes.all.entries()) {
    child.on("message", (report) => {
      if (!isRecord(report)) return;
      if (typeof report.failure === "string") fail(`rank ${rank} failed. ${report.failure}`);
      if (report.ready === true && ready.add(rank).size === size) outcome.resolve();
    });
    // After `close`, no report is still on its way.
    const closed = new Promise((resolve) => child.on("close", resolve).on("error", resolve));
    void Promise.all([exited, closed]).then(([{ status, description }]) => {
      if (status !== 0 || !ready.has(rank)) fail(`${description}. See its output.`);
    });
  }
  const timer = setTimeout(() => {
    const joined = new Set(rendezvous.members().map(({ rank }) => rank));
    const [count, state] = joined.size < size ? [joined, "joined"] : [ready, "finished start()"];
    fail(
      `only ${count.size}/${size} ${state} in ${timeoutMs} ms. Missing: ${describeRanks(missingRanks(size, count))}. Raise timeoutMs if they are only slow.`,
    );
  }, timeoutMs);
  try {
    await waitFor(outcome.promise, "Starting the local cluster", signal);
  } finally {
    clearTimeout(timer);
  }
}
