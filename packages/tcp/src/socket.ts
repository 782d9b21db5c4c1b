import { once } from "node:events";
import net from "node:net";
import {
  type Config,
  type DirectRead,
  formatHostPort,
  type Link,
  type LinkDescription,
  type LinkListener,
  type LinkRequest,
  parseHostPort,
  streamLink,
} from "@commyard/core/backend";
import { UNDER_BUN } from "./bun.ts";
import { superviseServer } from "./full-listener.ts";
import { watchPeerHost } from "./silent-host.ts";

/** Makes a socket with `open`, and gives its link once it has connected. */
export async function dialSocket(
  open: (onread: DirectRead | undefined) => net.Socket,
  describe: (socket: net.Socket) => LinkDescription,
  { config, signal }: LinkRequest,
): Promise<Link> {
  let socket!: net.Socket;
  // Bun takes the `onread` option, but leaves the buffer unfilled.
  const directRead = !UNDER_BUN;
  const link = streamLink((onread) => (socket = open(directRead ? onread : undefined)), {
    describe: () => ({ ...describe(socket), details: { directRead } }),
  });
  try {
    await once(socket, "connect", { signal });
    watchPeerHost(socket, config.timeouts.tcp);
    return link;
  } catch (error) {
    link.abort();
    throw error;
  }
}

/** The link of a socket from a server made with `pauseOnConnect`. */
export function acceptSocket(
  accepted: net.Socket,
  description: LinkDescription,
  config: Config,
): Link {
  let socket!: net.Socket;
  const link = streamLink((onread) => (socket = withDirectRead(accepted, onread)), {
    describe: () => ({ ...description, details: { directRead: socket !== accepted } }),
  });
  watchPeerHost(socket, config.timeouts.tcp);
  return link;
}

/**
 * A server has no `onread` option, so the handle moves to a new socket that has it. That relies on
 * Node's internals; where they differ, the accepted socket is used as it is, at one copy more.
 */
function withDirectRead(accepted: net.Socket, onread: DirectRead): net.Socket {
  const donor = accepted as unknown as { _handle?: { useUserBuffer?: unknown } | null };
  const handle = donor._handle;
  if (typeof handle?.useUserBuffer !== "function") return accepted;
  const socket = new net.Socket({
    handle,
    onread,
    pauseOnCreate: true,
  } as net.SocketConstructorOpts);
  donor._handle = null;
  accepted.destroy();
  return socket;
}

/** Binds `server` to exactly `location`. */
export async function bindServer(
  server: net.Server,
  location: string,
  config: Config,
  drop: (error: unknown) => void,
): Promise<LinkListener> {
  const { host, port } = parseHostPort(location);
  server.listen({ host, port, backlog: config.socketBacklog, exclusive: true });
  await once(server, "listening");
  const stop = superviseServer(server, drop);
  const bound = server.address() as net.AddressInfo;
  return {
    location: formatHostPort(bound.address, bound.port),
    close: () => Promise.resolve(stop()),
  };
}

export function describeSocket(socket: net.Socket, transport: string): LinkDescription {
  return {
    localLocation: formatHostPort(socket.localAddress ?? "", socket.localPort ?? 0),
    peerLocation: formatHostPort(socket.remoteAddress ?? "", socket.remotePort ?? 0),
    transports: [transport],
  };
}

/** Keepalive guards an idle connection. Node follows the idle time with ten probes a second apart. */
export function socketOptions(config: Config): {
  noDelay: boolean;
  keepAlive: boolean;
  keepAliveInitialDelay: number;
} {
  const keepAliveInitialDelay = Math.max(1000, config.timeouts.tcp - 10_000);
  return { noDelay: true, keepAlive: true, keepAliveInitialDelay };
}
