import { formatTable } from "../output.ts";
import { type HostPlan, type HostReport, startEach } from "./host.ts";
import { bandwidthKey, interleave, sizeLabel } from "./measure.ts";
import { perftestBandwidth } from "./perftest.ts";

export interface CudaPlan extends Omit<HostPlan, "release"> {
  /** The ucx_perftest program to measure beside the protocols. */
  readonly perftest: string | undefined;
}

interface Target {
  readonly name: string;
  readonly transports: readonly string[];
  gbPerSecond(bytes: number): Promise<number>;
}

const PERFTEST = "ucx_perftest";
const SUBJECT_URL = new URL("cuda-subject.js", import.meta.url).href;

/** Measures messages in GPU memory, there and back between two processes on one GPU. */
export async function benchCuda(plan: CudaPlan): Promise<HostReport> {
  const { sizes, rounds, stepMs, env, perftest } = plan;
  const targets: Target[] = [];
  const { started: pairs, unavailable } = await startEach(plan.addresses, (address) => ({
    moduleUrl: SUBJECT_URL,
    options: { address, compileMs: 6 * stepMs },
    env,
  }));
  try {
    if (perftest !== undefined && pairs.length > 0) {
      const gbPerSecond = (bytes: number) => perftestBandwidth(perftest, bytes, env);
      targets.push({ name: PERFTEST, transports: [], gbPerSecond });
    }
    for (const { name, transports, client } of pairs) {
      const gbPerSecond = async (bytes: number) =>
        (await client.call("bandwidth", bytes, stepMs)).gbPerSecond;
      targets.push({ name, transports, gbPerSecond });
    }
    const steps = sizes.map((bytes) => ({
      label: `bandwidth at ${sizeLabel(bytes)}`,
      run: async (target: Target) => ({ [bandwidthKey(bytes)]: await target.gbPerSecond(bytes) }),
    }));
    const figures = await interleave(targets, steps, rounds);
    const results = targets.map(({ name, transports }, index) => ({
      name,
      transports,
      figures: figures[index]!,
    }));
    return { sizes, rounds, results, unavailable };
  } finally {
    await Promise.all(pairs.map((pair) => pair.stop()));
  }
}

export function formatCudaReport({ sizes, rounds, results, unavailable }: HostReport): string {
  const missing = unavailable.map(({ name, reason }) => `${name} was not measured: ${reason}`);
  if (results.length === 0) return missing.join("\n");
  const baseline = results.find(({ name }) => name === PERFTEST);
  const rows = sizes.map((bytes) => [
    `${sizeLabel(bytes)}, GB/s`,
    ...results.map((result) => {
      const { median } = result.figures[bandwidthKey(bytes)]!;
      const figure = median.toFixed(median < 100 ? 2 : 0);
      if (baseline === undefined || result === baseline) return figure;
      return `${figure} (${(median / baseline.figures[bandwidthKey(bytes)]!.median).toFixed(2)}x)`;
    }),
  ]);
  const table = formatTable(
    [
      ["", ...results.map(({ name }) => name)],
      ["transports", ...results.map(({ transports }) => transports.join(", "))],
      ...rows,
    ],
    { alignRight: results.map((_, index) => index + 1) },
  );
  const method = `GPU memory between two processes on one GPU, payloads verified, median of ${rounds}.`;
  return [table, "", method, ...missing].join("\n");
}
