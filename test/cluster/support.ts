import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type Cluster, joinCluster, type JoinOptions } from "@commyard/cluster";
import { expect, onTestFinished } from "vitest";
import { Application } from "../support/application.ts";
import { repositoryRoot } from "../support/deps.ts";

export const COMMAND = join(repositoryRoot, "packages/cli/bin/commyard.js");
export const RING = join(repositoryRoot, "examples/cluster/ring.mjs");
export const PATIENCE = { timeout: 50_000, interval: 25 };

/** A folder whose scripts import the checkout's packages. */
export function application(files: Record<string, string> = {}) {
  const app = new Application();
  app.write("package.json", { name: "application", dependencies: { "@commyard/cluster": "*" } });
  symlinkSync(join(repositoryRoot, "node_modules"), join(app.directory, "node_modules"));
  for (const [name, text] of Object.entries(files)) app.write(name, text);

  /** Starts a process there. It is killed, at the latest, when the test ends. */
  function start(program: string, args: string[], env: Record<string, string | undefined> = {}) {
    const child = spawn(program, args, {
      cwd: app.directory,
      // Reading the extra certificates takes Node longer than all the rest of its start.
      env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const output = { stdout: "", stderr: "" };
    child.stdout.on("data", (chunk) => (output.stdout += chunk));
    child.stderr.on("data", (chunk) => (output.stderr += chunk));
    onTestFinished(() => void child.kill("SIGKILL"));
    /** The lines of stdout that are JSON objects. */
    const reports = () => (output.stdout.match(/^\{.*\}$/gm) ?? []).map((line) => JSON.parse(line));
    return {
      child,
      output,
      async reports(count: number) {
        await expect
          .poll(() => (reports().length >= count ? "enough" : output), PATIENCE)
          .toBe("enough");
        return reports().sort((a, b) => a.rank - b.rank);
      },
      /** Also waits for every process that inherited its output. */
      done: once(child, "close").then(([code, signal]) => ({ status: code ?? signal, ...output })),
    };
  }

  return {
    path: (name: string) => join(app.directory, name),
    directory: app.directory,
    start,
    commyard: (args: string[], env?: Record<string, string | undefined>) =>
      start(process.execPath, [COMMAND, ...args], env),
  };
}

/** Prints what a program sees of the cluster, and leaves. */
export const REPORTING_PROGRAM = `
  import { joinCluster } from "@commyard/cluster";
  const cluster = await joinCluster();
  const { rank, size, launcher, nthreads, workerOptions, address, members } = cluster;
  console.log(JSON.stringify({ ...members[rank], size, launcher, nthreads, workerOptions, meetsAt: address,
    args: process.argv.slice(2), devices: process.env.CUDA_VISIBLE_DEVICES }));
  await cluster.barrier();
  await cluster.close();`;

/** Prints what reaches it, and that it was closed. */
export const REPORTING_WORKER = `
  export class Trainer {
    constructor({ cluster: { rank, size, launcher }, nthreads, options }) {
      console.log(JSON.stringify({ rank, size, launcher, nthreads, options, pid: process.pid }));
    }
    async accept(comm) { await comm.write("trainer got " + (await comm.read())); }
    close() { console.log("trainer closed"); }
  }`;

export function closeAfterTest<Closable extends { close(): Promise<void> }>(closable: Closable) {
  onTestFinished(() => closable.close());
  return closable;
}

export const member = async (options: JoinOptions) => closeAfterTest(await joinCluster(options));

/** A whole cluster in this process. */
export const members = (size: number, options: JoinOptions): Promise<Cluster[]> =>
  Promise.all(Array.from({ length: size }, (_, rank) => member({ ...options, rank, size })));

/** A zombie counts as gone: nothing may be there to collect an orphan. */
export function isRunning(pid: number) {
  try {
    return !/^State:\s*Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

export const expectGone = (pids: number[]) =>
  expect.poll(() => pids.filter(isRunning), PATIENCE).toEqual([]);

export const failed = (text: string | RegExp, status: unknown = 1) => ({
  status,
  stderr: expect.stringMatching(text),
});

/** Rank 1 never returns to its event loop. */
export const STUCK_PROGRAM = `
  import { joinCluster } from "@commyard/cluster";
  const { rank } = await joinCluster();
  console.log(JSON.stringify({ rank, pid: process.pid }));
  if (rank === 1) setTimeout(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000));`;
