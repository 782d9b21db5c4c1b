// A Dask cluster on loopback, and Node's or Python's client of it.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { connectClient } from "@commyard/dask";
import { installed } from "../harness.mjs";

/** Runs a function of ends.py, and gives a function that sends a line and reads its answer. */
function startPython(...args) {
  const python = process.env.COMMYARD_TEST_PYTHON ?? installed.python;
  const { stdin, stdout } = spawn(python, [join(import.meta.dirname, "ends.py"), ...args], {
    stdio: ["pipe", "pipe", "inherit"],
  }).on("exit", () => process.exit(1));
  const answers = createInterface(stdout)[Symbol.asyncIterator]();
  return async (...request) => {
    stdin.write(`${JSON.stringify(request)}\n`);
    return (await answers.next()).value;
  };
}

export const listen = () => startPython("cluster")();

export async function connect(options, address) {
  if (options.client === "python") return { ask: startPython("client", address) };
  const client = await connectClient(address);
  let futures = [];
  const actions = {
    map: async (count) => (futures = await client.map("operator.neg", Array(count).keys())),
    async compute(source) {
      futures = [await client.submit("builtins.eval", [source])];
      await client.asCompleted(futures).next();
    },
    gather: () => Promise.all(futures.map((future) => future.result())),
    async forget() {
      for (const future of futures) future.release();
      const held = async () => Object.values(await client.scheduler.call("has_what")).flat();
      while ((await held()).length > 0) await new Promise((resolve) => setTimeout(resolve, 50));
    },
  };
  return { ask: (name, argument) => actions[name](argument) };
}

/** No trip pays for freeing the tasks of the one before. */
const forgetting = (ask, run) => ({
  run,
  async finish() {
    await ask("forget");
  },
});

export const trips = {
  async tasks({ ask }, count) {
    await ask("forget");
    return forgetting(ask, () => ask("map", count).then(() => ask("gather")));
  },
  async fetch({ ask }, source) {
    await ask("compute", source);
    return forgetting(ask, () => ask("gather"));
  },
};
