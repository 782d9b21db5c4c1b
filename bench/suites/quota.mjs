// Round trips under the CPU quota of the cgroup that the benchmark was started in.
import { existsSync, readFileSync } from "node:fs";
import { contenders } from "../subjects/index.mjs";
import { workloads as crowded } from "./clients.mjs";

export const when = "named";

/** Each step holds several of the quota's periods, as those of eight clients do. */
export const workloads = crowded.map((it) => ({ ...it, name: "quota", group: "quota" }));

export const subjects = contenders();

export function check() {
  const cgroups = readFileSync("/proc/self/cgroup", "utf8");
  const version2 = /^0::(.*)/m.exec(cgroups)?.[1];
  const version1 = /[:,]cpu(?:,\w+)?:(.*)/.exec(cgroups)?.[1];
  const files = [
    `${version2}/cpu.max`,
    `/cpu${version1}/cpu.cfs_quota_us`,
    "/cpu/cpu.cfs_quota_us",
  ];
  const hasQuota = (file) => existsSync(file) && /^\d/.test(readFileSync(file, "utf8"));
  if (files.some((file) => hasQuota(`/sys/fs/cgroup${file}`))) return;
  throw new Error(
    'this process has no CPU quota. Start it under "systemd-run --user --scope -p CPUQuota=50%", or in a container that has one.',
  );
}
