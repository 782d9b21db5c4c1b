import type {
  Comm,
  CommHandler,
  Listener,
  ListenerErrorHandler,
  WaitOptions,
} from "../comm/types.ts";
import type { ConfigOptions } from "../config/types.ts";
import type { BackendModule } from "../contract.ts";
import type { BackendManifest, PackageManifest } from "./manifest.ts";

/** A set of backends and the settings they run under. */
export interface Registry {
  /** Connects to the first address that answers, retrying until the deadline. */
  connect<In = unknown, Out = unknown>(
    address: string | readonly string[],
    options?: ConnectOptions,
  ): Promise<Comm<In, Out>>;
  /** Binds exactly the host given, and hands each comm to `handler` after its handshake. */
  listen<In = unknown, Out = unknown>(
    address: string | number,
    handler: CommHandler<In, Out>,
    options?: ListenOptions,
  ): Promise<Listener>;
  /**
   * Says which backend serves a protocol, and why, without running it. With no protocol, answers
   * for an address that has no scheme.
   */
  resolve(protocol?: string): Promise<Resolution>;
  /** Runs the initializer of the protocol's backend now, in place of at first use. */
  initialize(options?: InitializeOptions): Promise<Resolution>;
  /**
   * Adds a backend that discovery cannot see, as in a bundle. It replaces an installed backend of
   * the same name. `manifest` may be the backend's whole package.json.
   */
  register(
    manifest: BackendManifest | { readonly commyard: unknown },
    backend: BackendModule | (() => Promise<BackendModule>),
  ): void;
  /** Adds a package that has no backend, such as one of value types, with its module. */
  register(manifest: PackageManifest | { readonly commyard: unknown }, module: object): void;
}

export interface RegistryOptions {
  /** The application's folder, where its package.json and commyard.yaml are. */
  readonly root?: string | undefined;
  /** The strongest layer of settings. */
  readonly config?: ConfigOptions | undefined;
  /** With false the registry has only `inproc://` and what is registered. */
  readonly discover?: boolean | undefined;
  /** Where `COMMYARD_*` and `DASK_*` variables are read, in place of `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
}

export interface InitializeOptions extends WaitOptions {
  /** A protocol, or several in order of preference. The default is the `protocol` setting. */
  readonly protocol?: string | readonly string[] | undefined;
  /** Settings that stay in force for the registry. */
  readonly config?: ConfigOptions | undefined;
}

export interface CallOptions extends WaitOptions {
  /** For an address without a scheme: a protocol, or several in order of preference. */
  readonly protocol?: string | readonly string[] | undefined;
  readonly handshakeTimeoutMs?: number | undefined;
  /** Settings for this call and the comms that come of it. */
  readonly config?: ConfigOptions | undefined;
  /**
   * What this end offers in the handshake, by name, each with a small JSON value such as a version.
   * `comm.info.features` has the peer's value for each name that both ends offered.
   */
  readonly features?: Readonly<Record<string, unknown>> | undefined;
}

export interface ConnectOptions extends CallOptions {
  /** For all attempts together. Starting the backend and the handshake have their own deadlines. */
  readonly timeoutMs?: number | undefined;
}

export interface ListenOptions extends CallOptions {
  /** For an address without a host: an interface's name, a subnet, or a list of them. */
  readonly interface?: ConfigOptions["interface"];
  /** For port 0: the ports to choose from. */
  readonly portRange?: ConfigOptions["portRange"];
  /** What to advertise. Without a port it takes the one that was bound. */
  readonly contactAddress?: string | undefined;
  /** A listener on every interface advertises the one that leads to this peer. */
  readonly peerAddress?: string | undefined;
  readonly onError?: ListenerErrorHandler | undefined;
}

export interface Resolution {
  readonly protocol: string;
  /** The name of the backend that serves it. */
  readonly backend: string;
  /** Whether its addresses have a host and a port. */
  readonly addressing: "host-port" | "opaque";
  readonly reason: string;
  /** Every backend that serves the protocol, or would if it were installed. */
  readonly candidates: readonly Candidate[];
  /** The warning that `connect` and `listen` give. */
  readonly deprecation?: { readonly code: string; readonly message: string };
}

export interface Candidate {
  readonly backend: string;
  readonly status: "chosen" | "outranked" | "not-pinned" | "tied" | "absent" | "broken";
  readonly reason: string;
  readonly package?: string;
  readonly version?: string;
  readonly priority?: number;
}
