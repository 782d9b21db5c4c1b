// The peak resident size of the listening process. A peak is for life, so each process is new.
import { metric, MIB, MIX } from "../harness.mjs";
import { contenders, withServer } from "../subjects/index.mjs";

export const when = "all";

export const subjects = withServer(contenders());

const growth = (label) => metric(label, label, "MiB", (it) => it.peakMiB - it.earlierPeakMiB);

// Counts and not times, so that a faster subject does not make more garbage.
export const workloads = [
  {
    name: "memory-mix",
    job: { trip: "echo", args: Object.keys(MIX), count: 600 },
    metrics: [
      metric("earlierPeakMiB", "Connected", "MiB"),
      metric("peakMiB", "After the mix", "MiB"),
    ],
  },
  {
    name: "memory-16MiB",
    job: { trip: "bulk", args: [16 * MIB], count: 40 },
    metrics: [growth("Growth in 40 trips of 16 MiB")],
  },
].map((workload) => ({ ...workload, group: "memory", fresh: true, slow: true }));
