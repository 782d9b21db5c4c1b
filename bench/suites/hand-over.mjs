// Buffers from `comm.allocate`, written with `transfer` there and back.
import { handOver, inProcesses, MIB } from "../harness.mjs";
import { backend } from "../subjects/index.mjs";

export const workloads = [
  ...[1, 8, 64, 1024].map((size) => handOver(size * MIB, "ends")),
  ...[1, 8, 64].map((size) => handOver(size * MIB, "all")),
];

export const subjects = [
  backend("shm://", true),
  {
    ...backend("shm://", true),
    name: "shm://+node-api",
    env: { COMMYARD_PLUGINS__SHM__V8_BUFFERS: "false" },
    workloads: ["hand-over"],
  },
  {
    ...backend("ucx://", true),
    workloads: workloads.map(({ name }) => name).filter((name) => !name.endsWith("GiB")),
  },
  inProcesses({
    name: "plain-copy",
    module: import.meta.resolve("../subjects/plain-copy.mjs"),
    workloads: ["hand-over-all"],
    nodePeer: true,
  }),
];
