import { type ChildProcess, spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Actions, Reply } from "./child.ts";
import type { Command, SubjectSpec } from "./subject.ts";

export const CHILD_URL: URL = new URL("child.js", import.meta.url);
const CHILD: Command = [process.execPath, ...process.execArgv, fileURLToPath(CHILD_URL)];

const STEP_TIMEOUT_MS = 300_000;
const EXIT_TIMEOUT_MS = 5000;

class Child {
  readonly #process: ChildProcess;
  readonly #exited: Promise<never>;

  constructor({ command: [program, ...args] = CHILD, env = process.env, cwd }: SubjectSpec) {
    this.#process = spawn(program, args, {
      cwd,
      // Both ends are on this host, so UCX needs no other device.
      env: { UCX_NET_DEVICES: "lo", ...env },
      // Its output must not mix with a report on stdout.
      stdio: ["ignore", 2, 2, "ipc"],
    });
    this.#exited = new Promise((_resolve, reject) => {
      this.#process.on("error", reject).on("exit", (code, signal) => {
        reject(new Error(`a benchmark process ended with ${signal ?? `exit code ${code}`}`));
      });
    });
    this.#exited.catch(() => {});
  }

  async call<Name extends keyof Actions>(
    name: Name,
    ...values: Parameters<Actions[Name]>
  ): Promise<Awaited<ReturnType<Actions[Name]>>> {
    const deadline = setTimeout(() => this.#process.kill("SIGKILL"), STEP_TIMEOUT_MS);
    try {
      const replied = new Promise<Reply>((resolve) => this.#process.once("message", resolve));
      this.#process.send([name, ...values]);
      const reply = await Promise.race([replied, this.#exited]);
      if ("error" in reply) throw Object.assign(new Error(reply.error.message), reply.error);
      return reply.result as Awaited<ReturnType<Actions[Name]>>;
    } finally {
      clearTimeout(deadline);
    }
  }

  async stop(): Promise<void> {
    const deadline = setTimeout(() => this.#process.kill("SIGKILL"), EXIT_TIMEOUT_MS);
    if (this.#process.connected) this.#process.disconnect();
    await this.#exited.catch(() => {});
    clearTimeout(deadline);
  }
}

/** A subject's two processes, connected. */
export class Pair {
  readonly spec: SubjectSpec;
  readonly name: string;
  readonly nodePeer: boolean;
  readonly server: Child;
  readonly client: Child;
  transports: readonly string[] = [];
  #address = "";

  private constructor(spec: SubjectSpec) {
    this.spec = spec;
    this.name = spec.name;
    this.nodePeer = spec.nodePeer ?? false;
    this.server = new Child(spec);
    this.client = new Child(spec);
  }

  static async start(spec: SubjectSpec): Promise<Pair> {
    const pair = new Pair(spec);
    try {
      const sides = [pair.server, pair.client];
      await Promise.all(sides.map((side) => side.call("open", spec.moduleUrl, spec.options)));
      pair.#address = await pair.server.call("listen");
      await pair.connect(1);
      return pair;
    } catch (error) {
      await pair.stop();
      throw error;
    }
  }

  async connect(count: number): Promise<void> {
    this.transports = await this.client.call("connect", this.#address, count);
  }

  /** Adds the processor time that both ends spent on each message of `work`. */
  async withCpu<Result extends { readonly messages: number }>(
    work: (client: Child) => Promise<Result>,
  ): Promise<Result & { cpuUsPerMessage: number }> {
    const before = await this.cpuUs();
    const result = await work(this.client);
    return { ...result, cpuUsPerMessage: ((await this.cpuUs()) - before) / result.messages };
  }

  /** Both ends' processor time so far, or NaN where it cannot be counted. */
  async cpuUs(): Promise<number> {
    if (this.spec.startsProcesses) return NaN;
    return (await this.server.call("usage")).cpuUs + (await this.client.call("usage")).cpuUs;
  }

  async stop(): Promise<void> {
    await Promise.all([this.server.stop(), this.client.stop()]);
  }
}
