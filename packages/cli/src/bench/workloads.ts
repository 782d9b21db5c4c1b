// What can be measured on a pair of processes, and the figures that each measurement gives.
import type { Touch } from "./hand-over.ts";
import { MIX, type MixName } from "./mix.ts";
import type { Pair } from "./pair.ts";

/** A column of a report. */
export interface Metric {
  readonly key: string;
  readonly label: string;
  readonly unit: string;
  readonly better: "lower" | "higher";
}

export interface Workload {
  readonly name: string;
  /** Workloads of one group take turns, and share a table. */
  readonly group: string;
  /** The figures to show. `run` may give more, for JSON. */
  readonly metrics: readonly Metric[];
  /** Each round needs new processes. */
  readonly fresh?: boolean;
  /** A round takes far longer than a step, so there is no warm-up and there are fewer rounds. */
  readonly slow?: boolean;
  run(pair: Pair, stepMs: number): Promise<Readonly<Record<string, number>>>;
}

const MIX_NAMES = Object.keys(MIX) as MixName[];
const FIRST_TRIPS = { trips: 200, ms: 60_000 };
const SLOW_BYTES = 2 ** 24;

export function standardWorkloads(sizes: readonly number[]): Workload[] {
  return [
    ...MIX_NAMES.map(roundTrip),
    ...(["small", "arrays"] as const).map(firstTrips),
    MESSAGE_RATE,
    ...sizes.map(bulk),
  ];
}

/** The small object's figures have no suffix. */
export function mixKey(figure: string, name: MixName): string {
  return name === "small" ? figure : `${figure}@${name}`;
}

function roundTrip(name: MixName): Workload {
  const key = (figure: string) => mixKey(figure, name);
  return {
    name,
    group: "mix",
    metrics: [{ key: key("p50Us"), label: MIX[name].label, unit: "µs", better: "lower" }],
    async run(pair, ms) {
      const trips = await pair.withCpu((client) => client.call("roundTrips", name, { ms }, 1));
      return {
        [key("p50Us")]: trips.p50Us,
        [key("p99Us")]: trips.p99Us,
        [key("roundTripCpuUs")]: trips.cpuUsPerMessage,
      };
    },
  };
}

function firstTrips(name: MixName): Workload {
  const key = mixKey("firstP50Us", name);
  return {
    name: `first-${name}`,
    group: "first",
    metrics: [{ key, label: `${MIX[name].label}, first 200`, unit: "µs", better: "lower" }],
    fresh: true,
    slow: true,
    async run({ client }) {
      const { p50Us, perSecond } = await client.call("roundTrips", name, FIRST_TRIPS, 1);
      return { [key]: p50Us, [mixKey("firstMeanUs", name)]: 1e6 / perSecond };
    },
  };
}

const MESSAGE_RATE: Workload = {
  name: "rate",
  group: "rate",
  metrics: [{ key: "messagesPerSecond", label: "One way", unit: "messages/s", better: "higher" }],
  async run(pair, ms) {
    const rate = await pair.withCpu((client) => client.call("oneWayRate", ms));
    return { messagesPerSecond: rate.perSecond, messageCpuUs: rate.cpuUsPerMessage };
  },
};

export function bulk(bytes: number): Workload {
  const metric = bandwidthMetric(bytes);
  return {
    name: metric.label.replace(" ", ""),
    group: "bulk",
    metrics: [metric],
    slow: bytes >= SLOW_BYTES,
    run: async ({ client }, ms) => ({
      [metric.key]: (await client.call("bandwidth", bytes, ms)).gbPerSecond,
    }),
  };
}

export function handOverWorkload(bytes: number, touch: Touch): Workload {
  const size = bandwidthMetric(bytes).label;
  const group = touch === "all" ? "hand-over-all" : "hand-over";
  const name = `${group}-${size.replace(" ", "")}`;
  const key = `p50Us@${name}`;
  return {
    name,
    group,
    metrics: [{ key, label: `${size} transferred`, unit: "µs", better: "lower" }],
    slow: bytes >= SLOW_BYTES,
    run: async ({ client }, ms) => ({
      [key]: (await client.call("handOver", bytes, touch, ms)) ?? Number.NaN,
    }),
  };
}

export function bandwidthMetric(bytes: number): Metric {
  const power = [3, 2, 1].find((it) => bytes % 1024 ** it === 0) ?? 0;
  const label = `${bytes / 1024 ** power} ${["B", "KiB", "MiB", "GiB"][power]}`;
  return { key: `gbPerSecond@${bytes}`, label, unit: "GB/s", better: "higher" };
}

/** Whether a list of names and groups covers a workload. No list covers all. */
export function covers(
  list: readonly string[] | undefined,
  { name, group }: Pick<Workload, "name" | "group">,
): boolean {
  return list === undefined || list.includes(name) || list.includes(group);
}
