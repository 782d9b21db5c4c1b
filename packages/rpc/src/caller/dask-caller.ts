import { type Comm, CommError, type WaitOptions } from "@commyard/core";
import { warn } from "@commyard/core/internal";
import { ConnectionPool } from "./dask-pool.ts";
import { type Carrier, describeCall, type OutgoingCall } from "./outgoing-call.ts";

/** The calling side of Dask's protocol, in which a connection carries one call at a time. */
export class DaskCaller implements Carrier {
  readonly comm = undefined;
  readonly #calls: ConnectionPool;
  /** A call that shared the connection of notifications would wait for their handlers. */
  readonly #notifications: ConnectionPool;

  constructor(dial: (signal: AbortSignal) => Promise<Comm>, maxConnections: number) {
    this.#calls = new ConnectionPool(dial, maxConnections);
    this.#notifications = new ConnectionPool(dial, 1);
  }

  /** With no connection left, the next dial finds out anew which protocol the server speaks. */
  get usable(): boolean {
    return this.#calls.alive || this.#notifications.alive;
  }

  /** Takes the comm that showed the server to speak Dask's protocol. */
  adopt(comm: Comm): this {
    this.#calls.add(comm);
    return this;
  }

  start(call: OutgoingCall): void {
    const { kind, inputs, metadata, address } = call.request;
    if (kind === "stream" || inputs !== undefined) {
      const message =
        `${describeCall(call.request)} has a stream, but that server speaks only Dask's ` +
        "protocol, which has none. Serve with @commyard/rpc.";
      return call.reject(new CommError("ERR_PROTOCOL", message));
    }
    if (metadata !== undefined) {
      warn({
        code: "COMMYARD_RPC_METADATA_DROPPED",
        subject: address,
        message: `${address} speaks only Dask's protocol, so calls to it carry no metadata.`,
      });
    }
    (kind === "notify" ? this.#notifications : this.#calls).start(call);
  }

  async close(error: Error, options: WaitOptions): Promise<void> {
    await Promise.all([this.#calls, this.#notifications].map((pool) => pool.close(error, options)));
  }
}
