// rail://: TCP whose connections leave from each of a host's addresses in turn.
import { once } from "node:events";
import net from "node:net";
import { CommError, formatHostPort, parseHostPort, streamLink } from "@commyard/core/backend";

/** @type {import("@commyard/core/backend").BackendModule["initialize"]} */
export async function initialize({ config, sourceOf, cuda }) {
  const { sources, gpu } = config.plugins.rail;
  const stray = sources.find((source) => net.isIP(source) === 0);
  if (stray !== undefined) {
    throw new CommError(
      "ERR_BAD_CONFIG",
      `plugins.rail.sources (from ${sourceOf("plugins.rail.sources")}) holds ` +
        `${JSON.stringify(stray)}. List only IP addresses of this host.`,
    );
  }
  if (gpu) await cuda.ensureContext("plugins.rail.gpu");
  let turn = 0;

  return {
    async dial({ location, signal }) {
      const localAddress = sources[turn++ % sources.length];
      const socket = net.connect({ ...parseHostPort(location), localAddress, noDelay: true });
      try {
        await once(socket, "connect", { signal });
        return linkOf(socket);
      } catch (error) {
        socket.destroy();
        throw error;
      }
    },

    async listen({ location }, accept, drop) {
      const server = net.createServer({ noDelay: true }, (socket) => accept(linkOf(socket)));
      await once(server.listen(parseHostPort(location)), "listening");
      server.on("error", drop);
      const { address, port } = server.address();
      // Not the server's own callback, which waits for the accepted connections to end.
      return { location: formatHostPort(address, port), close: async () => void server.close() };
    },

    describe: () => ({ sources }),
  };
}

function linkOf(socket) {
  return streamLink(socket, {
    describe: () => ({
      localLocation: formatHostPort(socket.localAddress ?? "", socket.localPort ?? 0),
      peerLocation: formatHostPort(socket.remoteAddress ?? "", socket.remotePort ?? 0),
      transports: ["tcp"],
    }),
  });
}
