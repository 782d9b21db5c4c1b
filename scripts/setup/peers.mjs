// The outside programs that tests talk to.
import { join } from "node:path";
import { conda } from "./conda.mjs";
import { provide } from "./provide.mjs";
import { run } from "./run.mjs";

function checkedPython(python) {
  const imports = "import distributed, numpy, lz4.block, zstandard, snappy";
  const distributed = run(python, ["-c", `${imports}; print(distributed.__version__)`]).trim();
  return { python, distributed };
}

export function setUpPython() {
  return provide("python", [
    {
      source: conda,
      packages: ["python=3.14", "distributed=2026.8", "numpy", "lz4", "zstandard", "python-snappy"],
      finish: (directory) => checkedPython(join(directory, "bin/python")),
    },
  ]);
}

function checkedMpi(mpirun) {
  run(mpirun, ["--version"]);
  return { mpirun };
}

export function setUpMpi() {
  return provide("mpi", [
    {
      source: conda,
      packages: ["openmpi=5"],
      finish: (directory) => checkedMpi(join(directory, "bin/mpirun")),
    },
  ]);
}
