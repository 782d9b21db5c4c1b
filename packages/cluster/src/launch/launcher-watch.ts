import { isMainThread, Worker, workerData } from "node:worker_threads";
import { clearInterval, setInterval, setTimeout } from "node:timers";
import { hasVariable, parentOf } from "../ancestors.ts";

/** The launcher, and the process that it started: this one or a wrapper round it. */
interface Lineage {
  readonly watchesLauncher: true;
  readonly launcher: number;
  readonly child: number;
  readonly killAfterMs: number;
}

const POLL_MS = 250;

/** Ends this process if the launcher dies, since a killed launcher leaves its ranks running. */
export function followLauncher(rankVariable: string, killAfterMs: number): void {
  let child = process.pid;
  let launcher = process.ppid;
  // Skip wrappers such as npx and shell scripts. Unlike the launcher, they have the rank's
  // variable.
  while (hasVariable(launcher, rankVariable)) [child, launcher] = [launcher, parentOf(launcher)];
  const lineage: Lineage = { watchesLauncher: true, launcher, child, killAfterMs };
  // On a thread, so that it works while the program blocks its event loop.
  new Worker(new URL(import.meta.url), { workerData: lineage, execArgv: [], env: {} }).unref();
}

function watch({ launcher, child, killAfterMs }: Lineage): void {
  const timer = setInterval(() => {
    if ((child === process.pid ? process.ppid : parentOf(child)) === launcher) return;
    clearInterval(timer);
    process.kill(process.pid, "SIGTERM");
    setTimeout(() => process.kill(process.pid, "SIGKILL"), killAfterMs);
  }, POLL_MS);
}

if (!isMainThread && (workerData as Lineage | null)?.watchesLauncher === true)
  watch(workerData as Lineage);
