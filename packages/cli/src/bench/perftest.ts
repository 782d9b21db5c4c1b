import { execFile } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { CommError } from "@commyard/core";
import { messageOf, quote } from "@commyard/core/internal";

const run = promisify(execFile);
const TIMEOUT_MS = 120_000;
const CONNECT_ATTEMPTS = 100;

/** What `ucx_perftest -t tag_lat -m cuda` moves between two processes, in GB/s. */
export async function perftestBandwidth(
  program: string,
  bytes: number,
  env: NodeJS.ProcessEnv,
): Promise<number> {
  const stop = new AbortController();
  const options = { env: { UCX_NET_DEVICES: "lo", ...env }, timeout: TIMEOUT_MS };
  const port = ["-p", String(await freePort())];
  const test = ["-t", "tag_lat", "-m", "cuda", "-s", String(bytes), "-n", "500", "-w", "50"];
  const server = run(program, port, { ...options, signal: stop.signal }).catch(() => {});
  try {
    for (let attempt = 1; ; attempt++) {
      try {
        const { stdout } = await run(program, ["127.0.0.1", ...port, ...test, "-f", "-v"], options);
        return bytes / oneWayMicroseconds(stdout) / 1000;
      } catch (cause) {
        const output = `${messageOf(cause)} ${(cause as { stdout?: string }).stdout ?? ""}`;
        if (attempt === CONNECT_ATTEMPTS || !/refused/i.test(output)) {
          const message = `${quote(program)} failed. It must be built for CUDA: ${output}`;
          throw new CommError("ERR_BAD_ARGUMENT", message, { cause });
        }
        await sleep(50);
      }
    }
  } finally {
    stop.abort();
    await server;
  }
}

/** The mean over the whole run, from its CSV. */
function oneWayMicroseconds(output: string): number {
  const lines = output.trim().split("\n");
  const column = lines.find((line) => line.includes("overall_lat"))?.split(",");
  const value = Number(lines.at(-1)?.split(",")[column?.indexOf("overall_lat") ?? -1]);
  if (value > 0) return value;
  throw new Error(`it printed no latency: ${quote(output)}`);
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
