// The twin of test/python/programs/batches.py.
import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { batched, serve } from "@commyard/rpc";

const address = process.argv[2];
const { isPatient, ...options } = JSON.parse(process.argv[3]);
if (isPatient) {
  const now = performance.now.bind(performance);
  performance.now = () => now() / 200;
}
const log = [];
const scratch = new Uint8Array(100_000);

function double(calls) {
  log.push(calls.map(({ n }) => n));
  if (calls.some(({ n }) => n === 13)) throw new RangeError("unlucky");
  return calls.map(({ n }) => (n < 0 ? new RangeError("negative") : n * 2));
}

const handlers = {
  double: batched(double, { maxSize: 32 }),
  whole: batched(double, { splitOnError: false }),
  patient: batched(double, { maxSize: 3, maxWaitMs: 60_000 }),
  brief: batched(double, { maxWaitMs: 10 }),
  later: batched(
    async (calls) => {
      const results = double(calls);
      if (calls.some(({ gate }) => gate)) console.log("at the gate");
      for (const { gate } of calls) while (gate && !existsSync(gate)) await setTimeout(1);
      return results;
    },
    { maxSize: 32 },
  ),
  short: batched((calls) => calls.slice(1)),
  fill: batched(
    (calls) => calls.map(({ n }, at) => scratch.subarray(at * 5e4, (at + 1) * 5e4).fill(n)),
    {
      maxSize: 2,
    },
  ),
  tags: batched((_calls, contexts) => contexts.map(({ metadata }) => metadata.tag)),
  block({ gate }) {
    console.log("blocked");
    while (!existsSync(gate)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  },
  note: ({ n }) => void log.push(n),
  log: () => log.splice(0),
};
console.log((await serve(address, handlers, options)).contactAddress);
