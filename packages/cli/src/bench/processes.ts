// The usual kind of subject: a server and its clients, each a process that runs child.ts.
import { type ChildProcess, spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Actions, Reply } from "./child.ts";
import type { Running, Subject } from "./measure.ts";
import { cpuMicroseconds, peakMiB, withChildren } from "./usage.ts";

export interface ProcessSubject extends Subject {
  /** The URL of a module that exports what child.ts calls `Ends`. */
  readonly module: string;
  /** JSON for its `listen` and `connect`. */
  readonly options?: unknown;
  readonly clients?: number;
  readonly env?: NodeJS.ProcessEnv;
  /** A command that each process runs under, such as `taskset -c 0`. */
  readonly under?: readonly string[];
}

const CHILD = fileURLToPath(new URL("child.js", import.meta.url));
const STEP_TIMEOUT_MS = 300_000;
const EXIT_TIMEOUT_MS = 5000;

/**
 * Its outcomes also have `cpuUs`, all processes' time for each trip, and the server's `peakMiB` and
 * `earlierPeakMiB`. A copy of it with other fields starts with those.
 */
export function inProcesses(subject: Omit<ProcessSubject, "start">): ProcessSubject {
  return { ...subject, start };
}

async function start(this: ProcessSubject): Promise<Running> {
  const server = new Child(this);
  const clients = Array.from({ length: this.clients ?? 1 }, () => new Child(this));
  const all = [server, ...clients];
  const stop = () => Promise.all(all.map((child) => child.stop()));
  try {
    const address = await server.call("listen");
    if (address === undefined) await server.stop();
    const [transports] = await Promise.all(clients.map((it) => it.call("connect", address ?? "")));
    const pids = withChildren(all.map(({ pid }) => pid));
    const time: Running["time"] = async (job, ms) => {
      const [earlierPeakMiB, cpuBefore] = [peakMiB(server.pid), cpuMicroseconds(pids)];
      const outcomes = await Promise.all(clients.map((client) => client.call("time", job, ms)));
      const sum = (key: string) => outcomes.reduce((total, it) => total + it[key]!, 0);
      return {
        // The times are those of the client that was served worst.
        ...outcomes.reduce((worst, it) => (it.p99Us! > worst.p99Us! ? it : worst)),
        perSecond: sum("perSecond"),
        cpuUs: (cpuMicroseconds(pids) - cpuBefore) / sum("trips"),
        earlierPeakMiB,
        peakMiB: peakMiB(server.pid),
      };
    };
    return { transports, time, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

class Child {
  readonly pid: number;
  readonly #process: ChildProcess;
  readonly #exited: Promise<never>;

  constructor({ module, options = {}, env, under = [] }: ProcessSubject) {
    const node = [process.execPath, ...process.execArgv];
    const [program, ...args] = [...under, ...node, CHILD, module, JSON.stringify(options)];
    this.#process = spawn(program, args, {
      // Both ends are on this host, so UCX needs no other device.
      env: { UCX_NET_DEVICES: "lo", ...process.env, ...env },
      // Its output must not mix with a report on stdout.
      stdio: ["ignore", 2, 2, "ipc"],
    });
    this.pid = this.#process.pid ?? Number.NaN;
    this.#exited = new Promise((_resolve, reject) => {
      this.#process.on("error", reject).on("exit", (code, signal) => {
        reject(new Error(`a benchmark process ended with ${signal ?? `exit code ${code}`}`));
      });
    });
    this.#exited.catch(() => {});
  }

  async call<Name extends keyof Actions>(
    name: Name,
    ...values: Parameters<Actions[Name]>
  ): Promise<Awaited<ReturnType<Actions[Name]>>> {
    const deadline = setTimeout(() => this.#process.kill("SIGKILL"), STEP_TIMEOUT_MS);
    try {
      const replied = new Promise<Reply>((resolve) => this.#process.once("message", resolve));
      this.#process.send([name, ...values]);
      const reply = await Promise.race([replied, this.#exited]);
      if ("error" in reply) throw Object.assign(new Error(reply.error.message), reply.error);
      return reply.result as Awaited<ReturnType<Actions[Name]>>;
    } finally {
      clearTimeout(deadline);
    }
  }

  async stop(): Promise<void> {
    const deadline = setTimeout(() => this.#process.kill("SIGKILL"), EXIT_TIMEOUT_MS);
    if (this.#process.connected) this.#process.disconnect();
    await this.#exited.catch(() => {});
    clearTimeout(deadline);
  }
}
