import { CommError, type Config, messageOf } from "@commyard/core/backend";
import { Contexts, type UcxContext } from "./contexts.ts";
import type { LoadedUcx } from "./load.ts";
import type { Id, LoadedLibrary } from "./native/addon.ts";
import type { Runtime } from "./native/runtime.ts";
import { netDevicesFor } from "./net-devices.ts";
import { absentTransports, type UcxSettings } from "./settings.ts";
import { PrivateWorkers } from "./shared-memory.ts";
import { splitTransportList } from "./transport-list.ts";

/** The UCP_FEATURE_* bits. */
export const FEATURE = { tag: 1, wakeup: 16, stream: 32 } as const;

/** One backend's UCX: a context and a worker that all its connections start on. */
export class Engine {
  readonly runtime: Runtime;
  readonly library: LoadedLibrary;
  readonly context: UcxContext;
  readonly worker: Id;
  readonly privateWorkers: PrivateWorkers;
  /** The context's, and those of private workers. */
  readonly transports: readonly string[];
  readonly #backend: LoadedUcx["backend"];

  /** `features` is a mask of FEATURE's bits. `defaults` are weaker than anything the user sets. */
  constructor(ucx: LoadedUcx, features: number, defaults: UcxSettings) {
    this.runtime = ucx.runtime;
    this.library = ucx.library;
    this.#backend = ucx.backend;
    const contexts = new Contexts(ucx, features);
    const { context, worker, list } = contexts.withEnvironment(() => {
      try {
        return start(ucx, contexts, defaults);
      } catch (cause) {
        throw this.#startError(cause);
      }
    });
    this.context = context;
    this.worker = worker;
    this.transports = [...context.transports, ...list.queues];
    this.privateWorkers = new PrivateWorkers(ucx, contexts, context, list.queues[0]);
    this.#reportAbsentTransports(list.implied);
  }

  get version(): string {
    return `${this.library.major}.${this.library.minor}.${this.library.release}`;
  }

  /** Refuses at once what no comm could ever satisfy. */
  checkRequired(config: Config): void {
    const absent = absentTransports(this.#backend.config.ucx, this.transports);
    const name = absent.find((transport) => config.require.includes(transport));
    if (name !== undefined) throw new CommError("ERR_TRANSPORT_REQUIRED", this.#absence(name));
  }

  #startError(cause: unknown): CommError {
    const error = this.runtime.diagnose(cause);
    if (error instanceof CommError) return error;
    return new CommError(
      "ERR_BACKEND_UNAVAILABLE",
      `UCX ${this.version} did not start: ${messageOf(error)}. Check the UCX_* variables and ` +
        'the ucx settings, which "commyard config" lists.',
      { cause },
    );
  }

  #reportAbsentTransports(implied: readonly string[]): void {
    const backend = this.#backend;
    const absent = absentTransports(backend.config.ucx, this.transports);
    this.checkRequired(backend.config);
    for (const name of absent) {
      const message = `${this.#absence(name)} Comms will use what there is.`;
      backend.warn({ code: "COMMYARD_UCX_TRANSPORT_ABSENT", subject: name, message });
    }
    for (const line of this.runtime.addon.takeLog()) {
      const [, unavailable] = /^transports? (.*?) (is|are) not available/.exec(line) ?? [];
      const names = unavailable?.replaceAll("'", "").split(",");
      if (names?.every((name) => absent.length > 0 || implied.includes(name))) continue;
      if (namesOnlyQueueSettings(line)) continue;
      // Old versions say so of our own defaults, for a transport that is not in use.
      if (/^invalid configurations?: /.test(line)) continue;
      backend.warn({ code: "COMMYARD_UCX_NOTICE", subject: line, message: `UCX says: ${line}` });
    }
    if (/^(y|yes|on|1)$/i.test(process.env.UCX_MM_ERROR_HANDLING ?? "")) {
      backend.warn({
        code: "COMMYARD_UCX_UNSAFE_SHARED_MEMORY",
        message:
          "UCX_MM_ERROR_HANDLING has no effect: on a shared UCX worker it would let one killed peer " +
          "stall every other comm. Unset it: commyard peers agree on shared memory by themselves.",
      });
    }
  }

  #absence(name: string): string {
    return (
      `ucx.${name} is on (${this.#backend.sourceOf(`ucx.${name}`)}), but UCX ${this.version} has ` +
      `only ${this.transports.join(", ")} here. "commyard doctor" shows what it found.`
    );
  }
}

/** The shared worker has no queues, so UCX calls their settings unused. Private workers use them. */
function namesOnlyQueueSettings(logLine: string): boolean {
  const unused = /^unused env.*?: (.*)/.exec(logLine)?.[1]?.replaceAll(/\(.*?\)/g, "");
  const known =
    /^UCX_((MM|SYSV|POSIX)_)?(FIFO_\w+|RX_\w+|SEG_SIZE|ERROR_HANDLING|HUGETLB_MODE|USE_PROC_LINK|DIR)$/;
  return unused?.match(/UCX_\w+/g)?.every((name) => known.test(name)) ?? false;
}

/**
 * Makes the shared context and its worker. They go without shared-memory queues, which are not safe
 * on a shared worker, so UCX starts even where /dev/shm is read-only or no SysV segment is left.
 */
function start(ucx: LoadedUcx, contexts: Contexts, ownDefaults: UcxSettings) {
  const { backend, library, runtime, flags } = ucx;
  const prefix = library.minor >= 17 ? "TCP_" : "";
  const setsSegment = Object.keys(contexts.userSettings()).some((it) => it.endsWith("RX_SEG_SIZE"));
  const defaults = {
    ...ownDefaults,
    ...netDevicesFor(backend.config.interface, backend.sourceOf("interface")),
    // Without address reuse, a listener could not restart on its port for a minute.
    [`${prefix}CM_REUSEADDR`]: "y",
    // Doubles bulk speed on TCP lanes. It is UCX's size for receiving, which it may not exceed.
    ...(!setsSegment && { [`${prefix}TX_SEG_SIZE`]: "64k" }),
  };
  runtime.addon.takeLog();
  const list = splitTransportList(contexts.transportList());
  const context = contexts.create(defaults, { ...flags, TLS: list.withoutQueues });
  try {
    return { context, worker: contexts.createWorker(context), list };
  } finally {
    // The worker keeps the context alive.
    runtime.addon.close(context.id);
  }
}
