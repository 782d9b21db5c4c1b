import type {
  Comm,
  CommError,
  CommHandler,
  ConfigOptions,
  ConnectOptions,
  Listener,
  ListenOptions,
  Registry,
} from "@commyard/core";
import { Child } from "./child.ts";
import { Mailbox } from "./mailbox.ts";
import type { RoleName } from "./roles.ts";
import type { Subject } from "./subject.ts";
import { Breach, type Tap, tapBackend } from "./tap.ts";

/** Two ends of one connection: `near` dialled, and `far` was accepted. */
export interface Pair {
  readonly near: Comm;
  readonly far: Comm;
  readonly nearTap: Tap;
  readonly farTap: Tap;
  readonly server: Server;
}

export interface Server {
  readonly listener: Listener;
  readonly address: string;
  readonly accepted: Mailbox<Comm>;
  /** What `onError` was told. */
  readonly dropped: Mailbox<CommError>;
}

/** The listeners, comms and children of one case. They are freed however the case ends. */
export class Scene {
  readonly subject: Subject;
  /** What a timeout will say the case was waiting for. */
  awaited = "the case to end";
  /** Called with each link that is dialled, before its handshake. */
  onDialled: ((tap: Tap) => void) | undefined;
  readonly #registry: Registry;
  readonly #fail: (error: unknown) => void;
  #posesAsDask = false;
  readonly #taps: Record<"dialled" | "accepted", Tap[]> = { dialled: [], accepted: [] };
  readonly #listeners: Listener[] = [];
  readonly #cleanups: (() => void)[] = [];
  #over = false;

  constructor(subject: Subject, fail: (error: unknown) => void) {
    this.subject = subject;
    this.#fail = fail;
    this.#registry = subject.registryWith(
      tapBackend(subject.backend, {
        breach: fail,
        link: (tap, end) => {
          this.#taps[end].push(tap);
          if (this.#posesAsDask) tap.poseAsDask();
          this.defer(() => tap.abort());
          if (end === "dialled") this.onDialled?.(tap);
        },
      }),
    );
  }

  /** Names a wait, for the report of a timeout. */
  async until<Result>(what: string, work: Promise<Result>): Promise<Result> {
    const before = this.awaited;
    this.awaited = what;
    try {
      return await work;
    } finally {
      if (this.awaited === what) this.awaited = before;
    }
  }

  /** Runs `cleanup` when the case is over, or now if it already is. */
  defer(cleanup: () => void): void {
    if (this.#over) cleanup();
    else this.#cleanups.push(cleanup);
  }

  async listen(
    options: ListenOptions & { at?: string; handler?: CommHandler } = {},
  ): Promise<Server> {
    const accepted = new Mailbox<Comm>();
    const dropped = new Mailbox<CommError>();
    const { at = this.subject.freshAddress(), handler, ...rest } = options;
    const serve = (comm: Comm): unknown => {
      this.defer(() => comm.abort());
      accepted.put(comm);
      return handler?.(comm);
    };
    const listening = this.#registry.listen(at, serve, {
      ...rest,
      onError: (error) => dropped.put(error),
    });
    const listener = await this.until("listen to settle", listening);
    this.#listeners.push(listener);
    this.defer(() => void listener.close().catch(() => {}));
    return { listener, address: listener.contactAddress, accepted, dropped };
  }

  async connect(address: string, options: ConnectOptions = {}): Promise<Comm> {
    const abandoned = new AbortController();
    this.defer(() => abandoned.abort());
    const connecting = this.#registry.connect(address, { signal: abandoned.signal, ...options });
    const comm = await this.until("connect to settle", connecting);
    this.defer(() => comm.abort());
    return comm;
  }

  /** Connects to `server`. Only one such call may be under way, or the ends could be mixed up. */
  async join(server: Server, config?: ConfigOptions): Promise<Pair> {
    const near = await this.connect(server.address, { config });
    const far = await this.until("the listener to get the comm", server.accepted.take());
    return {
      near,
      far,
      nearTap: this.lastTap("dialled"),
      farTap: this.lastTap("accepted"),
      server,
    };
  }

  async pair(config?: ConfigOptions): Promise<Pair> {
    return this.join(await this.listen({ config }), config);
  }

  /**
   * A pair whose ends each take the other for Dask, though the link still upgrades. Every buffer is
   * then a frame of its own, however short, and messages have no numbers.
   */
  async plainPair(): Promise<Pair> {
    this.#posesAsDask = true;
    return this.pair().finally(() => (this.#posesAsDask = false));
  }

  lastTap(end: "dialled" | "accepted"): Tap {
    return this.#taps[end].at(-1)!;
  }

  /** An address where nothing listens: this scene binds it and closes it again. */
  async vacantAddress(): Promise<string> {
    const { listener, address } = await this.listen();
    await this.until("the listener to close", listener.close());
    return address;
  }

  spawn(role: RoleName, argument?: string): Child {
    this.awaited = "the child process";
    const child = new Child({ subject: this.subject.spec, role, argument });
    this.defer(() => child.dispose());
    return child;
  }

  /** Ends a case that went well, and checks that the backend lets go of everything. */
  async finish(): Promise<void> {
    this.abandon();
    await this.until(
      "the listeners to close",
      Promise.all(this.#listeners.map((one) => one.close())),
    );
    const sends = [...this.#taps.dialled, ...this.#taps.accepted].map((tap) => tap.sendSettled);
    const patience = setTimeout(() => {
      const seen = "A send was still pending 10 seconds after both ends were aborted.";
      this.#fail(new Breach("Link.abort", "it settles a pending send", seen));
    }, 10_000).unref();
    await this.until("abort to settle a pending send", Promise.all(sends));
    clearTimeout(patience);
  }

  abandon(): void {
    this.#over = true;
    for (const cleanup of this.#cleanups.splice(0).reverse()) cleanup();
  }
}
