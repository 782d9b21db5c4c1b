// Small programs that use a backend, as a process or as a worker thread. guests.mjs judges them.
import { once } from "node:events";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { anyAddress, openRegistry } from "./backends.mjs";
import { sleep } from "./clock.mjs";
import { conducts } from "./conducts.mjs";
import { checkEcho, MIB } from "./traffic.mjs";

const orders = isMainThread ? JSON.parse(process.argv[2]) : workerData;
const { backend, address, config, program, exitAfterMs } = orders;
const flow = { seed: 1, maxBytes: 2 * MIB };
parentPort?.postMessage("loading");
const registry = await openRegistry(backend, { config });

/** Says that the program is in full swing, and calls `process.exit` if it is to. */
function underWay() {
  parentPort?.postMessage("under way");
  if (exitAfterMs !== undefined) setTimeout(() => process.exit(7), exitAfterMs);
}

const programs = {
  /** Ends by itself, with a comm still open. */
  async finish() {
    await checkEcho(await registry.connect(address), flow);
    underWay();
  },
  async wait() {
    const comm = await registry.connect(address);
    underWay();
    await comm.read();
  },
  async transfer() {
    const comm = await registry.connect(address);
    underWay();
    await conducts.duplex(comm, { flow });
  },
  async reconnect() {
    underWay();
    for (;;) await (await registry.connect(address)).close();
  },
  async serveItself() {
    const listener = await registry.listen(anyAddress(backend), conducts.echo);
    const comm = await registry.connect(listener.contactAddress);
    underWay();
    await conducts.duplex(comm, { flow });
  },
  async withThread() {
    const workerData = { backend, address, config, program: "transfer" };
    await once(new Worker(new URL(import.meta.url), { workerData }), "message");
    await sleep(50);
    await programs.transfer();
  },
};

await programs[program]();
