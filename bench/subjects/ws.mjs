// ws with bufferutil and no compression.
import "bufferutil";
import { once } from "node:events";
import { WebSocket, WebSocketServer } from "ws";
import { Mailbox, msgpackCodec, serve } from "../harness.mjs";

export { traffic as trips } from "../harness.mjs";

const OPTIONS = { maxPayload: 2 ** 31 - 1, perMessageDeflate: false };
const BACKLOG_BYTES = 64 * 1024;

export async function listen() {
  const server = new WebSocketServer({ ...OPTIONS, host: "127.0.0.1", port: 0 });
  server.on("connection", (socket) => serve(channelOf(socket)));
  await once(server, "listening");
  return `ws://127.0.0.1:${server.address().port}`;
}

export async function connect(_options, address) {
  const socket = new WebSocket(address, OPTIONS);
  await once(socket, "open");
  return channelOf(socket);
}

function channelOf(socket) {
  const { encode, decode } = msgpackCodec();
  const mailbox = new Mailbox();
  socket.on("message", (bytes) => mailbox.push(decode(bytes))).on("error", () => {});
  return {
    read: mailbox.read,
    write(message) {
      if (socket.bufferedAmount < BACKLOG_BYTES) return socket.send(encode(message));
      return new Promise((resolve) => socket.send(encode(message), resolve));
    },
  };
}
