import type { Link, LinkListener } from "../contract.ts";
import { channels, warn } from "../diagnostics.ts";
import { codeOf, CommError, messageOf, quote } from "../errors.ts";
import { type CommContext, establishComm } from "./establish.ts";
import type { Comm, CommHandler, Listener, ListenerErrorHandler, WaitOptions } from "./types.ts";
import { holdEventLoop, releaseEventLoop, waitFor } from "../waits.ts";

/** Takes a backend's incoming links through their handshakes and on to the user's handler. */
export class Acceptor {
  readonly #context: CommContext;
  readonly #handler: CommHandler;
  readonly #onError: ListenerErrorHandler | undefined;
  /** Backends call from contexts of their own. Handlers get the one that `listen` was called in. */
  readonly #scope = new (process.getBuiltinModule("node:async_hooks").AsyncResource)(
    "commyard.Listener",
  );
  /** Oldest first. */
  readonly #handshakes = new Set<AbortController>();
  readonly #locations: string[] = [];
  #listener: Listener | undefined;
  #closing: Promise<void> | undefined;

  constructor(context: CommContext, handler: CommHandler, onError?: ListenerErrorHandler) {
    this.#context = { ...context, listenerLocations: this.#locations };
    this.#handler = handler;
    this.#onError = onError;
  }

  readonly accept = (link: Link): void => {
    if (this.#closing === undefined) void this.#scope.runInAsyncScope(() => this.#serve(link));
    else link.abort();
  };

  readonly drop = (error: unknown): void => {
    if (this.#closing !== undefined) return;
    const message = `An incoming connection failed: ${messageOf(error)}`;
    this.#report(
      error instanceof CommError
        ? error
        : new CommError("ERR_COMM_CLOSED", message, { cause: error }),
      undefined,
    );
  };

  open(bound: LinkListener, listenAddress: string, contactAddress: string): Listener {
    const close = (options?: WaitOptions): Promise<void> =>
      waitFor((this.#closing ??= this.#close(bound)), "Closing the listener", options?.signal);
    this.#listener = { listenAddress, contactAddress, close, [Symbol.asyncDispose]: () => close() };
    this.#locations.push(bound.location, contactAddress.replace(/^.*?:\/\//, ""));
    holdEventLoop();
    channels.listenerOpen.publish({ listener: this.#listener });
    return this.#listener;
  }

  async #close(bound: LinkListener): Promise<void> {
    for (const handshake of this.#handshakes) handshake.abort(new Error("the listener closed"));
    try {
      await bound.close();
    } finally {
      releaseEventLoop();
      channels.listenerClose.publish({ listener: this.#listener });
    }
  }

  async #serve(link: Link): Promise<void> {
    const comm = await this.#handshake(link);
    if (comm === undefined) return;
    try {
      await this.#handler(comm);
    } catch (cause) {
      // A handler that stops because its comm has ended is not at fault.
      const ended = comm.closed && cause instanceof CommError;
      comm.abort();
      const message = `The handler for ${comm.peerAddress} threw: ${quote(messageOf(cause))}`;
      this.#report(ended ? cause : new CommError("ERR_HANDLER", message, { cause }), comm);
    }
  }

  async #handshake(link: Link): Promise<Comm | undefined> {
    // The oldest gives way, so that silent clients cannot lock real ones out.
    for (const oldest of this.#handshakes) {
      if (this.#handshakes.size < this.#context.config.limits.handshakes) break;
      this.#handshakes.delete(oldest);
      oldest.abort(new Error("more connections than limits.handshakes are in their handshake"));
    }
    const handshake = new AbortController();
    this.#handshakes.add(handshake);
    try {
      return await establishComm(link, this.#context, handshake.signal);
    } catch (error) {
      this.drop(error);
      return undefined;
    } finally {
      this.#handshakes.delete(handshake);
    }
  }

  #report(error: CommError, comm: Comm | undefined): void {
    channels.listenerError.publish({ listener: this.#listener, error, comm });
    try {
      if (this.#onError) return this.#scope.runInAsyncScope(this.#onError, undefined, error, comm);
    } catch (cause) {
      const message = `onError threw: ${quote(messageOf(cause))}`;
      error = new CommError("ERR_HANDLER", message, { cause });
    }
    // Peers come and go; that is no news.
    if (error.code === "ERR_COMM_CLOSED") return;
    const address = this.#listener?.listenAddress ?? `${this.#context.scheme}://`;
    const byHandler = error.code === "ERR_HANDLER";
    warn({
      code: byHandler ? "COMMYARD_HANDLER_FAILED" : "COMMYARD_CONNECTION_DROPPED",
      subject: `${address} ${codeOf(error.cause) ?? error.code}`,
      message:
        `The listener at ${address} dropped a connection. ${error.message} ` +
        "(Pass onError to listen() to see every one.)",
    });
  }
}
