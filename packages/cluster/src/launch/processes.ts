import { fileURLToPath } from "node:url";
import { clearTimeout, setTimeout } from "node:timers";
import { type Exit, ProcessGroup } from "@commyard/rpc/internal";
import { GRACE_MS, statusOf } from "./signals.ts";

export interface WorkerExit {
  /** As a shell reports it: 128 plus the number of a fatal signal. */
  readonly status: number;
  /** Such as `rank 3 (pid 41) was killed by SIGKILL`. */
  readonly description: string;
}

export interface WorkerProcess {
  readonly group: ProcessGroup;
  readonly exited: Promise<WorkerExit>;
}

/** The workers on this machine, by rank. They keep this process alive, and never outlive it. */
export class WorkerProcesses {
  readonly all: WorkerProcess[] = [];

  /** Starts the next rank. With `reports` it gets a channel on which to say that it is ready. */
  start(args: readonly string[], env: NodeJS.ProcessEnv, reports: boolean): void {
    const rank = this.all.length;
    const script = fileURLToPath(new URL("child.js", import.meta.url));
    // As under mpirun, rank 0 gets the input.
    const input = rank === 0 && !reports ? "inherit" : "ignore";
    const group = new ProcessGroup(
      { command: process.execPath, args: [script, ...args], cwd: undefined, env },
      { stdio: [input, "inherit", "inherit", reports ? "ipc" : "ignore"], killAfterMs: GRACE_MS },
    );
    group.child.ref();
    const exited = group.exited.then((exit) => describeExit(rank, group.pid, exit));
    this.all.push({ group, exited });
  }

  get exits(): Promise<WorkerExit[]> {
    return Promise.all(this.all.map(({ exited }) => exited));
  }

  /** Gives the workers `graceMs` to exit, then terminates them with `signal`, and waits. */
  async stop(graceMs: number, signal?: NodeJS.Signals): Promise<void> {
    const timer = setTimeout(() => {
      for (const { group } of this.all) group.terminate(signal);
    }, graceMs);
    await this.exits;
    clearTimeout(timer);
  }
}

function describeExit(
  rank: number,
  pid: number | undefined,
  { exitCode, signal, error }: Exit,
): WorkerExit {
  if (error) return { status: 1, description: `rank ${rank} could not start: ${error.message}` };
  const worker = `rank ${rank} (pid ${pid})`;
  return signal === null
    ? { status: exitCode ?? 1, description: `${worker} exited with code ${exitCode}` }
    : { status: statusOf(signal), description: `${worker} was killed by ${signal}` };
}
