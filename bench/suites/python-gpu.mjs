// torch doubles a DeviceBuffer and sends it back. Needs a GPU, and torch in COMMYARD_TEST_PYTHON.
import { MIB, microseconds } from "../harness.mjs";
import { inPython } from "../python/subject.mjs";

export const when = "named";

export const subjects = [inPython("def", "gpu")];

export const workloads = [
  {
    name: "python-gpu",
    group: "python-gpu",
    job: { trip: "tensor", args: [64 * MIB] },
    metrics: [microseconds("p50Us", "gpu", "64 MiB on the GPU, to torch and back")],
  },
];
