// What commyard aims for, each as a ratio within one run.
import { bandwidthKey } from "../packages/cli/dist/bench/measure.js";
import { NODE_PEERS } from "./subjects.mjs";

const ZEROMQ = ["zeromq.js, tcp", "zeromq.js, ipc"];

/** Leaves out a goal whose subjects were not in the run. */
export function judgeGoals(results) {
  const of = (name, key) => results.find((it) => it.name === name)?.figures[key]?.median ?? NaN;
  const ratio = (name, others, key) =>
    of(name, key) / Math.max(...[others].flat().map((other) => of(other, key)));
  const atMost = (what, goal, value) => ({ what, goal: `≤ ${goal}`, value, met: value <= goal });
  const atLeast = (what, goal, value) => ({ what, goal: `≥ ${goal}`, value, met: value >= goal });
  const bulk = (name, label, others, goal) =>
    [1, 64].map((mib) =>
      atLeast(
        `${name}, ${mib} MiB, over ${label}`,
        goal,
        ratio(name, others, bandwidthKey(mib * 2 ** 20)),
      ),
    );
  const ownGoals = (name) => [
    atMost(`${name}, GiB over idle to receive 1 GiB`, 1.1, of(name, "peakGiB")),
    atMost(`${name}, % of a core for 100 idle comms, both ends`, 1, of(name, "idleCpuPercent")),
    atMost(
      `${name}, round trip beside 255 idle comms, over alone`,
      1.5,
      of(name, "p50BesideIdleUs") / of(name, "p50Us"),
    ),
  ];
  return [
    atMost("ucx://, round trip p50, over node:net", 0.125, ratio("ucx://", "node:net", "p50Us")),
    atMost("ucx://, round trip p99, over node:net", 0.25, ratio("ucx://", "node:net", "p99Us")),
    atLeast(
      "ucx://, one-way messages, over the best Node peer",
      3,
      ratio("ucx://", NODE_PEERS, "messagesPerSecond"),
    ),
    ...bulk("ucx://", "node:net", "node:net", 4),
    ...bulk("ucx://", "zeromq.js", ZEROMQ, 4),
    ...bulk("ucx://", "ucx_perftest", "ucx_perftest", 0.8),
    ...bulk("ucx://, no release", "zeromq.js", ZEROMQ, 2),
    atMost("tcp://, round trip p50, over node:net", 1.15, ratio("tcp://", "node:net", "p50Us")),
    ...bulk("tcp://", "node:net", "node:net", 2),
    ...bulk("tcp://", "Dask", "Dask, tcp", 1.2),
    ...bulk("tcp://", "zeromq.js", ZEROMQ, 2),
    ...ownGoals("ucx://"),
    ...ownGoals("tcp://"),
  ].filter(({ value }) => Number.isFinite(value));
}
