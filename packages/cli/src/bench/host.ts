import { describeFailure, formatTable } from "../output.ts";
import {
  bandwidthKey,
  type Figure,
  interleave,
  showProgress,
  sizeLabel,
  standardSteps,
  warmUp,
} from "./measure.ts";
import { Pair, type SubjectSpec } from "./pair.ts";

export interface HostPlan {
  /** Each protocol, with a loopback address to listen at. */
  readonly addresses: ReadonlyMap<string, string>;
  readonly sizes: readonly number[];
  readonly rounds: number;
  readonly stepMs: number;
  readonly warmUpMs: number;
  readonly release: boolean;
  readonly env: NodeJS.ProcessEnv;
}

export interface HostReport {
  readonly sizes: readonly number[];
  readonly rounds: number;
  /** The first is `node:net`. */
  readonly results: {
    readonly name: string;
    readonly transports: readonly string[];
    readonly figures: Readonly<Record<string, Figure>>;
  }[];
  readonly unavailable: { readonly name: string; readonly reason: string }[];
}

export const NET_SUBJECT: SubjectSpec = {
  name: "node:net",
  moduleUrl: new URL("net-subject.js", import.meta.url).href,
};

export const COMMYARD_SUBJECT_URL: string = new URL("commyard-subject.js", import.meta.url).href;

/** Measures messages in host memory: each protocol beside a plain `node:net` echo. */
export async function benchHost(plan: HostPlan): Promise<HostReport> {
  const { sizes, rounds, stepMs, release, env } = plan;
  const pairs = [await Pair.start(NET_SUBJECT)];
  try {
    const { started, unavailable } = await startEach(plan.addresses, (address) => ({
      moduleUrl: COMMYARD_SUBJECT_URL,
      options: { address, release },
      env,
    }));
    pairs.push(...started);
    await warmUp(pairs, plan.warmUpMs);
    const figures = await interleave(pairs, standardSteps(sizes, stepMs), rounds);
    const results = pairs.map(({ name, transports }, index) => ({
      name,
      transports,
      figures: figures[index]!,
    }));
    return { sizes, rounds, results, unavailable };
  } finally {
    await Promise.all(pairs.map((pair) => pair.stop()));
  }
}

/** Starts a pair for each protocol, or says why not. Never rejects. */
export async function startEach(
  addresses: HostPlan["addresses"],
  specFor: (address: string) => Omit<SubjectSpec, "name">,
): Promise<{ started: Pair[]; unavailable: HostReport["unavailable"] }> {
  const started: Pair[] = [];
  const unavailable: HostReport["unavailable"] = [];
  for (const [name, address] of addresses) {
    showProgress(`starting ${name}`);
    try {
      started.push(await Pair.start({ name, ...specFor(address) }));
    } catch (error) {
      unavailable.push({ name, reason: describeFailure(error).message });
    }
  }
  return { started, unavailable };
}

export function formatHostReport({ sizes, rounds, results, unavailable }: HostReport): string {
  const row = (label: string, key: string, digits: number): string[] => [
    label,
    ...results.map(({ figures }, index) => {
      const { median } = figures[key]!;
      const ratio = median / results[0]!.figures[key]!.median;
      return median.toFixed(digits) + (index === 0 ? "" : ` (${ratio.toFixed(2)}x)`);
    }),
  ];
  const table = formatTable(
    [
      ["", ...results.map(({ name }) => name)],
      ["transports", ...results.map(({ transports }) => transports.join(", ") || "tcp")],
      row("round trip p50, µs", "p50Us", 1),
      row("round trip p99, µs", "p99Us", 1),
      row("one way, messages/s", "messagesPerSecond", 0),
      ...sizes.map((bytes) => row(`${sizeLabel(bytes)}, GB/s`, bandwidthKey(bytes), 2)),
    ],
    { alignRight: results.map((_, index) => index + 1) },
  );
  return [
    table,
    "",
    `Two processes on loopback, payloads verified, median of ${rounds}; ratios are to node:net.`,
    ...unavailable.map(({ name, reason }) => `${name} was not measured: ${reason}`),
  ].join("\n");
}
