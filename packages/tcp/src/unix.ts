import { once } from "node:events";
import net from "node:net";
import type { Backend, LinkDescription } from "@commyard/core/backend";
import { superviseServer } from "./full-listener.ts";
import { dialSocketFile, listenAtSocketFile } from "./socket-file.ts";
import { acceptSocket, dialSocket } from "./socket.ts";

/** `unix:///path`: a socket file that only its owner can connect to. No path picks a free one. */
export const unix: Backend = {
  dial: (request) =>
    dialSocketFile(request.location, (path) =>
      dialSocket(
        (onread) => net.connect({ path, onread }),
        () => describe("", path),
        request,
      ),
    ),

  listen: ({ location, config }, accept, drop) =>
    listenAtSocketFile(location, async (bindPath, path) => {
      const server = net.createServer({ pauseOnConnect: true }, (socket) =>
        accept(acceptSocket(socket, describe(path, ""), config)),
      );
      server.listen({ path: bindPath, backlog: config.socketBacklog, exclusive: true });
      await once(server, "listening");
      return superviseServer(server, drop);
    }),
};

/** The dialling end of a Unix socket has no name. */
function describe(localLocation: string, peerLocation: string): LinkDescription {
  return { localLocation, peerLocation, transports: ["unix"] };
}
