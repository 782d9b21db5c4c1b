// What a careful programmer writes on node:net: a length prefix, `data` events, and one
// allocation for a message that spans chunks.
import { once } from "node:events";
import net from "node:net";
import { type Channel, Mailbox, type Subject } from "../subject.ts";
import { type Codec, jsonCodec, msgpackCodec } from "./codecs.ts";

const HEADER_BYTES = 4;
/** Up to this size, copying a body behind its header is faster than a write of two pieces. */
const COPIED_BYTES = 2048;

export function open({ codec }: { readonly codec: "msgpack" | "json" }): Subject {
  const newCodec = codec === "json" ? jsonCodec : msgpackCodec;
  return {
    async listen(serve) {
      const server = net.createServer({ noDelay: true }, (it) => serve(channelOf(it, newCodec())));
      await once(server.listen(0, "127.0.0.1"), "listening");
      return String((server.address() as net.AddressInfo).port);
    },
    async connect(port) {
      const socket = net.connect({ host: "127.0.0.1", port: Number(port), noDelay: true });
      await once(socket, "connect");
      return channelOf(socket, newCodec());
    },
  };
}

function channelOf(socket: net.Socket, { encode, decode }: Codec): Channel {
  const mailbox = new Mailbox();
  socket.on(
    "data",
    splitMessages((body) => mailbox.push(decode(body))),
  );
  return {
    read: mailbox.read,
    write: (message) =>
      write(socket, encode(message)) ? undefined : once(socket, "drain").then(() => {}),
    transports: ["tcp"],
  };
}

function write(socket: net.Socket, body: Buffer): boolean {
  const copied = body.length <= COPIED_BYTES;
  const head = Buffer.allocUnsafe(HEADER_BYTES + (copied ? body.length : 0));
  head.writeUInt32LE(body.length);
  if (copied) {
    head.set(body, HEADER_BYTES);
    return socket.write(head);
  }
  socket.cork();
  socket.write(head);
  const hasRoom = socket.write(body);
  socket.uncork();
  return hasRoom;
}

function splitMessages(deliver: (body: Buffer) => void): (chunk: Buffer) => void {
  let partialHeader: Buffer | undefined;
  let partial: { body: Buffer; filled: number } | undefined;
  return (chunk) => {
    if (partialHeader !== undefined) chunk = Buffer.concat([partialHeader, chunk]);
    partialHeader = undefined;
    for (let at = 0; at < chunk.length;) {
      if (partial !== undefined) {
        const copied = chunk.copy(partial.body, partial.filled, at);
        at += copied;
        if ((partial.filled += copied) < partial.body.length) return;
        deliver(partial.body);
        partial = undefined;
      } else if (chunk.length - at < HEADER_BYTES) {
        partialHeader = chunk.subarray(at);
        return;
      } else {
        const length = chunk.readUInt32LE(at);
        at += HEADER_BYTES;
        if (at + length <= chunk.length) deliver(chunk.subarray(at, (at += length)));
        else partial = { body: Buffer.allocUnsafe(length), filled: 0 };
      }
    }
  };
}
