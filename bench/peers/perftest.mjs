// ucx_perftest, in C with UCX's own defaults: the limit for anything built on UCX.
import { execFile } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const run = promisify(execFile);

/** The mean time of one message in microseconds. */
async function oneWayUs(program, test, bytes, count) {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const port = String(probe.address().port);
  await once(probe.close(), "close");

  const options = { env: { ...process.env, UCX_NET_DEVICES: "lo" }, timeout: 120_000 };
  const server = run(program, ["-p", port], options);
  server.catch(() => {});
  const warmUp = Math.ceil(count / 10);
  const flags = ["-p", port, "-t", test, "-s", bytes, "-n", count, "-w", warmUp, "-f"].map(String);
  try {
    for (let attempt = 1; ; attempt++) {
      await sleep(100);
      try {
        const { stdout } = await run(program, ["127.0.0.1", ...flags], options);
        // Iterations, then the median, the latest and the overall latency.
        return Number(stdout.trim().split("\n").at(-1).trim().split(/\s+/)[3]);
      } catch (error) {
        if (attempt === 20) throw error;
      }
    }
  } finally {
    server.child.kill("SIGKILL");
  }
}

/** Answers the single-channel steps as a pair of benchmark processes would. It has no percentiles. */
export function perftestTarget(program) {
  const actions = {
    roundTrips: async () => ({ p50Us: 2 * (await oneWayUs(program, "tag_lat", 64, 200_000)) }),
    oneWayRate: async () => ({ perSecond: 1e6 / (await oneWayUs(program, "tag_bw", 64, 1e6)) }),
    async bandwidth(bytes) {
      const count = Math.min(50_000, Math.ceil(2 ** 30 / bytes));
      return { gbPerSecond: bytes / (await oneWayUs(program, "tag_lat", bytes, count)) / 1000 };
    },
  };
  const client = { call: (name, ...values) => actions[name](...values) };
  return { name: "ucx_perftest", transports: [], client, withCpu: (work) => work(client) };
}
