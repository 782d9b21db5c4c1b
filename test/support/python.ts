// Python processes for tests. Each ends when the test process does.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { python } from "./deps.ts";

export interface PythonOptions {
  /** By default COMMYARD_TEST_PYTHON, or else the Python that set-up installed. */
  executable?: string;
  env?: Record<string, string>;
}

export const testPython = () => process.env.COMMYARD_TEST_PYTHON ?? python();

/** Starts a script from the python folder beside this file. */
export function spawnPython(script: string, args: string[], options: PythonOptions = {}) {
  const path = fileURLToPath(new URL(`python/${script}`, import.meta.url));
  const child = spawn(options.executable ?? testPython(), [path, ...args], {
    env: { ...process.env, OPENBLAS_NUM_THREADS: "1", ...options.env },
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  let log = "";
  child.stdout.on("data", (chunk) => (log += chunk));
  child.stderr.on("data", (chunk) => (log += chunk));
  const exited = once(child, "close");
  return {
    child,
    log: () => log,
    /** Rejects with the log when the process ends. Race it against whatever needs the process. */
    died: () => exited.then(() => Promise.reject(new Error(`${script} ended:\n${log}`))),
    stop: async () => {
      child.kill("SIGKILL");
      await exited;
    },
  };
}

/** A Python interpreter that keeps its variables between snippets. */
export function startPython(options: PythonOptions = {}) {
  const { child, died, log, stop } = spawnPython("session.py", [], options);
  const replies = createInterface(child.stdio[3] as Readable)[Symbol.asyncIterator]();
  return {
    /** Runs code that may `await`, and gives the value of its last expression. */
    async run(code: string, variables: Record<string, unknown> = {}) {
      const indent = /^ *(?=\S)/m.exec(code)![0];
      const source = [
        `globals().update(__import__("json").loads(${JSON.stringify(JSON.stringify(variables))}))`,
        code.replaceAll(new RegExp(`^${indent}`, "gm"), ""),
      ].join("\n");
      child.stdin.write(`${JSON.stringify(source)}\n`);
      const line = await replies.next();
      const { value, error } = JSON.parse(line.done ? await died() : line.value);
      if (error !== undefined) throw new Error(error);
      return value;
    },
    log,
    stop,
  };
}

export type PythonSession = ReturnType<typeof startPython>;
