import net from "node:net";
import { type Backend, parseHostPort } from "@commyard/core/backend";
import { acceptSocket, bindServer, describeSocket, dialSocket, socketOptions } from "./socket.ts";

export const tcp: Backend = {
  dial(request) {
    const { location, config } = request;
    return dialSocket(
      (onread) => net.connect({ ...parseHostPort(location), ...socketOptions(config), onread }),
      (socket) => describeSocket(socket, "tcp"),
      request,
    );
  },

  listen({ location, config }, accept, drop) {
    const server = net.createServer({ ...socketOptions(config), pauseOnConnect: true }, (socket) =>
      accept(acceptSocket(socket, describeSocket(socket, "tcp"), config)),
    );
    return bindServer(server, location, config, drop);
  },
};
