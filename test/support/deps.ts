// Where `node scripts/setup.mjs --tests` found or unpacked the outside programs that tests use.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export interface Ucx {
  /** Major and minor: "1.22". */
  version: string;
  /** The folder that holds include/ucp and bin/ucx_info. */
  prefix: string;
  /** libucp, for the `ucx.library` setting. It loads without LD_LIBRARY_PATH. */
  library: string;
  perftest: string;
}

export const repositoryRoot = fileURLToPath(new URL("../..", import.meta.url));

const record = join(repositoryRoot, "node_modules/.commyard-peers.json");
if (!existsSync(record)) throw new Error("Run `node scripts/setup.mjs --tests` before the tests.");
type Peer =
  | "python"
  | "dataPython"
  | "oldestDaskPython"
  | "peerPython"
  | "mpirun"
  | "bun"
  | "deno"
  | "guest"
  | "wine"
  | "windowsPrograms"
  | "mpiexec";
const peers: { ucx: Ucx[] } & Partial<Record<Peer, string>> = JSON.parse(
  readFileSync(record, "utf8"),
);

function required<Value>(what: string, value: Value | undefined): Value {
  if (value !== undefined) return value;
  throw new Error(
    `This test needs ${what}. \`node scripts/setup.mjs --tests\` says how to get it.`,
  );
}

/** A Python with distributed, numpy, lz4, zstandard and python-snappy. */
export const python = () => required("Python with Dask", peers.python);

/** A Python with the current distributed, numpy, pandas and pyarrow. */
export const dataPython = () => required("Python with pandas and pyarrow", peers.dataPython);

/** A Python with numpy and the oldest distributed that takes tasks from Node. */
export const oldestDaskPython = () => required("an older Dask", peers.oldestDaskPython);

/** Python 3.10 with no Dask, and with the libraries and tools that python/ is checked with. */
export const peerPython = () => required("Python with pytest, ruff and mypy", peers.peerPython);

/** MPICH's launcher, Hydra. */
export const mpiexec = () => required("MPICH", peers.mpiexec);

/** Open MPI's launcher. */
export const mpirun = () => required("Open MPI", peers.mpirun);

export const bun = () => required("Bun", peers.bun);

export const deno = () => required("Deno", peers.deno);

/** The folder with QEMU, and a kernel that has software RDMA. */
export const guestTools = () => required("QEMU and Debian's kernel", peers.guest);

/** The folder with the launchers `wine` and `wineserver`, and a prefix to copy. */
export const wine = () => required("Wine", peers.wine);

/** The folder with node.exe and python.exe. */
export const windowsPrograms = () => required("Node and Python for Windows", peers.windowsPrograms);

/** The UCX that the backends load by default. */
export const ucx = () => required("UCX", peers.ucx[0]);

/** One UCX of each version at hand, the default first: 1.22 and 1.13 with conda-forge. */
export const everyUcx = () =>
  [ucx(), ...peers.ucx].filter(
    (one, index, all) => all.findIndex((other) => other.version === one.version) === index,
  );
