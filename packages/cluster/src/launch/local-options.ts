import type { ConfigOptions, WaitOptions } from "@commyard/core";
import { type Rule, RULES } from "@commyard/core/internal";
import { COUNT, DURATION, PORT, TEXT } from "../rules.ts";
import type { Member, Progress, WorkerOptions } from "../types.ts";
import { TRANSPORT_OPTIONS, type TransportOptions } from "./transport-options.ts";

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
  /** False makes no secret, so that anyone can connect, Dask included. */
  readonly ownSecret?: boolean | undefined;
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
  ownSecret: RULES.flag,
  workerClass: ["module#export, since the workers import it themselves", TEXT[1]],
  workerOptions: RULES.object,
  nthreads: COUNT,
  ...Object.fromEntries(TRANSPORT_OPTIONS.map((name) => [name, RULES.checkedLater])),
  config: RULES.object,
  env: RULES.object,
  timeoutMs: DURATION,
  signal: RULES.signal,
  onProgress: RULES.function,
  onDeparture: RULES.function,
};
