import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { spawnServer } from "@commyard/rpc";
import { onTestFinished } from "vitest";
import { peerPython, repositoryRoot } from "../support/deps.ts";

export const packageRoot = join(repositoryRoot, "python");
export const env = {
  ...process.env,
  PYTHONPATH: packageRoot,
  OPENBLAS_NUM_THREADS: "1",
  // Unbuffered output and UTC would each hide faults.
  PYTHONUNBUFFERED: undefined,
  TZ: "America/New_York",
};
export const program = (name: string) => join(import.meta.dirname, "programs", name);

export const spawnHandlers = (python = peerPython(), options = {}) =>
  spawnServer(python, [program("handlers.py")], { env, ...options });

/** A Python process that the test ends. `line` gives the next line that it prints. */
export function startPython(name: string, args: string[], variables = {}) {
  const child = spawn(peerPython(), ["-u", program(name), ...args], {
    env: { ...env, ...variables },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  const exited = once(child, "close");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function line(): Promise<string> {
    const { value, done } = await lines.next();
    if (!done) return value;
    await exited;
    throw new Error(`Python has exited:\n${stderr}`);
  }
  return { child, line, exited, stderr: () => stderr };
}

/** Bytes in which a misplaced part shows. */
export function patterned(buffer: ArrayBuffer, seed = 0) {
  const words = new Uint32Array(buffer);
  for (let index = 0; index < words.length; index++) words[index] = index + seed;
  return words;
}

export const isPatterned = (words: Uint32Array, length: number, seed = 0) =>
  words.length === length && words.every((word, index) => word === index + seed);

export function framed(...frames: Buffer[]) {
  return Buffer.concat([words(0, frames.length, ...frames.map(({ length }) => length)), ...frames]);
}

export const words = (...values: number[]) =>
  Buffer.from(BigUint64Array.from(values, BigInt).buffer);
