// One comm: round trips of the mix, a process's first trips, the one-way rate, and bulk bytes.
import { measure, MIX, mixKey, standardWorkloads } from "../harness.mjs";

export const workloads = standardWorkloads([2 ** 16, 2 ** 20, 2 ** 26, 2 ** 28]);

export async function run({ subjects, picked, schedule }) {
  const { results, unavailable } = await measure(subjects, picked, schedule);
  const metricsOf = (group) =>
    picked.filter((it) => it.group === group).flatMap((it) => it.metrics);
  const lower = (key, label, unit) => ({ key, label, unit, better: "lower" });
  const tables = [
    { id: "mix", metrics: metricsOf("mix") },
    {
      id: "tail",
      metrics: picked
        .filter(({ group }) => group === "mix")
        .map(({ name }) => lower(mixKey("p99Us", name), `${MIX[name].label}, p99`, "µs")),
    },
    {
      id: "first",
      metrics: metricsOf("first").flatMap((metric) => [
        metric,
        { ...lower(overWarmKey(metric.key), "Over its warm trips", "times"), plain: true },
      ]),
    },
    {
      id: "small",
      metrics: [
        ...metricsOf("rate"),
        lower("messageCpuUs", "CPU per message", "µs"),
        lower("roundTripCpuUs", "CPU per round trip", "µs"),
      ],
    },
    { id: "bulk", metrics: metricsOf("bulk") },
  ];
  const compared = results.map(withFirstOverWarm);
  return { tables: tables.map((table) => ({ ...table, results: compared })), unavailable };
}

const overWarmKey = (firstKey) => firstKey.replace("firstP50Us", "firstOverWarm");

function withFirstOverWarm(result) {
  const figures = { ...result.figures };
  for (const name of Object.keys(MIX)) {
    const firstKey = mixKey("firstP50Us", name);
    const [first, warm] = [figures[firstKey], figures[mixKey("p50Us", name)]];
    if (first === undefined || warm === undefined) continue;
    const overWarm = Object.entries(first).map(([field, value]) => [field, value / warm.median]);
    figures[overWarmKey(firstKey)] = Object.fromEntries(overWarm);
  }
  return { ...result, figures };
}
