import net from "node:net";
import { clearTimeout, setTimeout } from "node:timers";
import { CommError, type Config, formatHostPort, type LinkListener } from "@commyard/core/backend";
import { bindServer, socketOptions } from "./socket.ts";

/**
 * Connections still in a TLS or HTTP handshake. Core does not know of them yet, so its deadline and
 * its limit for handshakes are kept here.
 */
export class Arrivals {
  readonly #config: Config;
  readonly #drop: (error: unknown) => void;
  /** Oldest first. Keyed by both ends, which a TLS socket shares with the one that it wraps. */
  readonly #pending = new Map<string, { socket: net.Socket; deadline: NodeJS.Timeout }>();

  constructor(config: Config, drop: (error: unknown) => void) {
    this.#config = config;
    this.#drop = drop;
  }

  /** Binds the location, and calls `begin` with the paused socket of each connection. */
  async listen(location: string, begin: (socket: net.Socket) => void): Promise<LinkListener> {
    const options = { ...socketOptions(this.#config), pauseOnConnect: true };
    const server = net.createServer(options, (socket) => {
      this.#add(socket);
      begin(socket);
    });
    const listener = await bindServer(server, location, this.#config, this.#drop);
    return {
      location: listener.location,
      close: () => {
        for (const { socket } of this.#pending.values()) socket.destroy();
        return listener.close();
      },
    };
  }

  /** The connection has become a link. */
  settle(socket: net.Socket): void {
    const key = endsOf(socket);
    clearTimeout(this.#pending.get(key)?.deadline);
    this.#pending.delete(key);
  }

  #add(socket: net.Socket): void {
    const { limits, timeouts } = this.#config;
    // Drop the oldest, so that silent clients cannot lock real ones out.
    const [oldest] = this.#pending.values();
    if (oldest !== undefined && this.#pending.size >= limits.handshakes) {
      this.#evict(oldest.socket, "before more than limits.handshakes others came");
    }
    const key = endsOf(socket);
    const expire = (): void =>
      this.#evict(socket, `within ${timeouts.handshake} ms (timeouts.handshake)`);
    const deadline = setTimeout(expire, Math.min(timeouts.handshake, 2 ** 31 - 1)).unref();
    this.#pending.set(key, { socket, deadline });
    // The TLS or HTTP layer reports the socket's errors.
    socket.on("error", () => {});
    socket.once("close", () => {
      clearTimeout(deadline);
      if (this.#pending.get(key)?.socket === socket) this.#pending.delete(key);
    });
  }

  #evict(socket: net.Socket, when: string): void {
    const message = `${peerOf(socket)} did not finish its TLS or HTTP handshake ${when}.`;
    this.settle(socket);
    socket.destroy();
    this.#drop(new CommError("ERR_HANDSHAKE_TIMEOUT", message));
  }
}

export function peerOf({ remoteAddress, remotePort }: net.Socket): string {
  return remoteAddress === undefined ? "a peer" : formatHostPort(remoteAddress, remotePort ?? 0);
}

function endsOf(socket: net.Socket): string {
  return `${peerOf(socket)} ${socket.localAddress ?? ""}`;
}
