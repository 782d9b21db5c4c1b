// How long a connect takes on one host, by each scheme in turn, beside tcp://:
// node bench/connect.mjs [--rounds 500] [--schemes tcp,auto,shm]
import { fork } from "node:child_process";
import { once } from "node:events";
import { parseArgs } from "node:util";
import { connect, listen, resolveProtocol } from "@commyard/core";

const { values } = parseArgs({
  options: {
    rounds: { type: "string", default: "500" },
    schemes: { type: "string", default: "tcp,auto,shm" },
  },
});
const schemes = values.schemes.split(",");

async function serve() {
  const addresses = [];
  for (const scheme of schemes) {
    const { addressing } = await resolveProtocol(scheme);
    const at = `${scheme}://${addressing === "host-port" ? "127.0.0.1:0" : ""}`;
    const listener = await listen(at, (comm) => comm.write("ready"));
    process.on("disconnect", () => void listener.close());
    addresses.push(listener.contactAddress);
  }
  process.send(addresses);
}

/** Until the handler's first message is here, so that the listener's share of the work counts. */
async function timeConnect(address) {
  const started = performance.now();
  const comm = await connect(address);
  await comm.read();
  const ms = performance.now() - started;
  await comm.close();
  return { ms, backend: comm.info.backend };
}

async function measure() {
  const child = fork(import.meta.filename, process.argv.slice(2));
  const [addresses] = await once(child, "message");
  const samples = schemes.map(() => []);
  for (let round = 0; round < Number(values.rounds); round++) {
    for (const [index, address] of addresses.entries())
      samples[index].push(await timeConnect(address));
  }
  child.disconnect();
  const quantile = (times, share) =>
    times.map(({ ms }) => ms).sort((a, b) => a - b)[Math.floor(times.length * share)];
  const rows = samples.map((times, index) => ({
    scheme: schemes[index],
    backend: times.at(-1).backend,
    "median ms": +quantile(times, 0.5).toFixed(2),
    "p90 ms": +quantile(times, 0.9).toFixed(2),
    [`times ${schemes[0]}`]: +(quantile(times, 0.5) / quantile(samples[0], 0.5)).toFixed(2),
  }));
  console.table(rows);
}

process.env.UCX_NET_DEVICES = "lo";
await (process.send ? serve() : measure());
