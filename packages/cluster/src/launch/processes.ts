import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { clearTimeout, setTimeout } from "node:timers";
import { messageOf } from "@commyard/core/backend";
import { ignore } from "../deadline.ts";
import { GRACE_MS, signalGroup } from "./groups.ts";
import { statusOf } from "./signals.ts";

export interface Exit {
  readonly rank: number;
  /** As a shell reports it: 128 plus the number of a fatal signal. */
  readonly status: number;
  /** Such as `rank 3 (pid 41) was killed by SIGKILL`. */
  readonly description: string;
}

export interface WorkerProcess {
  readonly child: ChildProcess;
  readonly exited: Promise<Exit>;
}

function script(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

/** Worker processes, each leading a process group of its own, that never outlive this process. */
export class WorkerProcesses {
  readonly all: WorkerProcess[] = [];
  readonly #running = new Set<number>();
  readonly #reaper = spawn(process.execPath, [script("reaper.js")], {
    detached: true,
    stdio: ["pipe", "ignore", "inherit"],
    env: { ...process.env, NODE_OPTIONS: "" },
  });
  readonly #reaperGone = once(this.#reaper, "exit").catch(ignore);

  constructor() {
    this.#reaper.stdin.on("error", ignore);
  }

  /** Starts the next rank. With `reports` it gets a channel on which to say that it is ready. */
  start(args: readonly string[], env: NodeJS.ProcessEnv, reports: boolean): void {
    const rank = this.all.length;
    const child = spawn(process.execPath, [script("child.js"), ...args], {
      env,
      detached: true,
      // As under mpirun, rank 0 gets the input.
      stdio: [
        rank === 0 && !reports ? "inherit" : "ignore",
        "inherit",
        "inherit",
        reports ? "ipc" : "ignore",
      ],
    });
    const { pid } = child;
    if (pid !== undefined) {
      this.#running.add(pid);
      this.#reaper.stdin.write(`+${pid}\n`);
    }
    const exited = new Promise<Exit>((resolve) => {
      child.on("error", (error) =>
        resolve({
          rank,
          status: 1,
          description: `rank ${rank} could not start: ${messageOf(error)}`,
        }),
      );
      child.on("exit", (code, signal) => {
        if (pid !== undefined) this.#forget(pid);
        const how = signal === null ? `exited with code ${code}` : `was killed by ${signal}`;
        const status = signal === null ? (code ?? 1) : statusOf(signal);
        resolve({ rank, status, description: `rank ${rank} (pid ${pid}) ${how}` });
      });
    });
    this.all.push({ child, exited });
  }

  get exits(): Promise<Exit[]> {
    return Promise.all(this.all.map(({ exited }) => exited));
  }

  signal(signal: NodeJS.Signals): void {
    for (const pid of this.#running) signalGroup(pid, signal);
  }

  /** Waits for every process to end: `patienceMs` unprompted, then after `signal`, then by force. */
  async stop(patienceMs: number, signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    const timers = [
      setTimeout(() => this.signal(signal), patienceMs),
      setTimeout(() => this.signal("SIGKILL"), patienceMs + GRACE_MS),
    ];
    await this.exits;
    for (const timer of timers) clearTimeout(timer);
    this.#reaper.stdin.end();
    await this.#reaperGone;
  }

  /** What a worker started goes with it. */
  #forget(pid: number): void {
    signalGroup(pid, "SIGKILL");
    this.#running.delete(pid);
    this.#reaper.stdin.write(`-${pid}\n`);
  }
}
