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

/**
 * Starts a module's source, and gives the first value that it reports. It ends with the test.
 * `launcher` is a command to run Node under.
 */
export async function runProgram(
  source: string,
  env: Record<string, string> = {},
  launcher: string[] = [],
) {
  const [command, ...args] = [
    ...launcher,
    process.execPath,
    "--no-warnings",
    "--input-type=module",
  ];
  const child = spawn(command, [...args, "--eval", PRELUDE + source], {
    cwd: repositoryRoot,
    env: { ...process.env, ...env },
  });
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

/** Source for an expression: a child of the program that runs `source`, has IPC, and ends with it. */
export function forked(source: string): string {
  const whole = `${PRELUDE} process.on("disconnect", () => process.exit()); ${source}`;
  return `process.getBuiltinModule("node:child_process").spawn(
    process.execPath,
    ["--no-warnings", "--input-type=module", "--eval", ${JSON.stringify(whole)}],
    { stdio: ["ignore", "ignore", "inherit", "ipc"] },
  )`;
}

/** Source that gives a program `addon`, and `rawEndpoint(address)` to play a peer of another make. */
export const RAW_UCX = `
  import { loadAddon } from "@commyard/core/backend";
  await initialize({ protocol: "ucxx" });
  const addon = loadAddon({
    packageDirectory: "packages/ucx-common", name: "commyard_ucx", interfaceVersion: 2, exports: [],
  });
  const runtime = addon[Symbol.for("commyard.ucx-runtime.v2")];
  const worker = addon.createWorker(addon.createContext([["TLS", "tcp"], ["RNDV_THRESH", "8192"]], 49).id, 0);
  const rawEndpoint = (address) => {
    const id = addon.connect(worker, "127.0.0.1", Number(address.split(":").at(-1)));
    return {
      id,
      send: (lane, bytes) => runtime.track(addon.send(id, lane, bytes, bytes.length), bytes),
      async receive(lane, length) {
        const bytes = Buffer.alloc(length);
        await runtime.track(addon.receive(id, lane, bytes, length), bytes);
        return bytes;
      },
    };
  };
`;
