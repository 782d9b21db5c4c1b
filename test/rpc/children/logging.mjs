// Logs the start of each call to the file that its argument names, so that the log outlives a kill.
import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { serve, serveParent } from "@commyard/rpc";

const handlers = {
  note({ n, ms }) {
    appendFileSync(process.argv[2], `${n}\n`);
    return ms && setTimeout(ms);
  },
  crash: () => process.kill(process.pid, "SIGKILL"),
  listen: async () => (await serve("tcp://127.0.0.1:0", handlers)).contactAddress,
};
await (
  await serveParent(handlers)
).closed;
process.exit();
