import { once } from "node:events";
import type { TLSSocket } from "node:tls";
import {
  type Backend,
  type Config,
  type Link,
  type LinkDescription,
  streamLink,
} from "@commyard/core/backend";
import { Arrivals } from "../arrivals.ts";
import { watchPeerHost } from "../silent-host.ts";
import { explainSilentEnd } from "./failures.ts";
import { connectSecurely, createSecureAcceptor, describeSecureSocket } from "./secure.ts";

/** OpenSSL holds an encrypted copy of each write, and fails near 2 GiB. */
const SLICE_BYTES = 2 ** 20;

export const tls: Backend = {
  async dial(request) {
    const socket = await connectSecurely(request);
    const description = describeSecureSocket(socket, "tls");
    await firstByte(socket, request.location, request.signal);
    return linkOf(socket, description, request.config);
  },

  async listen({ location, config }, accept, drop) {
    const arrivals = new Arrivals(config, drop);
    const secured = (socket: TLSSocket): void => {
      arrivals.settle(socket);
      accept(linkOf(socket, describeSecureSocket(socket, "tls"), config));
    };
    return arrivals.listen(location, createSecureAcceptor(config, secured, drop));
  },
};

function linkOf(socket: TLSSocket, description: LinkDescription, config: Config): Link {
  watchPeerHost(socket, config.timeouts.tcp);
  return streamLink(socket, { describe: () => description, sliceBytes: SLICE_BYTES });
}

/** Waits for the listener's greeting, the only sign that it accepted this side's certificate. */
async function firstByte(socket: TLSSocket, peer: string, signal: AbortSignal): Promise<void> {
  try {
    await once(socket, "readable", { signal });
    if (socket.readableLength === 0) throw new Error("the connection ended");
  } catch (error) {
    socket.destroy();
    throw signal.aborted ? error : explainSilentEnd(error, peer);
  }
}
