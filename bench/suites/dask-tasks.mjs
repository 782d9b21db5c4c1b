// Tasks and results from Node, beside Python's own client. Each has a cluster of its own.
import { inProcesses, metric } from "../harness.mjs";

export const when = "named";

const module = import.meta.resolve("../dask/clients.mjs");

export const subjects = [
  inProcesses({ name: "node-client", module, options: { client: "node" } }),
  inProcesses({ name: "python-client", module, options: { client: "python" }, nodePeer: true }),
];

const RECORDS = "[{'id': i, 'name': str(i)} for i in range(20_000)]";

export const workloads = [
  ["1000", "1,000 tasks", "tasks", 1000],
  ["10000", "10,000 tasks", "tasks", 10_000],
  ["array", "A 256 MiB array", "fetch", "__import__('numpy').ones(2**28, 'u1')"],
  ["list", "A dict with a list of 200,000", "fetch", "{'rows': list(range(200_000))}"],
  ["records", "A list of 20,000 records", "fetch", RECORDS],
].map(([name, label, trip, argument]) => ({
  name: `dask-${name}`,
  group: "dask-tasks",
  job: { trip, args: [argument], count: 1 },
  slow: true,
  metrics: [metric(name, label, "ms", ({ p50Us }) => p50Us / 1000)],
}));
