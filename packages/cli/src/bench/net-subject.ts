// The yardstick: what a careful programmer writes on node:net. A length prefix, msgpack for
// objects, `data` events, and one allocation for a message that spans chunks.
import { once } from "node:events";
import net from "node:net";
import { pack, unpack } from "msgpackr";
import { type Channel, Mailbox, type Message, type Subject } from "./subject.ts";

const HEADER_BYTES = 5;
const BULK = 1;

export function open(): Subject {
  return {
    async listen(serve) {
      const server = net.createServer({ noDelay: true }, (socket) => serve(channelOf(socket)));
      await once(server.listen(0, "127.0.0.1"), "listening");
      return String((server.address() as net.AddressInfo).port);
    },
    async connect(port) {
      const socket = net.connect({ host: "127.0.0.1", port: Number(port), noDelay: true });
      await once(socket, "connect");
      return channelOf(socket);
    },
  };
}

function channelOf(socket: net.Socket): Channel {
  const mailbox = new Mailbox();
  socket.on(
    "data",
    splitMessages((kind, body) => mailbox.push(kind === BULK ? body : (unpack(body) as Message))),
  );
  return {
    read: mailbox.read,
    write: (message) => (write(socket, message) ? undefined : once(socket, "drain").then(() => {})),
  };
}

function write(socket: net.Socket, message: Message): boolean {
  const bulk = message instanceof Uint8Array;
  const body = bulk ? message : pack(message);
  const head = Buffer.allocUnsafe(HEADER_BYTES + (bulk ? 0 : body.length));
  head.writeUInt32LE(body.length);
  head[4] = Number(bulk);
  if (!bulk) {
    head.set(body, HEADER_BYTES);
    return socket.write(head);
  }
  socket.cork();
  socket.write(head);
  const hasRoom = socket.write(body);
  socket.uncork();
  return hasRoom;
}

function splitMessages(deliver: (kind: number, body: Buffer) => void): (chunk: Buffer) => void {
  let partialHeader: Buffer | undefined;
  let partial: { kind: number; body: Buffer; filled: number } | undefined;
  return (chunk) => {
    if (partialHeader !== undefined) chunk = Buffer.concat([partialHeader, chunk]);
    partialHeader = undefined;
    for (let at = 0; at < chunk.length;) {
      if (partial !== undefined) {
        const copied = chunk.copy(partial.body, partial.filled, at);
        at += copied;
        if ((partial.filled += copied) < partial.body.length) return;
        deliver(partial.kind, partial.body);
        partial = undefined;
      } else if (chunk.length - at < HEADER_BYTES) {
        partialHeader = chunk.subarray(at);
        return;
      } else {
        const length = chunk.readUInt32LE(at);
        const kind = chunk[at + 4]!;
        at += HEADER_BYTES;
        if (at + length <= chunk.length) deliver(kind, chunk.subarray(at, (at += length)));
        else partial = { kind, body: Buffer.allocUnsafe(length), filled: 0 };
      }
    }
  };
}
