import type { Config } from "./config/types.ts";
import type { CudaTracker, DeviceFrame } from "./device/types.ts";

/** The version of this file's contract. A backend declares the semver range it needs. */
export const CONTRACT_VERSION = "1.2.0";

/** What a backend package's main module exports. */
export interface BackendModule {
  /**
   * Runs once per registry, at first use and before any socket opens. Throw
   * `ERR_BACKEND_UNAVAILABLE`, naming the fix, when something the backend needs is missing, and
   * `ERR_BAD_CONFIG` for a setting it cannot honour. Any error that is not a CommError becomes the
   * former. It must leave signal handling as it was, and must not hold the event loop.
   */
  initialize(context: BackendContext): Backend | Promise<Backend>;
}

export interface BackendContext {
  /** The registry's settings. Those of one `connect` or `listen` come with the request. */
  readonly config: Config;
  /** Where the value of a key such as `ucx.cuda-copy` came from, in words fit for a message. */
  readonly sourceOf: (key: string) => string;
  readonly warn: (warning: Warning) => void;
  readonly cuda: CudaTracker;
  /**
   * Since 1.1. Starts another backend of this registry and gives it, for a layer to build on. `name`
   * is a backend's name, or else a protocol such as `tls`. A layer may pass its own requests on: the
   * scheme is replaced by one that the other backend serves. Rejects with `ERR_BACKEND_UNAVAILABLE`
   * if there is no such backend, or if backends would be built on each other in a cycle.
   */
  readonly backend: (name: string) => Promise<Backend>;
}

export interface Warning {
  /** Stable, such as `COMMYARD_UCX_LEGACY_FALLBACK`. */
  readonly code: string;
  readonly message: string;
  /** A warning comes once per process for each code and subject. */
  readonly subject?: string;
  /** Makes it obey `--no-deprecation` and `--throw-deprecation`. */
  readonly deprecation?: boolean;
}

export interface Backend {
  /**
   * Makes one attempt to connect, and gives up when `request.signal` aborts. Core retries after
   * `ERR_CONNECT_FAILED` and after any error that is not a CommError; other codes, such as
   * `ERR_BAD_ADDRESS`, are final. A failed attempt frees what it made. Core owns the link, and
   * aborts one that comes too late. Attempts may overlap.
   */
  dial(request: LinkRequest): Promise<Link>;
  /**
   * Binds exactly `request.location`, and calls `accept` once for each incoming connection. Rejects
   * with `ERR_ADDRESS_IN_USE` or Node's `EADDRINUSE` when the location is taken; any other error
   * that is not a CommError becomes `ERR_LISTEN_FAILED`. With `opaque` addressing, an empty location
   * asks for a free one. Core owns each accepted link, and may start or abort it inside `accept`.
   * `drop` reports a connection that failed before it became a link. Neither of the two throws.
   */
  listen(
    request: LinkRequest,
    accept: (link: Link) => void,
    drop: (error: unknown) => void,
  ): Promise<LinkListener>;
  /** Facts for `commyard doctor`, such as a library's version and path. Never throws. */
  describe?(): Readonly<Record<string, string | readonly string[]>>;
}

export interface LinkRequest {
  /** The scheme that was asked for, in lower case. */
  readonly scheme: string;
  /** The address after `://`. With `host-port` addressing: a numeric host and a port. */
  readonly location: string;
  /** The host as the user wrote it, with `host-port` addressing. */
  readonly hostname?: string;
  /** The registry's settings, with those of this call on top. */
  readonly config: Config;
  /** Cancels the attempt. It means nothing to the link or the listener that comes of it. */
  readonly signal: AbortSignal;
}

export interface LinkListener {
  /** What was really bound: port 0 has become a port. */
  readonly location: string;
  /**
   * Stops accepting, and resolves once the location can be bound again. Links already accepted stay
   * open, and are not waited for. Called once; a rejection reaches the user.
   */
  close(): Promise<void>;
}

