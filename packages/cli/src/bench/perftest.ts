import { execFile } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { CommError, messageOf, quote } from "@commyard/core/backend";

const run = promisify(execFile);
const TIMEOUT_MS = 120_000;
const CONNECT_ATTEMPTS = 100;

export interface PerftestRun {
  readonly test: "tag_lat" | "tag_bw";
  readonly memory: "host" | "cuda";
  readonly bytes: number;
  readonly count: number;
}

/** The mean time in microseconds that ucx_perftest takes for one message between two processes. */
export async function perftestMicroseconds(
  program: string,
  { test: kind, memory, bytes, count }: PerftestRun,
  env: NodeJS.ProcessEnv,
): Promise<number> {
  const stop = new AbortController();
  const options = { env: { UCX_NET_DEVICES: "lo", ...env }, timeout: TIMEOUT_MS };
  const port = ["-p", String(await freePort())];
  const warmUp = Math.ceil(count / 10);
  const test = ["-t", kind, "-m", memory, "-s", bytes, "-n", count, "-w", warmUp].map(String);
  const server = run(program, port, { ...options, signal: stop.signal }).catch(() => {});
  try {
    for (let attempt = 1; ; attempt++) {
      try {
        const { stdout } = await run(program, ["127.0.0.1", ...port, ...test, "-f", "-v"], options);
        return oneWayMicroseconds(stdout);
      } catch (cause) {
        const output = `${messageOf(cause)} ${(cause as { stdout?: string }).stdout ?? ""}`;
        if (attempt === CONNECT_ATTEMPTS || !/refused/i.test(output)) {
          const advice = memory === "cuda" ? ". It must be built for CUDA" : "";
          const message = `${quote(program)} failed${advice}: ${output}`;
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
