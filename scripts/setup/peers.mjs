// The outside programs that tests talk to.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { conda } from "./conda.mjs";
import { debian, libraryFolder, libraryPath, writeLauncher } from "./debian.mjs";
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
    {
      source: debian,
      packages: ["distributed", "numpy", "lz4", "zstandard", "snappy"].map(
        (name) => `python3-${name}`,
      ),
      finish(directory) {
        const python = [join(directory, "usr/bin/python3"), "/usr/bin/python3"].find(existsSync);
        const libraries = ["blas", "lapack"].map((name) => join(libraryFolder(directory), name));
        return checkedPython(
          writeLauncher(join(directory, "python"), python, {
            PYTHONPATH: join(directory, "usr/lib/python3/dist-packages"),
            LD_LIBRARY_PATH: [...libraryPath(directory), ...libraries].join(delimiter),
          }),
        );
      },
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
    {
      source: debian,
      packages: ["openmpi-bin", "openmpi-common", "libopenmpi3", "libpmix2"],
      finish: (directory) =>
        checkedMpi(
          writeLauncher(join(directory, "mpirun"), join(directory, "usr/bin/mpirun.openmpi"), {
            OPAL_DESTDIR: directory,
            PMIX_DESTDIR: directory,
            PMIX_MCA_mca_base_component_path: join(libraryFolder(directory), "pmix2/lib/pmix"),
            PATH: join(directory, "usr/bin"),
            LD_LIBRARY_PATH: libraryPath(directory).join(delimiter),
          }),
        ),
    },
  ]);
}
