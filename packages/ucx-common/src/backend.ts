import net from "node:net";
import {
  type Backend,
  type BackendContext,
  CommError,
  type Config,
  type Link,
  type LinkListener,
  type LinkRequest,
  parseHostPort,
} from "@commyard/core/backend";
import { Engine } from "./engine.ts";
import type { Dialect, Generation } from "./generation.ts";
import { UcxLink } from "./link.ts";
import { Endpoint } from "./native/endpoint.ts";
import { type DaskLayout, descriptorLayout, multiBufferLayout } from "./wire/dask-layout.ts";
import { greetAsDialer, greetAsListener } from "./wire/peer-info.ts";

const STATUS = { busy: -15, unsupported: -22, notConnected: -24 };
/** How long a dial waits for the listener's record before it asks the peer's kernel instead. */
const PROBE_AFTER_MS = 100;

/** Starts UCX for one of the two backends. */
export async function startUcxBackend(
  generation: Generation,
  context: BackendContext,
): Promise<Backend> {
  return new UcxBackend(await Engine.start(generation, context), generation, context);
}

class UcxBackend implements Backend {
  readonly #engine: Engine;
  readonly #generation: Generation;
  readonly #context: BackendContext;

  constructor(engine: Engine, generation: Generation, context: BackendContext) {
    this.#engine = engine;
    this.#generation = generation;
    this.#context = context;
  }

  async dial({ location, config, signal }: LinkRequest): Promise<Link> {
    const { runtime, worker } = this.#engine;
    const { host, port } = parseHostPort(location);
    this.#engine.checkRequired(config);
    runtime.addon.takeLog();
    let endpoint: Endpoint | undefined;
    try {
      endpoint = new Endpoint(runtime, runtime.addon.connect(worker, host, port));
      const greeted = greetAsDialer(endpoint);
      await reached(greeted, host, port, signal);
      return this.#link(endpoint, greeted, config, location);
    } catch (cause) {
      const failure = endpoint?.failure ?? cause;
      endpoint?.close();
      if (cause instanceof CommError || signal.aborted) throw cause;
      const { status } = failure as { status?: number };
      if (status === STATUS.unsupported) throw notUcx(location);
      const refused = status === STATUS.notConnected;
      const reason = refused ? "connection refused" : this.#engine.explain(failure);
      throw new CommError("ERR_CONNECT_FAILED", `${reason} at ${location}`, { cause: failure });
    }
  }

  async listen(
    { location, config }: LinkRequest,
    accept: (link: Link) => void,
    drop: (error: unknown) => void,
  ): Promise<LinkListener> {
    const { runtime } = this.#engine;
    this.#engine.checkRequired(config);
    const listener = this.#bind(location, config);
    runtime.listeners.set(listener.id, (outcome) => {
      if (outcome < 0) return drop(new Error(this.#engine.explain(runtime.errorFor(outcome))));
      const endpoint = new Endpoint(runtime, outcome);
      const greeted = greetAsListener(endpoint, this.#generation.dialect);
      accept(this.#link(endpoint, greeted, config, "unknown"));
    });
    const close = (): Promise<void> => {
      runtime.listeners.delete(listener.id);
      runtime.addon.close(listener.id);
      return Promise.resolve();
    };
    return { location: listener.location, close };
  }

  describe(): Readonly<Record<string, string | readonly string[]>> {
    const { version, library, context } = this.#engine;
    return {
      version,
      library: library.path,
      transports: context.transports,
      devices: context.devices,
      cuda: context.cuda ? "yes" : "no",
      dialect: this.#generation.dialect,
    };
  }

  #bind(location: string, { timeouts }: Config): { id: number; location: string } {
    const { runtime, worker } = this.#engine;
    const { host, port } = parseHostPort(location);
    runtime.addon.takeLog();
    try {
      return runtime.addon.listen(worker, host, port, Math.ceil(timeouts.handshake / 1000));
    } catch (cause) {
      const reason = this.#engine.explain(cause);
      if ((cause as { status?: number }).status === STATUS.busy) {
        const message = `${location} is in use. Choose another port, or port 0 for any free one.`;
        throw new CommError("ERR_ADDRESS_IN_USE", message, { cause });
      }
      const message = `UCX cannot listen at ${location}: ${reason}. Check that this host has that address.`;
      throw new CommError("ERR_LISTEN_FAILED", message, { cause });
    }
  }

  #link(endpoint: Endpoint, greeted: Promise<Dialect>, config: Config, peerLocation: string): Link {
    // The link reports a failure once it starts; core may abort it before that.
    greeted.catch(() => {});
    const layout = this.#layout(config);
    return new UcxLink({ engine: this.#engine, config, endpoint, layout, greeted, peerLocation });
  }

  #layout({ ucx }: Config): DaskLayout {
    if (!ucx.multiBuffer) return descriptorLayout;
    if (this.#generation.hasMultiBuffer) return multiBufferLayout;
    this.#context.warn({
      code: "COMMYARD_UCX_SETTING_IGNORED",
      subject: "ucx.multi-buffer",
      message: "ucx.multi-buffer has no effect: UCX-Py has no such mode. Use ucxx:// for it.",
    });
    return descriptorLayout;
  }
}

function notUcx(location: string): CommError {
  return new CommError(
    "ERR_PROTOCOL",
    `What listens at ${location} does not speak UCX. Check that both ends use the same scheme and port.`,
  );
}

/**
 * Resolves when the listener is known to be there. UCX shows that only when the peer's event loop
 * answers, so a slow one is probed with a plain connection, which its kernel accepts. A busy peer
 * then gets the handshake's deadline rather than the dial's, as it does over TCP.
 */
async function reached(
  greeted: Promise<unknown>,
  host: string,
  port: number,
  signal: AbortSignal,
): Promise<void> {
  let probe: net.Socket | undefined;
  let timer: NodeJS.Timeout | undefined;
  let cancel = (): void => {};
  try {
    await new Promise((resolve, reject) => {
      greeted.then(resolve, reject);
      cancel = () => reject(signal.reason);
      if (signal.aborted) return cancel();
      signal.addEventListener("abort", cancel);
      timer = setTimeout(() => {
        probe = net.connect({ host, port }, () => resolve(undefined)).on("error", () => {});
      }, PROBE_AFTER_MS);
    });
  } finally {
    signal.removeEventListener("abort", cancel);
    clearTimeout(timer);
    probe?.destroy();
  }
}
