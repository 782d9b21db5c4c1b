// Large messages between processes that have an application's heap.
import { bulk, MIB, within } from "../harness.mjs";
import { backend, contenders, library } from "../subjects/index.mjs";

export const when = "all";

const env = { NODE_OPTIONS: `--import=${import.meta.resolve("../subjects/live-heap.mjs")}` };

export const subjects = [...contenders(), backend("ws://"), library("ws", "./ws.mjs")].map(
  (it) => ({
    ...it,
    env,
  }),
);

export const workloads = [MIB, 6 * MIB, 16 * MIB, 64 * MIB].map((it) => within("heap", bulk(it)));
