import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { StringDecoder } from "node:string_decoder";
import { deferred, waitFor } from "@commyard/core/internal";
import { drain } from "../options.ts";
import { ignore } from "../protocol.ts";

/** How a child ended. */
export interface Exit {
  readonly exitCode: number | null;
  readonly signal: NodeJS.Signals | null;
  /** Set if the program could not be run at all. */
  readonly error?: Error;
}

export interface Command {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string | undefined;
  readonly env: NodeJS.ProcessEnv;
}

const KEPT_ERROR_CHARACTERS = 4096;
/** How long the last error output may take to arrive, since a grandchild can keep the pipe open. */
const LAST_OUTPUT_MS = 200;

/**
 * Ends the process group `$1` once its stdin closes, which it does when this process dies in any
 * way. That works for a child in any language, also while it loads or blocks.
 */
const REAPER = `trap '' HUP INT TERM
read _
kill -TERM "-$1" || exit
for _ in 1 2 3 4 5 6 7 8 9 10; do sleep 0.2; kill -0 "-$1" || exit; done
kill -KILL "-$1"`;

/** A child and whatever it starts. None of them outlives this process, or keeps it alive. */
export class ProcessGroup {
  readonly exited: Promise<Exit>;
  readonly #child: ChildProcess;
  readonly #reaper: ChildProcess | undefined;
  readonly #outputEnded = deferred();
  #errorOutput = "";

  constructor({ command, args, cwd, env }: Command) {
    // Most programs that make calls start no child, and need not load the module.
    const { spawn } = process.getBuiltinModule("node:child_process");
    const child = spawn(command, args, {
      cwd,
      env,
      stdio: ["inherit", "inherit", "pipe"],
      detached: true,
    });
    this.#child = child;
    this.exited = new Promise((resolve) => {
      child.once("exit", (exitCode, signal) => resolve({ exitCode, signal }));
      child.once("error", (error) => resolve({ exitCode: null, signal: null, error }));
    });
    if (child.pid === undefined) return;
    this.#reaper = spawn("/bin/sh", ["-c", REAPER, "commyard-reaper", String(child.pid)], {
      cwd: "/",
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    }).on("error", () => child.kill("SIGKILL"));
    this.#relayErrorOutput(child.stderr as Socket);
    child.unref();
    this.#reaper.unref();
    void this.exited.then(() => this.#reaper?.stdin?.destroy());
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** The end of what the child wrote to stderr. It is for after the child's exit. */
  async lastErrorOutput(): Promise<string> {
    await drain(() => this.#outputEnded.promise, { drainMs: LAST_OUTPUT_MS });
    return this.#errorOutput.trim();
  }

  /** Gives the child `graceMs` to exit, then sends its group SIGTERM, and 2 s later SIGKILL. */
  async end(graceMs: number, signal?: AbortSignal): Promise<Exit> {
    await drain(() => this.exited, { drainMs: graceMs, signal });
    this.#reaper?.stdin?.destroy();
    return waitFor(this.exited, "Ending the child", undefined);
  }

  #relayErrorOutput(stderr: Socket): void {
    const decoder = new StringDecoder();
    stderr.on("data", (chunk: Buffer) => {
      process.stderr.write(chunk);
      this.#errorOutput = (this.#errorOutput + decoder.write(chunk)).slice(-KEPT_ERROR_CHARACTERS);
    });
    stderr.on("error", ignore).on("close", this.#outputEnded.resolve).unref();
  }
}
