// One comm, as programs use it: the mix, a process's first trips, the one-way rate, and bulk bytes.
import { perftest } from "../../packages/cli/dist/bench/subjects/perftest.js";
import { installed, MIB, nodePeers, standardWorkloads } from "../harness.mjs";
import { backend, library } from "../subjects/index.mjs";

export const workloads = standardWorkloads([MIB / 16, MIB / 4, MIB, 64 * MIB]);

/** Leaves out what is slow to measure, to keep a whole run short. */
const brief = (subject) => ({ ...subject, workloads: ["mix", "rate", "64KiB", "1MiB"] });

export const subjects = [
  backend("shm://"),
  backend("ucx://"),
  backend("tcp://"),
  brief(backend("unix://")),
  brief(backend("ws://")),
  {
    ...backend("ucx://"),
    name: "ucx://+tcp-lanes",
    env: { COMMYARD_UCX__SHARED_MEMORY: "false" },
    workloads: ["small", "rate", "1MiB"],
  },
  ...nodePeers(false),
  brief(library("ws", "./ws.mjs")),
  brief(library("grpc-js", "./grpc.mjs")),
  library("zeromq.js+ipc", "./zeromq.mjs", { transport: "ipc" }),
  { ...library("zeromq.js+tcp", "./zeromq.mjs", { transport: "tcp" }), when: "named" },
  // It listens on every interface.
  { ...perftest(installed.ucx[0]?.perftest ?? "ucx_perftest", "host"), when: "named" },
];
