import { quote } from "@commyard/core/backend";
import { warn } from "@commyard/core/internal";
import type { Member } from "./types.ts";
import { describeRanks } from "./wording.ts";

export function firstVisibleDevice(): string | null {
  return /^\s*(\d+|(?:GPU|MIG)-[^,]+)/.exec(process.env.CUDA_VISIBLE_DEVICES ?? "")?.[1] ?? null;
}

/**
 * Warns, in one of the members that share a GPU. It compares UUIDs, since a launcher may give each
 * process its own devices, all numbered from 0.
 */
export function warnIfGpuShared(members: readonly Member[], rank: number): void {
  const { gpu, host } = members[rank] ?? {};
  if (typeof gpu !== "string" || !/^(GPU|MIG)-/.test(gpu)) return;
  const sharers = members
    .filter((each) => each.state === "present" && each.gpu === gpu && each.host === host)
    .map((each) => each.rank);
  // The second sharer warns: when members join one by one, the first cannot know yet.
  if (sharers[1] !== rank) return;
  warn({
    code: "COMMYARD_GPU_SHARED",
    message: `On ${quote(host ?? "")}, ${describeRanks(sharers)} share ${gpu}. Start no more workers on a host than it has GPUs.`,
  });
}