/** One piece of a message: host bytes or, on links that have `sendDevice`, GPU memory. */
export type Frame = Uint8Array | DeviceFrame;

/**
 * One connection, carrying messages both ways, whole and in order. A message is one or more
 * frames; any but the first may be empty. An idle link must not keep the process alive (`unref`
 * it): core holds the event loop while a user waits. Core may call `send`, `pause`, `resume` and
 * `abort` from inside the receiver's methods.
 */
export interface Link {
  /**
   * Called once, before all else but `describe` and `abort`. Whatever arrived or went wrong before
   * is reported during or after it, to the receiver: it does not throw.
   */
  start(receiver: LinkReceiver): void;
  /**
   * Sends one message. The frames stay the caller's: read them only until the promise settles, and
   * keep it pending while the peer is too far behind. Return nothing if they are already copied and
   * there is room for more. Never change them. Core sends one message at a time. Reject if the link
   * ends before the whole message is out: any error ends the comm, as one given to `fail` does.
   * With `transfer` (1.1), frames that lie in `memory` may go by reference; detach them in this call.
   */
  send(frames: readonly Uint8Array[], transfer?: boolean): Promise<void> | undefined;
  /**
   * Stop taking in data, so that the peer's `send` comes to wait; this side can still send. Messages
   * already in memory may still be delivered. Alternates with `resume`, and never throws.
   */
  pause(): void;
  /** Goes on where `pause` stopped, with nothing lost. It may deliver before it returns. */
  resume(): void;
  /**
   * Delivers all that was sent, makes the peer's receiver see `end`, and frees the link. Called at
   * most once, with no send pending and the link not paused. Core bounds the wait and then aborts.
   * The process may exit as soon as it resolves. Reject if something sent may not have left.
   */
  close(): Promise<void>;
  /**
   * Frees the link at once, settles a pending `send`, and makes the peer's receiver see `fail` or
   * `end`. Never throws; may follow anything, itself included.
   */
  abort(): void;
  /** Never throws, and gives the same locations after the link has ended. */
  describe(): LinkDescription;
  /** As `send`, for messages with GPU frames. Without it core copies them through the host. */
  sendDevice?:
    | ((frames: readonly Frame[], transfer?: boolean) => Promise<void> | undefined)
    | undefined;
  /**
   * As `send`, but reads the frames only until it returns (1.2). For bytes that cannot leave by then,
   * `keep` gives a copy that lasts until the promise settles. Without it, calls copy their large buffers.
   */
  sendNow?: ((frames: readonly Uint8Array[], keep: Keep) => Promise<void> | undefined) | undefined;
  /** A message whose `send` has settled reaches the peer even if this process dies, and `end` follows it (1.2). */
  readonly durable?: boolean | undefined;
  /**
   * For a durable link that has it at both ends (1.2): how many bytes it has written, and once it
   * has ended, how many of those the peer had read.
   */
  readonly progress?: { readonly written: number; readonly read?: number } | undefined;
  readonly upgrade?: LinkUpgrade;
  /** Memory that the peer can read in place (1.1). */
  readonly memory?: LinkMemory | undefined;
  /** The largest frame that a buffer is cut into for a Dask peer, in place of the `shard` setting. */
  readonly shardSize?: number;
}

export type Keep = (bytes: Uint8Array) => Uint8Array;

