import type { CommError } from "../errors.ts";

export interface WaitOptions {
  /** Cancels the wait with `ERR_ABORTED`. */
  readonly signal?: AbortSignal | undefined;
}

/** A connection that carries whole messages, in order, both ways. */
export interface Comm extends AsyncIterable<unknown>, AsyncDisposable {
  readonly localAddress: string;
  readonly peerAddress: string;
  readonly info: CommInfo;
  /** True, for good, once nothing more can be written or read. */
  readonly closed: boolean;
  /** The next message. Concurrent reads are served in call order; a cancelled one takes none. */
  read<Message = unknown>(options?: WaitOptions): Promise<Message>;
  /**
   * Sends a message, whole and in call order. Once this resolves its buffers may be reused, but it
   * may not have arrived yet. Cancelling a write that is partly sent aborts the comm.
   */
  write(message: unknown, options?: WaitOptions): Promise<void>;
  /** Delivers all that was written, then ends the comm. Unread messages are dropped. */
  close(options?: WaitOptions): Promise<void>;
  /** Ends the comm at once, discarding what is unsent or unread. The peer sees it as lost. */
  abort(): void;
}

export interface CommInfo {
  readonly backend: string;
  /** What really carries the bytes, such as `["sysv", "tcp"]`. */
  readonly transports: readonly string[];
  /** `dask` is any peer that speaks only Dask's plain protocol. */
  readonly peer: "commyard" | "dask";
  /** The peer's value for each feature that both ends offered with the `features` option. */
  readonly features: Readonly<Record<string, unknown>>;
  /** Bytes of GPU data, sent or received, that this side copied through host memory. */
  readonly stagedBytes: number;
  readonly details: Readonly<Record<string, string | number | boolean>>;
}

/** Called for each comm after its handshake. If it throws, that comm is aborted. */
export type CommHandler = (comm: Comm) => unknown;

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
