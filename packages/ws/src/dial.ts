import { once } from "node:events";
import net from "node:net";
import {
  codeOf,
  CommError,
  formatHostPort,
  type Link,
  type LinkRequest,
  messageOf,
  parseHostPort,
} from "@commyard/core/backend";
import { connectSecurely, explainSilentEnd, socketOptions } from "@commyard/tcp/internal";
import { WebSocket } from "ws";
import { WebSocketLink } from "./link.ts";
import { webSocketOptions } from "./socket-options.ts";

export async function dial(request: LinkRequest): Promise<Link> {
  const { scheme, location, config, signal } = request;
  const options = webSocketOptions(config);
  const { host, port } = parseHostPort(location);
  const socket =
    scheme === "wss"
      ? await connectSecurely(request)
      : net.connect({ host, port, ...socketOptions(config) });
  // The URL is a placeholder, since a host with an IPv6 zone is not valid in one.
  const webSocket = new WebSocket(`${scheme}://localhost/`, {
    ...options,
    headers: { host: formatHostPort(request.hostname ?? host, port) },
    createConnection: () => socket,
  });
  let link: Link | undefined;
  let status: number | undefined;
  // The link is made in the event itself, since the first message may arrive in the same turn.
  webSocket.once("open", () => (link = new WebSocketLink(webSocket, socket, config)));
  webSocket.once("unexpected-response", (_request, { statusCode }) => {
    status = statusCode;
    webSocket.terminate();
  });
  webSocket.on("error", () => {});
  try {
    await once(webSocket, "open", { signal });
    return link!;
  } catch (error) {
    webSocket.terminate();
    socket.destroy();
    throw signal.aborted ? error : explain(error, status, request);
  }
}

function explain(error: unknown, status: number | undefined, request: LinkRequest): unknown {
  const { scheme, location } = request;
  const advice = "Check that both ends use the same scheme and port.";
  if (status !== undefined) {
    // A proxy gives these statuses while the listener behind it is starting.
    const code = status >= 502 && status <= 504 ? "ERR_CONNECT_FAILED" : "ERR_PROTOCOL";
    const message = `${location} refused the WebSocket with HTTP status ${status}. ${advice}`;
    return new CommError(code, message);
  }
  const code = codeOf(error);
  if (code === undefined || code.startsWith("HPE_")) {
    const message = `${location} does not answer as a ${scheme}:// listener: ${messageOf(error)}. ${advice}`;
    return new CommError("ERR_PROTOCOL", message, { cause: error });
  }
  return scheme === "wss" ? explainSilentEnd(error, location) : error;
}
