import { isDeepStrictEqual } from "node:util";
import { CommError } from "@commyard/core";
import type { JoinOptions, WorkerOptions } from "./types.ts";

const VARIABLE = "COMMYARD_CLUSTER_OPTIONS";
/** Linux allows 128 KiB for one variable. */
const MAX_BYTES = 100_000;

/** What the command line or a `LocalCluster` tells each `joinCluster` under it. */
export interface LaunchDefaults extends Pick<
  JoinOptions,
  | "runId"
  | "name"
  | "timeoutMs"
  | "rank"
  | "size"
  | "host"
  | "hostRendezvous"
  | "ownSecret"
  | "nthreads"
  | "workerOptions"
> {
  readonly workerClass?: string | undefined;
  readonly gpu?: string | undefined;
  /** Rank 0, or a process that has no rank yet, prints the progress of the start-up. */
  readonly showProgress?: boolean | undefined;
}

export function readLaunchDefaults(): LaunchDefaults {
  try {
    return JSON.parse(process.env[VARIABLE] || "{}") as LaunchDefaults;
  } catch (cause) {
    throw new CommError(
      "ERR_BAD_CONFIG",
      `${VARIABLE} is not JSON. It is the launcher's own: unset it.`,
      { cause },
    );
  }
}

export function launchDefaultsVariable(defaults: LaunchDefaults): Record<string, string> {
  if (!survivesJson(defaults.workerOptions ?? {})) {
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      "The worker options go to other processes as JSON, so they may hold only plain objects, arrays, strings, finite numbers, booleans and null.",
    );
  }
  const text = JSON.stringify(defaults);
  if (Buffer.byteLength(text) <= MAX_BYTES) return { [VARIABLE]: text };
  throw new CommError(
    "ERR_BAD_ARGUMENT",
    `The worker options take more than ${MAX_BYTES} bytes as JSON. Put them in a file and pass its path.`,
  );
}

function survivesJson(options: WorkerOptions): boolean {
  try {
    return isDeepStrictEqual(JSON.parse(JSON.stringify(options)), options);
  } catch {
    return false;
  }
}
