import type { CommError } from "../errors.ts";

export interface WaitOptions {
  /** Cancels the wait with `ERR_ABORTED`. */
  readonly signal?: AbortSignal | undefined;
}

export interface ReadOptions extends WaitOptions {
  /** With false, the pending read does not keep the process alive. */
  readonly ref?: boolean | undefined;
}

export interface WriteOptions extends WaitOptions {
  /** Gives the message's large buffers away and detaches them, as `postMessage` does. */
  readonly transfer?: boolean | undefined;
}

export interface AllocateOptions {
  /** With false, the buffer may hold bytes of earlier messages. Fill every byte of it. */
  readonly zero?: boolean | undefined;
}

/** A connection that carries whole messages, in order, both ways. Nothing checks `In` at run time. */
export interface Comm<In = unknown, Out = unknown> extends AsyncIterable<In>, AsyncDisposable {
  readonly localAddress: string;
  readonly peerAddress: string;
  readonly info: CommInfo;
  readonly stats: CommStats;
  /** True, for good, once nothing more can be written or read. */
  readonly closed: boolean;
  /** The next message. Concurrent reads are served in call order; a cancelled one takes none. */
  read<Message = In>(options?: ReadOptions): Promise<Message>;
  /**
   * Sends a message, whole and in call order. Once this resolves its buffers may be reused, but it
   * may not have arrived yet. Cancelling a write that is partly sent aborts the comm.
   */
  write(message: Out, options?: WriteOptions): Promise<void>;
  /**
   * Zeros, to fill and write with `transfer`. Where the link has memory that the peer can read in
   * place, it comes from there. This never waits.
   */
  allocate(byteLength: number, options?: AllocateOptions): ArrayBuffer;
  /** Ends the comm, and rejects unless the peer has all that was written. Unread messages are dropped. */
  close(options?: WaitOptions): Promise<void>;
  /** Ends the comm at once, discarding what is unsent or unread. The peer sees it as lost. */
  abort(): void;
}

export interface CommInfo {
  readonly backend: string;
  /** What really carries the bytes, such as `["sysv", "cuda_ipc"]`. */
  readonly transports: readonly string[];
  /** `dask` is any peer that speaks only Dask's plain protocol. */
  readonly peer: "commyard" | "dask";
  /** The peer's value for each feature that both ends offered with the `features` option. */
  readonly features: Readonly<Record<string, unknown>>;
  /** Bytes of GPU data, sent or received, that this side copied through host memory. */
  readonly stagedBytes: number;
  readonly details: Readonly<Record<string, string | number | boolean>>;
}

/** Counts since the handshake. Heartbeats and the like are not messages. */
export interface CommStats {
  readonly messagesSent: number;
  readonly messagesReceived: number;
  readonly bytesSent: number;
  readonly bytesReceived: number;
  /** What the comm holds now: writes that are pending, and messages that are unread. */
  readonly queuedBytes: number;
  /** Bytes of large buffers that commyard copied at this end. The kernel's copies do not count. */
  readonly copiedBytes: number;
}

/** Called for each comm after its handshake. If it throws, that comm is aborted. */
export type CommHandler<In = unknown, Out = unknown> = (comm: Comm<In, Out>) => unknown;

/** Told of each incoming connection that was dropped, and of each error from the handler. */
export type ListenerErrorHandler = (error: CommError, comm: Comm | undefined) => void;

export interface Listener extends AsyncDisposable {
  /** The address that was bound. */
  readonly listenAddress: string;
  /** The address to give to peers. */
  readonly contactAddress: string;
  /** Stops accepting. Comms that the handler already has stay open. */
  close(options?: WaitOptions): Promise<void>;
}
