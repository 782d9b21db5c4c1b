import { existsSync, mkdtempSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { settles } from "./clock.mjs";

const JOIN_CGROUP = 'echo $$ > "$0/cgroup.procs" && exec "$@"';

/**
 * `prefix` runs a command with that much memory: in a cgroup if the run was given a place for one,
 * and otherwise under RLIMIT_DATA, which does not count shared memory.
 */
export function capMemory(bytes) {
  const { cgroup } = JSON.parse(process.env.FAULTS_SETTINGS);
  if (cgroup === undefined) {
    return { kind: "rlimit", prefix: ["prlimit", `--data=${bytes}`], async remove() {} };
  }
  const folder = mkdtempSync(join(cgroup, "faults-"));
  writeFileSync(join(folder, "memory.max"), String(bytes));
  const swap = join(folder, "memory.swap.max");
  if (existsSync(swap)) writeFileSync(swap, "0");
  return {
    kind: "cgroup",
    prefix: ["sh", "-c", JOIN_CGROUP, folder],
    // It is busy until its processes have died.
    remove: () => settles(() => rmdirSync(folder)),
  };
}
