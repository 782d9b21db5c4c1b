import { existsSync } from "node:fs";
import { type BackendContext, CommError, type Config } from "@commyard/core/backend";
import type { Generation } from "./generation.ts";
import { type Addon, type Id, type LoadedLibrary, openAddon } from "./native/addon.ts";
import { openLibrary } from "./native/library.ts";
import { Runtime } from "./native/runtime.ts";
import { absentTransports, translateSettings, type UcxSettings } from "./settings.ts";

interface UcxContext {
  readonly id: Id;
  readonly cuda: boolean;
  readonly transports: readonly string[];
  readonly devices: readonly string[];
}

/** Shared memory that carries messages, and what may go with it between processes of one host. */
const MESSAGE_TRANSPORTS = /^(sysv|posix)$/;
const HOST_TRANSPORTS = /^(sysv|posix|cuda_copy|cuda_ipc|gdr_copy)$/;

/** One backend's UCX: a context and a worker that all its connections start on. */
export class Engine {
  readonly runtime: Runtime;
  readonly library: LoadedLibrary;
  readonly context: UcxContext;
  readonly worker: Id;
  readonly #backend: BackendContext;
  readonly #environment: UcxSettings;
  #privateContext: UcxContext | undefined;

  static async start(generation: Generation, backend: BackendContext): Promise<Engine> {
    const { ucx } = backend.config;
    const { flags, environment, cudaReason, warnings } = translateSettings(ucx, {
      env: process.env,
      hasRdmaCm: existsSync("/dev/infiniband/rdma_cm"),
    });
    const addon = openAddon();
    const library = withVariables(addon, environment, () => openLibrary(addon, ucx.library));
    for (const warning of warnings) backend.warn(warning);
    if (cudaReason !== undefined) await backend.cuda.ensureContext(cudaReason);
    return new Engine(Runtime.of(addon), library, backend, generation, flags, environment);
  }

  private constructor(
    runtime: Runtime,
    library: LoadedLibrary,
    backend: BackendContext,
    generation: Generation,
    flags: UcxSettings,
    environment: UcxSettings,
  ) {
    this.runtime = runtime;
    this.library = library;
    this.#backend = backend;
    this.#environment = environment;
    // Without address reuse, a listener could not restart on its port for a minute.
    const reuseAddress = library.minor >= 17 ? "TCP_CM_REUSEADDR" : "CM_REUSEADDR";
    const defaults = { ...generation.defaults(library.minor), [reuseAddress]: "y" };
    runtime.addon.takeLog();
    try {
      this.context = this.#createContext(defaults, flags);
      this.worker = this.#createWorker(this.context);
    } catch (cause) {
      throw new CommError(
        "ERR_BACKEND_UNAVAILABLE",
        `UCX ${this.version} did not start: ${this.explain(cause)}. Check the UCX_* variables and ` +
          'the ucx settings, which "commyard config" lists.',
        { cause },
      );
    }
    this.#reportAbsentTransports();
  }

  get version(): string {
    return `${this.library.major}.${this.library.minor}.${this.library.release}`;
  }

  /** An error's message, with what UCX logged about it. */
  explain(error: unknown): string {
    const log = this.runtime.addon.takeLog();
    return (error as Error).message + (log.length > 0 ? ` (${log.join("; ")})` : "");
  }

