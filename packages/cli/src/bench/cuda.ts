import type { HostPlan } from "./host.ts";
import { type Measured, showProgress, withPairs } from "./measure.ts";
import { perftestMicroseconds } from "./perftest.ts";
import { formatReport } from "./report.ts";
import { Samples } from "./samples.ts";
import { bandwidthMetric } from "./workloads.ts";

export interface CudaPlan extends Pick<HostPlan, "addresses" | "rounds" | "stepMs" | "env"> {
  readonly sizes: readonly number[];
  /** The ucx_perftest program to measure beside the protocols. */
  readonly perftest: string | undefined;
}

const PERFTEST = "ucx_perftest";
const moduleUrl = new URL("subjects/cuda.js", import.meta.url).href;

/** Measures messages in GPU memory, there and back between two processes on one GPU. */
export async function benchCuda(plan: CudaPlan): Promise<Measured> {
  const { addresses, sizes, rounds, stepMs, env, perftest } = plan;
  const samples = new Samples();
  const specs = [...addresses].map(([name, address]) => ({
    name,
    moduleUrl,
    options: { address, compileMs: 6 * stepMs },
    env,
  }));
  const unavailable = await withPairs(specs, async (pairs) => {
    for (const bytes of pairs.length > 0 ? sizes : []) {
      const { key, label } = bandwidthMetric(bytes);
      for (let round = 1; round <= rounds; round++) {
        showProgress(`${label}, round ${round}`);
        if (perftest !== undefined) {
          const run = { test: "tag_lat", memory: "cuda", bytes, count: 500 } as const;
          const microseconds = await perftestMicroseconds(perftest, run, env);
          samples.add({ name: PERFTEST }, { [key]: bytes / microseconds / 1000 });
        }
        for (const pair of pairs) {
          const { gbPerSecond } = await pair.client.call("bandwidth", bytes, stepMs);
          samples.add(pair, { [key]: gbPerSecond });
        }
      }
    }
  });
  return { results: samples.results(), unavailable };
}

export function formatCudaReport(measured: Measured, { sizes, rounds }: CudaPlan): string {
  return formatReport(
    measured,
    sizes.map(bandwidthMetric),
    () => measured.results.find(({ name }) => name === PERFTEST),
    `GPU memory between two processes on one GPU, payloads verified, median of ${rounds}.`,
  );
}
