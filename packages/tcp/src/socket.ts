import { once } from "node:events";
import net from "node:net";
import {
  type Config,
  type DirectRead,
  formatHostPort,
  type Link,
  type LinkDescription,
  type LinkListener,
  parseHostPort,
  streamLink,
} from "@commyard/core/backend";

/** Makes a socket with `open`, and gives its link once `readyEvent` fires. */
export async function dialSocket<Socket extends net.Socket>(
  open: (onread: DirectRead) => Socket,
  describe: (socket: Socket) => LinkDescription,
  signal: AbortSignal,
  readyEvent = "connect",
): Promise<Link> {
  let socket!: Socket;
  const link = streamLink((onread) => (socket = open(onread)), {
    describe: () => describe(socket),
  });
  try {
    await once(socket, readyEvent, { signal });
    return link;
  } catch (error) {
    link.abort();
    throw error;
  }
}

/** The link of a socket from a server made with `pauseOnConnect`. */
export function acceptSocket(accepted: net.Socket, description: LinkDescription): Link {
  return streamLink((onread) => withDirectRead(accepted, onread), { describe: () => description });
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
  server.on("error", drop);
  const bound = server.address() as net.AddressInfo;
  return {
    location: formatHostPort(bound.address, bound.port),
    // The port is free at once; the server's own callback would wait for every connection.
    close: () => Promise.resolve(void server.close()),
  };
}

export function describeSocket(socket: net.Socket, transport: string): LinkDescription {
  return {
    localLocation: formatHostPort(socket.localAddress ?? "", socket.localPort ?? 0),
    peerLocation: formatHostPort(socket.remoteAddress ?? "", socket.remotePort ?? 0),
    transports: [transport],
  };
}

/** Node follows the idle time with ten probes a second apart. */
export function socketOptions(config: Config): {
  noDelay: boolean;
  keepAlive: boolean;
  keepAliveInitialDelay: number;
} {
  const keepAliveInitialDelay = Math.max(1000, config.timeouts.tcp - 10_000);
  return { noDelay: true, keepAlive: true, keepAliveInitialDelay };
}
