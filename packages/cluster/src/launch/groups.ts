import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";

/** How long a process has between the polite signal and SIGKILL. */
export const GRACE_MS = 5000;
const POLL_MS = 50;

/** Gives false if the process group is empty. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** Signals the groups, and kills those that are still there after the grace period. */
export async function endGroups(groups: readonly number[], signal: NodeJS.Signals): Promise<void> {
  const deadline = performance.now() + GRACE_MS;
  let left = groups.filter((group) => signalGroup(group, signal));
  while (left.length > 0 && performance.now() < deadline) {
    await sleep(POLL_MS);
    left = left.filter((group) => signalGroup(group, 0));
  }
  for (const group of left) signalGroup(group, "SIGKILL");
}