/** Core calls these at any time, also after the link has ended. None of them throws. */
export interface LinkMemory {
  /** For `comm.allocate`: exactly this many bytes, none of them another comm's. Nothing if used up. */
  allocate(byteLength: number): ArrayBuffer | undefined;
  /** As `allocate`, with zeros, for a link that knows which bytes are zero already. Core fills them otherwise. */
  allocateZeroed?: ((byteLength: number) => ArrayBuffer | undefined) | undefined;
  /**
   * A buffer from `allocate`, `move` or `lend` was released, or the write that transferred it is
   * over. Detach it and reuse its memory, unless `send` has already passed it on.
   */
  recycle(buffer: ArrayBuffer): void;
  /** Detaches a buffer, and gives another over the same memory, for a transfer that has to wait. */
  move(buffer: ArrayBuffer): ArrayBuffer;
  /** Fills a new buffer from `allocate` with as many bytes, faster than `set` would (1.2). */
  fill?: ((buffer: ArrayBuffer, bytes: Uint8Array) => void) | undefined;
  /** Memory that this peer can read in place, and those of the backend's other links too (1.2). */
  readonly common?: CommonMemory | undefined;
}

/** A publisher puts each large buffer here once, for all its subscribers. It outlives the link. */
export interface CommonMemory extends LinkMemory {
  /**
   * Promises that a frame's bytes never change again. Gives whether `send` will now pass it by
   * reference, as often as it is asked, with no `transfer`. The frame may lie in any memory.
   */
  freeze(frame: Uint8Array): boolean;
}

/** Lets two commyard peers agree on a better wire during the handshake. */
export interface LinkUpgrade {
  /** A small JSON value for the peer's `complete`. */
  readonly offer: unknown;
  /**
   * Called once, after both handshake messages and with the link paused. `peerOffer` is untrusted,
   * and undefined when the peer made none. A rejection fails the connection.
   */
  complete(peerOffer: unknown): Promise<void>;
}

export interface LinkDescription {
  /** The backend that carries the link, if it is not the one that made it (1.1). */
  readonly backend?: string;
  /** Both without the scheme. */
  readonly localLocation: string;
  readonly peerLocation: string;
  /** What really carries the bytes, such as `["sysv", "cuda_ipc"]`. */
  readonly transports: readonly string[];
  /** The link takes GPU frames but copies them through host memory. Core counts them as staged. */
  readonly stagesDevice?: boolean;
  /** Anything else that a user may want as proof; shown in `comm.info.details`. */
  readonly details?: Readonly<Record<string, string | number | boolean>>;
}

/** Core's side of a link. After `end` or `fail` further calls are ignored. */
export interface LinkReceiver {
  /**
   * Call with what the peer claims, before allocating for it: with the count alone, and again when
   * the size is known. Throws past a limit; hand that error to `fail`. It may pause the link.
   */
  admit(frameCount: number, byteLength: number): void;
  /**
   * Memory for one frame, to be filled completely. It may hold old bytes. May throw as `admit`. A link
   * that has delivered all earlier messages may pass this one's first frame, which can save a copy (1.2).
   */
  allocate(byteLength: number, firstFrame?: Uint8Array): Uint8Array;
  /** As `allocate`, for a frame that the peer sends from a GPU. Host memory if there is no GPU, or no `sendDevice`. */
  allocateDevice(byteLength: number): Promise<Frame>;
  /**
   * Hands up a buffer of the link's `memory` uncopied (1.1). One frame of the next message starts at
   * its first byte. If it is never recycled, the link reclaims it when it is garbage-collected. A link
   * with no `memory` may give away any ArrayBuffer so (1.2).
   */
  lend(buffer: ArrayBuffer): void;
  /** The link copied this many bytes of large frames, for `comm.stats` (1.1). */
  copied(byteLength: number): void;
  /**
   * Delivers one message; never throws. Frames from `allocate` now belong to core. Other frames are
   * only borrowed for the call, so they may be views into a buffer that the link reuses.
   */
  message(frames: readonly Frame[]): void;
  /** Part of a long message arrived, so the peer is alive. Never throws. */
  progress(): void;
  /** The peer closed, between two messages, and all that it sent has been delivered. Never throws. */
  end(): void;
  /**
   * The connection is lost, and core will abort the link. A CommError reaches the user as it is;
   * others become the cause of `ERR_COMM_CLOSED`. Never throws.
   */
  fail(error: unknown): void;
}
