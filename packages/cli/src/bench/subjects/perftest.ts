import { execFile } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { CommError, messageOf, quote } from "@commyard/core/backend";
import type { Running, Subject } from "../measure.ts";

const run = promisify(execFile);
const TIMEOUT_MS = 120_000;
const CONNECT_ATTEMPTS = 100;

/** ucx_perftest, in C with UCX's own defaults: the limit for bulk bytes on anything built on UCX. */
export function perftest(program: string, memory: "host" | "cuda", env?: object): Subject {
  const time: Running["time"] = async ({ args }) => {
    const bytes = Number(args![0]);
    const count = memory === "cuda" ? 500 : Math.min(50_000, Math.ceil(2 ** 29 / bytes));
    const test = ["-t", "tag_lat", "-m", memory, "-s", bytes, "-n", count];
    const flags = [...test, "-w", Math.ceil(count / 10)].map(String);
    return { perSecond: 1e6 / (2 * (await oneWayMicroseconds(program, flags, env))) };
  };
  return { name: "ucx_perftest", workloads: ["bulk"], start: async () => ({ time }) };
}

async function oneWayMicroseconds(program: string, test: string[], env?: object): Promise<number> {
  const stop = new AbortController();
  const options = { env: { UCX_NET_DEVICES: "lo", ...process.env, ...env }, timeout: TIMEOUT_MS };
  const port = ["-p", String(await freePort())];
  const server = run(program, port, { ...options, signal: stop.signal }).catch(() => {});
  try {
    for (let attempt = 1; ; attempt++) {
      try {
        const { stdout } = await run(program, ["127.0.0.1", ...port, ...test, "-f", "-v"], options);
        return meanOf(stdout);
      } catch (cause) {
        const output = `${messageOf(cause)} ${(cause as { stdout?: string }).stdout ?? ""}`;
        if (attempt === CONNECT_ATTEMPTS || !/refused/i.test(output)) {
          const advice = test.includes("cuda") ? ". It must be built for CUDA" : "";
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
function meanOf(output: string): number {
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
