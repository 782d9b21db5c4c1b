// The workloads of a channel, and the figures that each gives.
import type { Touch } from "./channel.ts";
import type { Metric, Workload } from "./measure.ts";
import { MIX, type MixName } from "./mix.ts";

const SLOW_BYTES = 2 ** 24;
const ONE_WAY_COUNT = 2000;

export function standardWorkloads(sizes: readonly number[]): Workload[] {
  return [
    ...(Object.keys(MIX) as MixName[]).map(roundTrip),
    ...(["small", "arrays"] as const).map(firstTrips),
    ONE_WAY,
    ...sizes.map(bulk),
  ];
}

/** One field of an outcome, in microseconds. */
export function microseconds(field: string, key: string, label: string, table?: string): Metric {
  return { key, label, unit: "µs", table, from: (outcome) => outcome[field] };
}

/** The small object's figures have no suffix. */
const mixKey = (figure: string, name: MixName) => (name === "small" ? figure : `${figure}@${name}`);

export function roundTrip(name: MixName): Workload {
  const { label } = MIX[name];
  return {
    name,
    group: "mix",
    job: { trip: "echo", args: [name] },
    metrics: [
      microseconds("p50Us", mixKey("p50Us", name), label),
      microseconds("p99Us", mixKey("p99Us", name), `${label}, p99`, "tail"),
      microseconds("cpuUs", mixKey("roundTripCpuUs", name), `${label}, CPU`, "cpu"),
    ],
  };
}

function firstTrips(name: MixName): Workload {
  return {
    name: `first-${name}`,
    group: "first",
    job: { trip: "echo", args: [name], count: 200 },
    metrics: [microseconds("p50Us", mixKey("firstP50Us", name), `${MIX[name].label}, first 200`)],
    fresh: true,
    slow: true,
  };
}

const ONE_WAY: Workload = {
  name: "rate",
  group: "rate",
  job: { trip: "oneWay", args: [ONE_WAY_COUNT] },
  metrics: [
    {
      key: "messagesPerSecond",
      label: "One way",
      unit: "messages/s",
      from: ({ perSecond }) => perSecond! * ONE_WAY_COUNT,
    },
    {
      key: "messageCpuUs",
      label: "CPU for each",
      unit: "µs",
      from: ({ cpuUs }) => cpuUs! / ONE_WAY_COUNT,
    },
  ],
};

export function bulk(bytes: number): Workload {
  const label = sizeLabel(bytes);
  const from: Metric["from"] = ({ perSecond }) => (2 * bytes * perSecond!) / 1e9;
  return {
    name: label.replace(" ", ""),
    group: "bulk",
    job: { trip: "bulk", args: [bytes] },
    metrics: [{ key: `gbPerSecond@${bytes}`, label, unit: "GB/s", from }],
    slow: bytes >= SLOW_BYTES,
  };
}

export function handOver(bytes: number, touch: Touch): Workload {
  const group = touch === "all" ? "hand-over-all" : "hand-over";
  const name = `${group}-${sizeLabel(bytes).replace(" ", "")}`;
  return {
    name,
    group,
    job: { trip: "handOver", args: [bytes, touch] },
    metrics: [microseconds("p50Us", `p50Us@${name}`, `${sizeLabel(bytes)} transferred`)],
    slow: bytes >= SLOW_BYTES,
  };
}

function sizeLabel(bytes: number): string {
  const power = [3, 2, 1].find((it) => bytes % 1024 ** it === 0) ?? 0;
  return `${bytes / 1024 ** power} ${["B", "KiB", "MiB", "GiB"][power]}`;
}
