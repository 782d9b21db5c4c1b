import { type Comm, CommError } from "@commyard/core";
import { codeOf } from "@commyard/core/backend";
import { checkOptions, type Rule, RULES } from "@commyard/core/internal";
import { Connection } from "../caller/connection.ts";
import { Ledger } from "../caller/ledger.ts";
import { Peer } from "../caller/peer.ts";
import type { AnyOperations, Rpc, RpcOptions } from "../caller/types.ts";
import type { BindOptions } from "../endpoints.ts";
import {
  atLeast,
  checkDrainOptions,
  drain,
  type DrainOptions,
  MIDDLEWARE_RULE,
} from "../options.ts";
import { ignore } from "../protocol.ts";
import { describeExit, launch, type Launched } from "./launch.ts";
import type { Exit } from "./process-group.ts";

export interface SpawnOptions
  extends
    Pick<BindOptions, "registry" | "config" | "signal">,
    Pick<RpcOptions, "middleware" | "maxUnsentBytes"> {
  readonly cwd?: string | undefined;
  /** The child's whole environment. `process.env` by default. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  /** How long each start may take until the child serves. 5 minutes by default. */
  readonly timeoutMs?: number | undefined;
}

/** A peer whose server is a child process. Closing it ends the child. */
export interface SpawnedServer<Operations = AnyOperations> extends Rpc<Operations> {
  /** Of the child that was last started. */
  readonly pid: number;
}

const DEFAULT_START_TIMEOUT_MS = 300_000;
/** How long a child may take to exit by itself once its comm is closed. */
const EXIT_GRACE_MS = 2000;
/** How long after a comm is lost its child's exit still counts as the cause. */
const EXIT_NOTICE_MS = 1000;

const SPAWN_OPTIONS = {
  cwd: RULES.text,
  env: RULES.object,
  timeoutMs: RULES.duration,
  middleware: MIDDLEWARE_RULE,
  maxUnsentBytes: atLeast(0),
  registry: RULES.object,
  config: RULES.object,
  signal: RULES.signal,
} satisfies Record<keyof SpawnOptions, Rule>;

/**
 * Starts a child that calls `serveParent`, and gives a peer once it serves. If the child dies, the
 * next call starts it again. It never outlives this process.
 */
export async function spawnServer<Operations = AnyOperations>(
  command: string,
  args: readonly string[] = [],
  options: SpawnOptions = {},
): Promise<SpawnedServer<Operations>> {
  if (!isArgument(command) || command === "" || !Array.isArray(args) || !args.every(isArgument)) {
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      'spawnServer() takes a program and a list of strings, as in spawnServer("python", ["model.py"]).',
    );
  }
  checkOptions("spawnServer()", options, SPAWN_OPTIONS);
  const {
    cwd,
    env = process.env,
    timeoutMs = DEFAULT_START_TIMEOUT_MS,
    registry,
    config,
  } = options;
  const program = { command, args: [...args], cwd, env };
  const start = (signal: AbortSignal | undefined) =>
    launch(program, timeoutMs, { registry, config, signal });

  const first = await start(options.signal);
  const supervisor = new Supervisor(first, start);
  const ledger = new Ledger(options.maxUnsentBytes, registry);
  const connection = new Connection(
    {
      // A child that starts slowly would never be ready if each call that timed out ended it.
      lingerMs: Infinity,
      first: first.comm,
      dial: () => supervisor.restart(),
      explainLoss: (comm, error) => supervisor.explainLoss(comm, error),
    },
    ledger,
  );
  const peer = new Peer(first.comm.localAddress, connection, ledger, {
    ...options,
    ownsServer: true,
  });
  const facade = peer.facade<Operations>(async (drainOptions: DrainOptions = {}) => {
    checkDrainOptions(drainOptions);
    await peer.close(drainOptions).finally(() => supervisor.stop(drainOptions.signal));
  });
  return {
    ...facade,
    get pid() {
      return supervisor.pid;
    },
  };
}

function isArgument(value: unknown): value is string {
  return typeof value === "string" && !value.includes("\0");
}

/** Keeps one child at a time. */
class Supervisor {
  readonly #start: (signal: AbortSignal) => Promise<Launched>;
  readonly #stopped = new AbortController();
  #current: Launched;
  #restarting: Promise<Comm> | undefined;

  constructor(first: Launched, start: (signal: AbortSignal) => Promise<Launched>) {
    this.#current = first;
    this.#start = start;
  }

  get pid(): number {
    return this.#current.group.pid!;
  }

  restart(): Promise<Comm> {
    return (this.#restarting = this.#replace());
  }

  /** A child's exit status and last error output say more than its comm can. */
  async explainLoss(comm: Comm, error: Error): Promise<Error> {
    const { group, comm: current } = this.#current;
    if (comm !== current || this.#stopped.signal.aborted || codeOf(error) !== "ERR_COMM_CLOSED")
      return error;
    let exit: Exit | undefined;
    await drain(async () => (exit = await group.exited), { drainMs: EXIT_NOTICE_MS });
    if (exit === undefined) return error;
    const { how, output, cause } = await describeExit(group, exit);
    return new Error(`The child ${how}.${output && ` ${output}`}`, { cause });
  }

  async stop(signal: AbortSignal | undefined): Promise<void> {
    this.#stopped.abort();
    await this.#restarting?.catch(ignore);
    this.#current.comm.abort();
    await this.#current.group.end(EXIT_GRACE_MS, signal);
  }

  async #replace(): Promise<Comm> {
    const { group, comm } = this.#current;
    const { signal } = this.#stopped;
    // The old child may hold a GPU or a lock that the new one needs. One that drains may finish.
    await group.end(comm.closed ? EXIT_GRACE_MS : Infinity, signal);
    this.#current = await this.#start(signal);
    return this.#current.comm;
  }
}
