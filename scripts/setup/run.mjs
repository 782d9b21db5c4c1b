import { spawnSync } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, delimiter, join } from "node:path";
import { root } from "./workspace.mjs";

/** CMake compiles one file at a time unless it is told otherwise. */
const DEFAULT_ENV = { CMAKE_BUILD_PARALLEL_LEVEL: String(Math.min(8, availableParallelism())) };

/** Progress goes to stderr, so that `npm start -- --json` prints JSON alone. */
export function say(text) {
  console.error(`setup: ${text}`);
}

/** Runs a program and returns its stdout. Its output is shown only when it fails. */
export function run(program, args, options = {}) {
  const result = spawnSync(program, args, {
    cwd: root,
    encoding: "utf8",
    maxBuffer: 1 << 28,
    ...options,
    env: { ...DEFAULT_ENV, ...process.env, ...options.env },
  });
  if (result.status === 0) return result.stdout;
  const ending = result.error?.message ?? result.signal ?? `exit code ${result.status}`;
  const output = `${result.stdout ?? ""}${result.stderr ?? ""}`.trim();
  throw new Error(`${basename(program)} failed (${ending})${output && `:\n${output}`}`);
}

export function which(program) {
  for (const directory of (process.env.PATH ?? "").split(delimiter).filter(Boolean)) {
    try {
      accessSync(join(directory, program), constants.X_OK);
      return join(directory, program);
    } catch {
      // Not in this folder.
    }
  }
  return undefined;
}

/** Runs a script's body, and reports a failure without a stack trace. */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    say(error.message);
    process.exitCode = 1;
  }
}
