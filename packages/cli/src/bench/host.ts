import { measure, type Measured, type Schedule } from "./measure.ts";
import { bestPeer } from "./ratios.ts";
import { formatReport } from "./report.ts";
import { commyardSubject, FORK, NET_JSON, NET_MSGPACK } from "./subjects/specs.ts";
import type { Workload } from "./workloads.ts";

export interface HostPlan extends Schedule {
  /** Each protocol, with a loopback address to listen at. */
  readonly addresses: ReadonlyMap<string, string>;
  readonly workloads: readonly Workload[];
  readonly release: boolean;
  readonly env: NodeJS.ProcessEnv;
}

/** Measures messages in host memory: each protocol beside what Node itself offers. */
export function benchHost(plan: HostPlan): Promise<Measured> {
  const { addresses, release, env } = plan;
  const protocols = [...addresses].map(([name, address]) => ({
    ...commyardSubject(name, { address, release }),
    env,
  }));
  // Readers of the JSON rely on node:net being first, and the protocols next.
  return measure([NET_MSGPACK, ...protocols, NET_JSON, FORK], plan.workloads, plan);
}

export function formatHostReport({ results, unavailable }: Measured, plan: HostPlan): string {
  return formatReport(
    { results: results.toSorted((a, b) => Number(b.nodePeer) - Number(a.nodePeer)), unavailable },
    plan.workloads.flatMap(({ metrics }) => metrics),
    (metric) => bestPeer(results, metric),
    `Two processes on loopback, replies verified, median of ${plan.rounds}. Times are the p50 of a round trip.\n` +
      "In brackets: how many times as fast as the best of Node's own ways in that row.",
  );
}
