import type { Comm, Listener } from "@commyard/core";
import { bind, type BindOptions } from "../endpoints.ts";
import { checkDrainOptions, type DrainOptions } from "../options.ts";
import { isMultiplexed, offering } from "../protocol.ts";
import { DaskSession } from "./dask-session.ts";
import { Dispatcher, type DispatchOptions, type Handlers } from "./dispatcher.ts";
import { MultiplexedSession } from "./multiplexed-session.ts";
import { closeSessions, type Session } from "./session.ts";

export interface ServeOptions extends BindOptions, DispatchOptions {}

export interface RpcServer extends Listener {
  /**
   * Stops accepting, lets running calls finish for `drainMs`, and ends every connection. Replies
   * already written are delivered.
   */
  close(options?: DrainOptions): Promise<void>;
}

/** Serves `handlers` to `rpc` and to Python's `distributed.rpc`. `identity` has a default. */
export async function serve(
  address: string,
  handlers: Handlers,
  options: ServeOptions = {},
): Promise<RpcServer> {
  const [dispatcher, bindOptions] = Dispatcher.from("serve()", handlers, options);
  const sessions = new Set<Session>();
  const accept = (comm: Comm): Promise<void> => {
    const session = new (isMultiplexed(comm) ? MultiplexedSession : DaskSession)(comm, dispatcher);
    sessions.add(session);
    void session.finished.then(() => sessions.delete(session));
    return session.run();
  };
  const listener = await bind(address, accept, offering(bindOptions));

  async function close(drainOptions: DrainOptions = {}): Promise<void> {
    checkDrainOptions(drainOptions);
    try {
      await listener.close({ signal: drainOptions.signal });
    } finally {
      await closeSessions(sessions, drainOptions);
    }
  }
  const { listenAddress, contactAddress } = listener;
  return { listenAddress, contactAddress, close, [Symbol.asyncDispose]: () => close() };
}
