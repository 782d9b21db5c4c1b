// Many comms between two processes: all busy, all idle, and one busy beside the idle rest.
import { setTimeout as sleep } from "node:timers/promises";
import { covers, interleave, Samples, withPairs } from "../harness.mjs";

/** Long enough to hold a heartbeat. */
const IDLE_MS = 15_000;
/** V8 compacts a heap some seconds after its work stops, which is no cost of idle comms. */
const SETTLE_MS = 20_000;

export const workloads = [{ name: "comms", group: "comms" }];

const trips = (comms, figure, metric) => ({
  ...workloads[0],
  metrics: [metric],
  run: async ({ client }, ms) => ({
    [metric.key]: (await client.call("roundTrips", "small", { ms }, comms))[figure],
  }),
});
const busy = (comms) =>
  trips(comms, "perSecond", {
    key: `tripsPerSecond${comms}`,
    label: `${comms} busy`,
    unit: "trips/s",
    better: "higher",
  });
const BESIDE_IDLE = trips(1, "p50Us", {
  key: "p50BesideIdleUs",
  label: "One beside 255 idle",
  unit: "µs",
  better: "lower",
});
const IDLE = { key: "idleCpuPercent", label: "100 idle", unit: "% of a core", better: "lower" };

export async function run({ subjects, schedule }) {
  const samples = new Samples();
  const specs = subjects.filter((spec) => covers(spec.workloads, workloads[0]));
  const unavailable = await withPairs(specs, async (pairs) => {
    const connect = async (count) => {
      for (const pair of pairs) await pair.connect(count);
    };
    await connect(16);
    await interleave(pairs, [busy(16)], schedule, samples);
    await connect(100);
    await measureIdle(pairs, samples);
    await connect(256);
    await interleave(pairs, [busy(256), BESIDE_IDLE], { ...schedule, warmUpMs: 0 }, samples);
  });
  const metrics = [...[busy(16), busy(256), BESIDE_IDLE].flatMap((it) => it.metrics), IDLE];
  return { tables: [{ id: "comms", metrics, results: samples.results() }], unavailable };
}

async function measureIdle(pairs, samples) {
  await sleep(SETTLE_MS);
  await Promise.all(
    pairs.map(async (pair) => {
      const [cpuUs, since] = [await pair.cpuUs(), performance.now()];
      await sleep(IDLE_MS);
      const percent = ((await pair.cpuUs()) - cpuUs) / (performance.now() - since) / 10;
      samples.add(pair, { [IDLE.key]: percent });
    }),
  );
}
