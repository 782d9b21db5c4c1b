// The subjects that carry messages on a channel.
import { commyard, inProcesses, nodePeers } from "../harness.mjs";

const ADDRESSES = { "shm://": "shm://", "unix://": "unix://" };

/** commyard with its defaults, on a scheme such as "tcp://". */
export const backend = (name, release = false) =>
  commyard(name, { address: addressOf(name), release });

export const addressOf = (scheme) => ADDRESSES[scheme] ?? `${scheme}127.0.0.1:0`;

export const library = (name, file, options) =>
  inProcesses({ name, module: import.meta.resolve(file), options, nodePeer: true });

/** The three main backends, beside the peers that are ever the best. */
export const contenders = (release = false) =>
  [
    ...["shm://", "ucx://", "tcp://"].map((name) => backend(name, release)),
    ...nodePeers(release).filter(({ name }) => name !== "node:net+json"),
    library("zeromq.js+ipc", "./zeromq.mjs", { transport: "ipc" }),
  ].map((subject) => ({ ...subject, workloads: undefined }));

/** fork has no server that a second client could reach, or whose memory could be read. */
export const withServer = (subjects) => subjects.filter(({ name }) => name !== "fork");
