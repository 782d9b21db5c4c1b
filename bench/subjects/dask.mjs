// Dask's own TCP comm, between two Python processes.
import { join } from "node:path";
import { installed } from "../harness.mjs";

export const subjects = [
  {
    name: "dask",
    moduleUrl: "",
    command: [installed.python ?? "python3", join(import.meta.dirname, "dask_comm.py")],
    env: { ...process.env, OPENBLAS_NUM_THREADS: "1" },
    workloads: ["small", "rate", "bulk", "comms", "memory-1GiB"],
  },
];
