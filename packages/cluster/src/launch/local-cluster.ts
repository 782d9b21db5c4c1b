import { type Comm, CommError, type ConfigOptions, type WaitOptions } from "@commyard/core";
import { deferred, isRecord, quote, waitFor, warn } from "@commyard/core/internal";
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
import { type Rendezvous, startRendezvous } from "../rendezvous/server.ts";
import type { ClusterView, Member, Progress, WorkerOptions } from "../types.ts";
import { clusterError, describeRanks, missingRanks } from "../wording.ts";
import { findDevices } from "./gpus.ts";
import { GRACE_MS } from "./groups.ts";
import { defaultSize, hostOnlyRegistry, settingsVariables, startWorkers } from "./local-run.ts";
import type { WorkerProcesses } from "./processes.ts";
import {
  TRANSPORT_OPTIONS,
  transportVariables,
  type TransportOptions,
} from "./transport-options.ts";

export interface LocalClusterOptions extends TransportOptions, WaitOptions {
  /** The default is one for each visible GPU, or for each CPU where there is none. */
  readonly workers?: number | undefined;
  /** The devices to use, in place of this process's variable of that name. */
  readonly CUDA_VISIBLE_DEVICES?: string | readonly (string | number)[] | undefined;
  /** The default is `interface`, or loopback. */
  readonly host?: string | undefined;
  /** Of the rendezvous. */
  readonly port?: number | undefined;
  /** Where to publish the rendezvous, for other processes to attach. */
  readonly schedulerFile?: string | undefined;
  /** `module#export`. The default worker echoes what it is sent. */
  readonly workerClass?: string | undefined;
  /** Must be JSON. */
  readonly workerOptions?: WorkerOptions | undefined;
  readonly nthreads?: number | undefined;
  /** Any other settings, for the workers and this side. */
  readonly config?: ConfigOptions | undefined;
  /** Further variables for the workers. */
  readonly env?: Readonly<Record<string, string>> | undefined;
  /** For the whole start-up. Two minutes by default. */
  readonly timeoutMs?: number | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  readonly onDeparture?: ((member: Member) => void) | undefined;
}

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

/** Worker processes on this machine, one for each GPU, and their rendezvous. */
export class LocalCluster implements ClusterView {
  readonly #view: ClusterView;
  readonly #rendezvous: Rendezvous;
  readonly #processes: WorkerProcesses;
  #closing: Promise<void> | undefined;

  /** Resolves once every worker has joined and started. This process gets no CUDA context. */
  static async start(options: LocalClusterOptions = {}): Promise<LocalCluster> {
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
      return new LocalCluster(
        await attachCluster({ registry, address, signal, onDeparture }),
        rendezvous,
        processes,
      );
    } catch (error) {
      await processes?.stop(0);
      await rendezvous.close();
      throw error;
    }
  }

  private constructor(view: ClusterView, rendezvous: Rendezvous, processes: WorkerProcesses) {
    this.#view = view;
    this.#rendezvous = rendezvous;
    this.#processes = processes;
    for (const { exited } of processes.all) {
      void exited.then(({ status, description }) => {
        if (status === 0 || this.#closing !== undefined) return;
        warn({
          code: "COMMYARD_WORKER_DIED",
          subject: description,
          message: `In a local cluster, ${description}.`,
        });
      });
    }
  }

  get address(): string {
    return this.#view.address;
  }

  get size(): number {
    return this.#view.size;
  }

  get members(): readonly Member[] {
    return this.#view.members;
  }

  get finished(): Promise<void> {
    return this.#view.finished;
  }

  connect(rank: number, options?: WaitOptions): Promise<Comm> {
    return this.#view.connect(rank, options);
  }

  /** Lets the workers close, and resolves once their processes have ended, by force if need be. */
  close({ signal }: WaitOptions = {}): Promise<void> {
    this.#closing ??= this.#view
      .close({ signal })
      .finally(() => Promise.all([this.#rendezvous.close(), this.#processes.stop(GRACE_MS)]));
    return waitFor(this.#closing, "Closing the cluster", signal);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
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
