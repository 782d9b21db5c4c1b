// shm:// with its defaults, and then with what changes its speed.
import { commyardSubject } from "../harness.mjs";

const shm = (name, release = true) => commyardSubject(name, { address: "shm://", release });

export const subjects = [
  shm("shm://"),
  { ...shm("shm://+no-release", false), workloads: ["tensor", "1MiB", "64MiB"] },
  {
    ...shm("shm://+node-api"),
    env: { ...process.env, COMMYARD_PLUGINS__SHM__V8_BUFFERS: "false" },
    workloads: ["hand-over"],
  },
];
