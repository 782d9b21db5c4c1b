import { CommError } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import type { Member } from "./types.ts";

const MOST_RANGES_SHOWN = 40;

export function clusterError(message: string, cause?: unknown): CommError {
  return new CommError("ERR_CLUSTER", message, cause === undefined ? undefined : { cause });
}

/** Such as `rank 3` or `ranks 0-2, 7`. */
export function describeRanks(ranks: readonly number[]): string {
  const ranges: [first: number, last: number][] = [];
  for (const rank of ranks.toSorted((a, b) => a - b)) {
    const latest = ranges.at(-1);
    if (latest?.[1] === rank - 1) latest[1] = rank;
    else ranges.push([rank, rank]);
  }
  const shown = ranges
    .slice(0, MOST_RANGES_SHOWN)
    .map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
  if (ranges.length > shown.length) shown.push(`… (${ranks.length} in all)`);
  return `${ranks.length === 1 ? "rank" : "ranks"} ${shown.join(", ")}`;
}

export function describeMember({ rank, pid, host }: Pick<Member, "rank" | "pid" | "host">): string {
  return `rank ${rank} (pid ${pid} on ${quote(host)})`;
}

export function describeDeparture(member: Member): string {
  const how = member.state === "lost" ? "died or lost its connection" : "left the cluster";
  return `${describeMember(member)} ${how}`;
}

/** The ranks below `size` that `present` lacks. */
export function missingRanks(size: number, present: { has(rank: number): boolean }): number[] {
  return Array.from({ length: size }, (_, rank) => rank).filter((rank) => !present.has(rank));
}
