// commyard's backends with their defaults, and then with settings that change their speed.
import { commyardSubject, installed } from "../harness.mjs";

const UCX = "ucx://127.0.0.1:0";
const TCP = "tcp://127.0.0.1:0";

const backend = (name, address) => commyardSubject(name, { address, release: true });

const withoutRelease = (name, address) => ({
  ...commyardSubject(`${name}+no-release`, { address, release: false }),
  workloads: ["tensor", "1MiB", "64MiB"],
});

const ucxWith = (name, env, workloads) => ({
  ...backend(`ucx://+${name}`, UCX),
  env: { ...process.env, ...env },
  workloads,
});

export const subjects = [
  backend("ucx://", UCX),
  backend("tcp://", TCP),
  { ...backend("unix://", "unix://"), brief: true },
  { ...backend("ws://", "ws://127.0.0.1:0"), brief: true },
  withoutRelease("ucx://", UCX),
  withoutRelease("tcp://", TCP),
  ucxWith("tcp-lanes", { COMMYARD_UCX__SHARED_MEMORY: "false" }, ["mix", "rate", "1MiB", "64MiB"]),
  ...installed.ucx
    .filter(({ version }) => version !== installed.ucx[0].version)
    .map(({ version, library }) =>
      ucxWith(version, { COMMYARD_UCX__LIBRARY: library }, ["small", "1MiB", "64MiB"]),
    ),
];
