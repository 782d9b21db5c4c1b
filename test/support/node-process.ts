// Node processes that run on this checkout's packages.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Application } from "./application.ts";
import { repositoryRoot } from "./deps.ts";

/** The `commyard` command, to be run by `process.execPath`. */
export const command = join(repositoryRoot, "packages/cli/bin/commyard.js");

/** A new application that depends on every package. */
export function fullApplication(): Application {
  const application = new Application();
  const packages = join(repositoryRoot, "packages");
  const scope = join(application.directory, "node_modules/@commyard");
  mkdirSync(scope, { recursive: true });
  const folders = readdirSync(packages);
  for (const folder of folders) symlinkSync(join(packages, folder), join(scope, folder));
  const names = folders.map((folder) => `@commyard/${folder}`);
  const dependencies = Object.fromEntries(names.map((name) => [name, "*"]));
  application.write("package.json", { name: "application", type: "module", dependencies });
  return application;
}

/**
 * A Node process of an application, which runs snippets:
 *
 *     await using node = startNode(fullApplication());
 *     const address = await node.run(`return (await core.listen(at, echo)).contactAddress`, { at });
 *
 * A snippet is the body of an async function. It sees its `variables`, `core`, `assert`, a handler
 * `echo`, and whatever an earlier snippet put on `globalThis`. It may `import()` any package.
 */
export function startNode(application: Application, env: Record<string, string> = {}) {
  const main = join(application.directory, "node-session.mjs");
  copyFileSync(new URL("node-session.mjs", import.meta.url), main);
  const child = spawn(process.execPath, [main], {
    cwd: application.directory,
    env: { ...process.env, ...env },
    stdio: ["ignore", "inherit", "inherit", "ipc"],
    serialization: "advanced",
  });
  const exited = once(child, "exit");
  const waiting = new Map<number, (reply: { value?: unknown; error?: string }) => void>();
  child.on("message", (reply: { id: number }) => waiting.get(reply.id)!(reply));

  async function run(code: string, variables: Record<string, unknown> = {}) {
    const id = waiting.size;
    const reply = new Promise((resolve) => waiting.set(id, resolve));
    child.send({ id, code, variables }, () => {});
    const death = exited.then(([status, signal]) => ({ error: `ended with ${signal ?? status}` }));
    const { value, error } = await Promise.race([reply, death]);
    if (error !== undefined) throw new Error(`The Node process: ${error}`);
    return value;
  }

  async function stop() {
    child.kill("SIGKILL");
    await exited;
  }
  return { child, run, stop, [Symbol.asyncDispose]: stop };
}

export type NodeSession = ReturnType<typeof startNode>;
