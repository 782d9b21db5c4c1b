import { clearTimeout, setTimeout } from "node:timers";
import { CommError } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import { checkOptions, deferred, isRecord, waitFor } from "@commyard/core/internal";
import { attachCluster } from "../attach.ts";
import { startRendezvous } from "../rendezvous/rendezvous.ts";
import { DEFAULT_TIMEOUT_MS } from "../rules.ts";
import type { ClusterView, Rendezvous } from "../types.ts";
import { clusterError, describeRanks, missingRanks } from "../wording.ts";
import { findDevices } from "./gpus.ts";
import { GRACE_MS } from "./signals.ts";
import { LOCAL_CLUSTER_RULES, type LocalClusterOptions } from "./local-options.ts";
import {
  defaultSize,
  hostOnlyRegistry,
  meetingVariables,
  settingsVariables,
  startWorkers,
} from "./local-run.ts";
import type { WorkerProcesses } from "./processes.ts";
import { transportVariables } from "./transport-options.ts";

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
    ownSecret = true,
    timeoutMs = DEFAULT_TIMEOUT_MS,
  } = options;
  const { workerClass, workerOptions, nthreads } = options;
  const listed = options.CUDA_VISIBLE_DEVICES?.toString();
  const env = await transportVariables(options, {
    ...process.env,
    ...options.env,
    ...(listed !== undefined && { CUDA_VISIBLE_DEVICES: listed }),
    ...settingsVariables(
      options.config ?? {},
      (path) => `the option ${["config", ...path].join(".")}`,
    ),
  });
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
    ownSecret,
    size,
    signal,
    onProgress,
  });
  const { address } = rendezvous;
  let processes: WorkerProcesses | undefined;
  try {
    Object.assign(env, meetingVariables(address));
    // The workers wait longer than this side, which reports for them all.
    const workerTimeoutMs = Math.min(timeoutMs + GRACE_MS, 2 ** 31 - 1);
    const defaults = { host, workerClass, workerOptions, nthreads, timeoutMs: workerTimeoutMs };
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
  for (const [rank, { group, exited }] of processes.all.entries()) {
    const { child } = group;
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
