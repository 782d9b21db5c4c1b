import { runMain } from "node:module";
import { setImmediate } from "node:timers";
import { defaultRegistry } from "@commyard/core/internal";

/** Makes the default registry find packages and settings as it would under the script `entry`. */
export function adoptApplicationOf(entry: string | undefined): void {
  const { argv } = process;
  process.argv = entry === undefined ? argv : [process.execPath, entry];
  try {
    defaultRegistry();
  } finally {
    process.argv = argv;
  }
}

/** Runs a program in this process, as `node program ...args` would. */
export function runProgram(program: string, args: readonly string[]): void {
  process.argv = [process.execPath, program, ...args];
  // In a new turn of the event loop, so that what it throws is an uncaught exception.
  setImmediate(() => runMain(program));
}

/** `process.exit` alone would cut off output that a pipe has not yet taken. */
export async function exitWhenFlushed(status: number): Promise<never> {
  const flushed = [process.stdout, process.stderr].map(
    (stream) => new Promise((resolve) => stream.write("", resolve)),
  );
  await Promise.all(flushed);
  return process.exit(status || process.exitCode);
}