  /** Refuses at once what no comm could ever satisfy. */
  checkRequired(config: Config): void {
    const absent = absentTransports(this.#backend.config.ucx, this.context.transports);
    const name = absent.find((transport) => config.require.includes(transport));
    if (name !== undefined) throw new CommError("ERR_TRANSPORT_REQUIRED", this.#absence(name));
  }

  /** Why a comm cannot have a worker of its own just now, if it cannot. */
  privateWorkerRefusal(): string | undefined {
    if (!this.context.transports.some((name) => MESSAGE_TRANSPORTS.test(name))) {
      return "UCX's transport list leaves it out";
    }
    const { maxPrivateWorkers } = this.#backend.config.ucx;
    if (this.runtime.privateWorkers < maxPrivateWorkers) return undefined;
    return `ucx.max-private-workers (${maxPrivateWorkers}) is reached`;
  }

  /**
   * UCX allows shared memory on a connection with error handling only when told that it is safe. It
   * is not on a shared worker: a sender killed in mid-write stalls the queue for every other peer.
   * So each such comm gets a worker to itself, from a context that has nothing but local transports.
   */
  createPrivateWorker(): Id {
    this.#privateContext ??= this.#createContext(
      { MM_SEG_SIZE: "32832", MM_FIFO_SIZE: "32", MM_FIFO_ELEM_SIZE: "256" },
      {
        TLS: this.context.transports.filter((name) => HOST_TRANSPORTS.test(name)).join(","),
        MM_ERROR_HANDLING: "y",
      },
    );
    const worker = this.#createWorker(this.#privateContext);
    this.runtime.privateWorkers += 1;
    return worker;
  }

  closePrivateWorker(worker: Id): void {
    this.runtime.privateWorkers -= 1;
    this.runtime.addon.close(worker);
  }

  #createContext(defaults: UcxSettings, settings: UcxSettings): UcxContext {
    const unset = ([name]: [string, string]): boolean =>
      process.env[`UCX_${name}`] === undefined && !(name in this.#environment);
    const pairs = [...Object.entries(defaults).filter(unset), ...Object.entries(settings)];
    const { addon } = this.runtime;
    const { id, cuda, description } = withVariables(addon, this.#environment, () =>
      addon.createContext(pairs.flat()),
    );
    // Lines such as "#  resource 2  :  md 1  dev 1  flags -- tcp/lo".
    const devices = [...description.matchAll(/^#\s+resource .* (\S+\/\S+)$/gm)].map(
      ([, it]) => it!,
    );
    const transports = [...new Set(devices.map((device) => device.split("/")[0]!))];
    return { id, cuda, transports, devices };
  }

  #createWorker(context: UcxContext): Id {
    const { addon } = this.runtime;
    const spinNanoseconds = Math.round(this.#backend.config.ucx.spin * 1e6);
    return withVariables(addon, this.#environment, () =>
      addon.createWorker(context.id, spinNanoseconds),
    );
  }

  #reportAbsentTransports(): void {
    const backend = this.#backend;
    const absent = absentTransports(backend.config.ucx, this.context.transports);
    this.checkRequired(backend.config);
    for (const name of absent) {
      const message = `${this.#absence(name)} Comms will use what there is.`;
      backend.warn({ code: "COMMYARD_UCX_TRANSPORT_ABSENT", subject: name, message });
    }
    for (const line of this.runtime.addon.takeLog()) {
      if (absent.length > 0 && /^transports? .* not available/.test(line)) continue;
      backend.warn({ code: "COMMYARD_UCX_NOTICE", subject: line, message: `UCX says: ${line}` });
    }
    if (/^(y|yes|on|1)$/i.test(process.env.UCX_MM_ERROR_HANDLING ?? "")) {
      backend.warn({
        code: "COMMYARD_UCX_UNSAFE_SHARED_MEMORY",
        message:
          "With UCX_MM_ERROR_HANDLING on, one killed peer can stall every other ucx comm of this " +
          "process. Unset it: commyard peers agree on shared memory safely by themselves.",
      });
    }
  }

  #absence(name: string): string {
    return (
      `ucx.${name} is on (${this.#backend.sourceOf(`ucx.${name}`)}), but UCX ${this.version} has ` +
      `only ${this.context.transports.join(", ")} here. "commyard doctor" shows what it found.`
    );
  }
}

/** UCX takes some settings only from the environment. They are gone again before a child starts. */
function withVariables<Result>(addon: Addon, settings: UcxSettings, run: () => Result): Result {
  const entries = Object.entries(settings);
  for (const [name, value] of entries) addon.setVariable(`UCX_${name}`, value);
  try {
    return run();
  } finally {
    for (const [name] of entries) addon.setVariable(`UCX_${name}`, undefined);
  }
}
