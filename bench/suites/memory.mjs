// The peak resident size of the listening process. A peak is for life, so each process is new.
import { measure, MIX } from "../harness.mjs";

const lower = (key, label, unit) => ({ key, label, unit, better: "lower" });
const peakMiB = async (end) => (await end.call("usage")).peakBytes / 2 ** 20;

/** A count and not a time, so that a faster subject does not make more garbage. */
const TRIPS = { trips: 100, ms: 60_000 };

export const workloads = [
  {
    name: "memory-mix",
    metrics: [lower("connectedMiB", "Connected", "MiB"), lower("mixMiB", "After the mix", "MiB")],
    async run({ server, client }) {
      const connectedMiB = await peakMiB(server);
      for (const name of Object.keys(MIX)) await client.call("roundTrips", name, TRIPS, 1);
      return { connectedMiB, mixMiB: await peakMiB(server) };
    },
  },
  {
    name: "memory-1GiB",
    metrics: [lower("peakGiB", "Growth to receive 1 GiB", "GiB")],
    async run({ server, client }) {
      const before = await peakMiB(server);
      await client.call("sendOnce", 2 ** 30);
      return { peakGiB: ((await peakMiB(server)) - before) / 1024 };
    },
  },
].map((workload) => ({ ...workload, group: "memory", fresh: true }));

export async function run({ subjects, picked }) {
  const once = { rounds: 1, slowRounds: 1, stepMs: 0, warmUpMs: 0 };
  const { results, unavailable } = await measure(subjects, picked, once);
  const metrics = picked.flatMap((workload) => workload.metrics);
  return { tables: [{ id: "memory", metrics, results }], unavailable };
}
