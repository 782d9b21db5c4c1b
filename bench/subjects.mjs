// Everything that `npm run bench` measures.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { COMMYARD_SUBJECT_URL, NET_SUBJECT } from "../packages/cli/dist/bench/host.js";

/** Where set-up put Python and each UCX. */
export const installed = JSON.parse(
  readFileSync(new URL("../node_modules/.commyard-peers.json", import.meta.url), "utf8"),
);

const commyard = (name, address, { release = true, env } = {}) => ({
  name,
  moduleUrl: COMMYARD_SUBJECT_URL,
  options: { address, release },
  env: { ...process.env, ...env },
});
const peer = (name, file, options) => ({
  name,
  moduleUrl: new URL(`peers/${file}`, import.meta.url).href,
  options,
});
const UCX = "ucx://127.0.0.1:0";
const TCP = "tcp://127.0.0.1:0";

export const SUBJECTS = [
  commyard("ucx://", UCX),
  commyard("ucx://, no release", UCX, { release: false }),
  ...installed.ucx
    .filter(({ version }) => version !== installed.ucx[0].version)
    .map(({ version, library }) =>
      commyard(`ucx://, UCX ${version}`, UCX, { env: { COMMYARD_UCX__LIBRARY: library } }),
    ),
  commyard("ucx://, TCP lanes", UCX, { env: { COMMYARD_UCX__SHARED_MEMORY: "false" } }),
  commyard("tcp://", TCP),
  commyard("tcp://, no release", TCP, { release: false }),
  commyard("unix://", "unix://"),
  commyard("ws://", "ws://127.0.0.1:0"),
  NET_SUBJECT,
  peer("ws", "ws.mjs"),
  peer("grpc-js", "grpc.mjs"),
  peer("zeromq.js, tcp", "zeromq.mjs", { transport: "tcp" }),
  peer("zeromq.js, ipc", "zeromq.mjs", { transport: "ipc" }),
  {
    name: "Dask, tcp",
    moduleUrl: "",
    command: [installed.python, fileURLToPath(new URL("peers/dask_comm.py", import.meta.url))],
    env: { ...process.env, OPENBLAS_NUM_THREADS: "1" },
  },
];

export const isCommyard = (name) => name.includes("://");
export const NODE_PEERS = ["node:net", "ws", "grpc-js", "zeromq.js, tcp", "zeromq.js, ipc"];
