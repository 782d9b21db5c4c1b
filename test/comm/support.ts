import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { type Comm, connect, listen } from "@commyard/core";
import { onTestFinished } from "vitest";
import { repositoryRoot } from "../support/deps.ts";

export const KiB = 1024;
export const MiB = 1024 * KiB;

/** Both ends of a new comm: the one that dialled, and the one that was accepted. */
export async function pair(
  address = "inproc://",
  nearOptions = {},
  farOptions = nearOptions,
): Promise<Comm[]> {
  let accept;
  const accepted = new Promise<Comm>((resolve) => (accept = resolve));
  await using listener = await listen(address, accept, farOptions);
  const near = await connect(listener.contactAddress, nearOptions);
  const far = await accepted;
  onTestFinished(() => [near, far].forEach((comm) => comm.abort()));
  return [near, far];
}

export const trip = async (from, to, message, options?) =>
  (await Promise.all([to.read(), from.write(message, options)]))[0];

/** Runs an ES module in a process of its own, and gives what it printed. */
export async function runProgram(source, flags: string[] = []) {
  const args = [...flags, "--input-type=module", "--eval", source];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: repositoryRoot });
  return stdout.trim();
}
