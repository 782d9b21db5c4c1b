// A process can load only one libucp, under one environment, so these cases run as programs.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { repositoryRoot } from "../support/deps.ts";

const PRELUDE = `
  import assert from "node:assert/strict";
  import { connect, createRegistry, initialize, listen, release } from "@commyard/core";
  const warnings = [];
  process.on("warning", ({ code, message }) => warnings.push({ code, message }));
  const report = (value) => setImmediate(() => console.log(JSON.stringify({ ...value, warnings })));
  const failureOf = (work) => work.then(() => ({}), ({ code, message }) => ({ code, message }));
  const echo = async (comm) => {
    for await (const message of comm) {
      await comm.write(message);
      release(message);
    }
  };
`;

/** Starts a module's source, and gives the first value that it reports. It ends with the test. */
export async function runProgram(source: string, env: Record<string, string> = {}) {
  const child = spawn(
    process.execPath,
    ["--no-warnings", "--input-type=module", "--eval", PRELUDE + source],
    { cwd: repositoryRoot, env: { ...process.env, ...env } },
  );
  onTestFinished(() => void child.kill("SIGKILL"));
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  const [line] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    once(child, "close").then(() => Promise.reject(new Error(`No report:\n${errors}`))),
  ]);
  return JSON.parse(line);
}

/** Gives the address of an echo server in a process of its own. */
export async function startEcho(address: string, env: Record<string, string> = {}) {
  const source = `report(await listen(${JSON.stringify(address)}, echo));`;
  return (await runProgram(source, env)).contactAddress as string;
}
