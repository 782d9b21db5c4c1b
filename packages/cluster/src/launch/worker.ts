import { setTimeout as sleep } from "node:timers/promises";
import { CommError } from "@commyard/core";
import { EchoWorker } from "../echo-worker.ts";
import { joinCluster } from "../join.ts";
import { readLaunchDefaults } from "../launch-defaults.ts";
import type { Cluster } from "../types.ts";
import { say } from "./progress.ts";
import { statusOf, stopSignal, whenAborted } from "./signals.ts";

/** How long a cancelled start may take. A worker class's `start` may ignore the cancellation. */
const CANCELLED_START_MS = 1000;

/**
 * Joins with the worker class, and serves until the cluster ends or a signal comes. Gives the exit
 * status. The caller exits with it, since the worker may have left timers or sockets open.
 */
export async function runWorker(onReady: (cluster: Cluster) => void): Promise<number> {
  const signal = stopSignal();
  const stopped = whenAborted(signal);
  let cluster: Cluster | undefined;
  try {
    cluster = await Promise.race([
      joinCluster({ workerClass: readLaunchDefaults().workerClass ?? EchoWorker, signal }),
      stopped.then(() => sleep(CANCELLED_START_MS, undefined)),
    ]);
    if (cluster !== undefined) onReady(cluster);
    await Promise.race([cluster?.finished, stopped]);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await cluster?.close();
  }
  return signal.aborted ? statusOf(signal.reason as NodeJS.Signals) : 0;
}

/** Prints why a worker ended, and gives its exit status. Only the user's own errors need a stack. */
export function reportFailure(error: unknown): number {
  if (error instanceof CommError) say(`${error.message} [${error.code}]`);
  else console.error(error);
  return 1;
}
