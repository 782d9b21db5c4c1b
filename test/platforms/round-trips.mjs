// node round-trips.mjs ADDRESS COUNT
// Small round trips with a child, over RDMA. Heartbeats are off, so a lost wake-up stops them for good.
import { fork } from "node:child_process";
import { once } from "node:events";
import { connect, initialize, listen } from "@commyard/core";

const STALL_MS = 30_000;
const [address, count] = process.argv.slice(2);
await initialize({
  protocol: "ucx",
  config: { heartbeat: { interval: 0 }, require: ["infiniband"] },
});

async function echo(comm) {
  for await (const message of comm) await comm.write(message);
}

if (process.send) {
  process.send((await listen(address, echo)).contactAddress);
  process.on("disconnect", () => process.exit());
} else {
  const server = fork(import.meta.filename, [address]);
  const [contactAddress] = await once(server, "message");
  const comm = await connect(contactAddress);
  let trip = 0;
  try {
    for (; trip < Number(count); trip++) {
      await comm.write(trip);
      const reply = await comm.read({ signal: AbortSignal.timeout(STALL_MS) });
      if (reply !== trip) throw new Error(`The reply to ${trip} was ${String(reply)}.`);
    }
    await comm.close();
  } finally {
    console.log(`${trip} of ${count} round trips on ${comm.info.transports.join(", ")}`);
    server.disconnect();
  }
}
