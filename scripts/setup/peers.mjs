// The outside programs that tests talk to.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { conda } from "./conda.mjs";
import { debian, libraryFolder, libraryPath, writeLauncher } from "./debian.mjs";
import { provide } from "./provide.mjs";
import { run } from "./run.mjs";

function checkedPython(python) {
  run(python, ["-c", "import distributed, numpy, lz4.block, zstandard, snappy"]);
  return { python };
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

function pythonWith(directory, modules) {
  const python = join(directory, "bin/python");
  run(python, ["-c", `import ${modules}`]);
  return python;
}

/** The current Dask, beside the libraries whose values Node reads. */
export function setUpDataPython() {
  return provide("python-data", [
    {
      source: conda,
      packages: [
        "python=3.14",
        "distributed=2026.8",
        "numpy",
        "pandas",
        "pyarrow-core",
        "pydantic",
      ],
      finish: (directory) => ({
        dataPython: pythonWith(directory, "distributed, pandas, pyarrow"),
      }),
    },
  ]);
}

/** What checks and builds python/, on the oldest Python that it supports and with no Dask. */
export function setUpPeerPython() {
  const libraries = ["numpy", "pandas", "pyarrow-core", "scikit-learn"];
  const dependencies = ["msgpack-python", "msgspec", "ormsgpack", "pydantic"];
  const tools = ["pytest", "ruff", "mypy", "flit-core", "pip"];
  return provide("python-peer", [
    {
      source: conda,
      packages: ["python=3.10", ...dependencies, ...libraries, ...tools],
      finish: (directory) => ({ peerPython: pythonWith(directory, "msgpack, sklearn, pytest") }),
    },
  ]);
}

/** The oldest Dask that takes tasks from Node. */
export function setUpOldestDask() {
  return provide("dask-oldest", [
    {
      source: conda,
      packages: ["python=3.12", "distributed=2025.2", "numpy"],
      finish: (directory) => ({ oldestDaskPython: pythonWith(directory, "distributed, numpy") }),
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

export function setUpMpich() {
  return provide("mpich", [
    {
      source: conda,
      packages: ["mpich=5"],
      finish: (directory) => ({ mpiexec: checkedMpi(join(directory, "bin/mpiexec")).mpirun }),
    },
  ]);
}
