import { existsSync } from "node:fs";
import { type BackendContext, CommError, type Config } from "@commyard/core/backend";
import type { Generation } from "./generation.ts";
import { type Addon, type Id, type LoadedLibrary, openAddon } from "./native/addon.ts";
import { openLibrary } from "./native/library.ts";
import { Runtime } from "./native/runtime.ts";
import { netDevicesFor } from "./net-devices.ts";
import { absentTransports, translateSettings, type UcxSettings } from "./settings.ts";
import { PRIVATE_DEFAULTS, privateTransports, sharingIdentity } from "./shared-memory.ts";

interface UcxContext {
  readonly id: Id;
  readonly cuda: boolean;
  readonly transports: readonly string[];
  readonly devices: readonly string[];
}

/** Where one of these exists, UCX may register memory, and must hear when it is unmapped. */
const REGISTERING_DEVICES = ["infiniband", "nvidiactl", "dxg", "kfd", "xpmem", "knem"];

/** One backend's UCX: a context and a worker that all its connections start on. */
export class Engine {
  readonly runtime: Runtime;
  readonly library: LoadedLibrary;
  readonly context: UcxContext;
  readonly worker: Id;
  readonly #backend: BackendContext;
  readonly #environment: UcxSettings;
  #privateContext: UcxContext | undefined;
  #sharingIdentity: string | null | undefined;

  static async start(generation: Generation, backend: BackendContext): Promise<Engine> {
    const { ucx } = backend.config;
    const { flags, environment, cudaReason, warnings } = translateSettings(ucx, {
      env: process.env,
      hasRdmaCm: existsSync("/dev/infiniband/rdma_cm"),
    });
    const addon = openAddon();
    const atLoad = { ...loadDefaults(), ...environment };
    const library = withVariables(addon, atLoad, () => openLibrary(addon, ucx.library));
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
    // Without address reuse, a listener could not restart on its port for a minute. This
    // context's shared-memory queues go unused, so they get few spare buffers.
    const reuseAddress = library.minor >= 17 ? "TCP_CM_REUSEADDR" : "CM_REUSEADDR";
    const defaults = {
      ...generation.defaults(library.minor),
      ...netDevicesFor(backend.config.interface, backend.sourceOf("interface")),
      [reuseAddress]: "y",
      MM_RX_BUFS_GROW: "64",
      ...this.#tcpSegmentDefault(),
    };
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

  /** Why no comm can have a worker of its own, if the settings rule it out. */
  privateWorkerRefusal(): string | undefined {
    if (privateTransports(this.context.transports).length === 0) {
      return "UCX's transport list leaves it out";
    }
    if (this.#backend.config.ucx.maxPrivateWorkers === 0) return "ucx.max-private-workers is 0";
    return undefined;
  }

  /** What a peer's must equal for the two to share memory. */
  get sharingIdentity(): string | null {
    if (this.#sharingIdentity !== undefined) return this.#sharingIdentity;
    const queueSettings = Object.entries(this.#userSettings())
      .filter(([name]) => /^(MM_|SYSV_|POSIX_|SEG_SIZE|FIFO_)/.test(name))
      .map((entry) => entry.join("="));
    return (this.#sharingIdentity = sharingIdentity([
      `${this.library.minor} ${privateTransports(this.context.transports)[0]}`,
      JSON.stringify(PRIVATE_DEFAULTS),
      ...queueSettings.sort(),
    ]));
  }

  createPrivateWorker(): Id {
    const { maxPrivateWorkers } = this.#backend.config.ucx;
    if (this.runtime.privateWorkers >= maxPrivateWorkers) {
      throw new Error(`ucx.max-private-workers (${maxPrivateWorkers}) is reached`);
    }
    const transports = privateTransports(this.context.transports);
    // Only GPU memory gains from the cache. Without it a worker can be destroyed with a send
    // unfinished, as one to a dead peer whose queue is full always is.
    const cache: UcxSettings = this.context.cuda ? {} : { RCACHE_ENABLE: "n" };
    this.#privateContext ??= this.#createContext(
      { ...PRIVATE_DEFAULTS, ...cache },
      { TLS: transports.join(",") },
    );
    const worker = this.#createWorker(this.#privateContext);
    this.runtime.privateWorkers += 1;
    return worker;
  }

  /** Says once that a comm which could have had shared memory goes without. */
  reportNoSharedMemory(reason: string): void {
    this.#backend.warn({
      code: "COMMYARD_UCX_SHARED_MEMORY_OFF",
      message:
        `A ucx comm within this host runs without shared memory, and so more slowly: ${reason}. ` +
        "comm.info.details.sharedMemory says which comms do. Set ucx.shared-memory to false if " +
        "that is as intended.",
    });
  }

  closePrivateWorker(worker: Id): void {
    this.runtime.privateWorkers -= 1;
    this.runtime.addon.close(worker);
  }

  /** From real variables and from `ucx.environment`. */
  #userSettings(): UcxSettings {
    const variables = Object.entries(process.env).filter(([name]) => name.startsWith("UCX_"));
    const real = variables.map(([name, value = ""]) => [name.slice("UCX_".length), value] as const);
    return { ...this.#environment, ...Object.fromEntries(real) };
  }

  /** Doubles bulk speed on TCP lanes. It is UCX's size for receiving, which it may not exceed. */
  #tcpSegmentDefault(): UcxSettings {
    const taken = Object.keys(this.#userSettings()).some((name) => name.endsWith("RX_SEG_SIZE"));
    return taken ? {} : { [this.library.minor >= 17 ? "TCP_TX_SEG_SIZE" : "TX_SEG_SIZE"]: "64k" };
  }

  #createContext(defaults: UcxSettings, settings: UcxSettings): UcxContext {
    // One setting has several names: UCX_SYSV_SEG_SIZE is a case of UCX_MM_SEG_SIZE.
    const bare = (name: string): string => name.replace(/^(MM|SYSV|POSIX|TCP_CM|TCP|CM)_/, "");
    const taken = new Set(Object.keys(this.#userSettings()).map(bare));
    const unset = ([name]: [string, string]): boolean => !taken.has(bare(name));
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
      // Old versions say so of our own defaults, for a transport that is not in use.
      if (/^invalid configurations?: /.test(line)) continue;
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

/** Its memory hooks rewrite libc while Node's threads run, and take over 100 ms to install. */
function loadDefaults(): UcxSettings {
  const needed = REGISTERING_DEVICES.some((name) => existsSync(`/dev/${name}`));
  return needed || process.env.UCX_MEM_EVENTS !== undefined ? {} : { MEM_EVENTS: "n" };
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
