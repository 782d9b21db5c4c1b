import { setTimeout as sleep } from "node:timers/promises";
import { EchoWorker } from "../echo-worker.ts";
import { joinCluster } from "../join.ts";
import { readLaunchDefaults } from "../launch-defaults.ts";
import type { Cluster } from "../types.ts";
import { statusOf, stopSignal, whenAborted } from "./signals.ts";

/** A join gives up at once when it is cancelled, but a worker's own `start` may never. */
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
