// grpc-js: one bidirectional stream per connection, with its size limits lifted and a wide window.
import { once } from "node:events";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { Mailbox, msgpackCodec, serve } from "../harness.mjs";

export { traffic as trips } from "../harness.mjs";

const OPTIONS = {
  "grpc.max_receive_message_length": -1,
  "grpc.max_send_message_length": -1,
  "grpc.use_local_subchannel_pool": 1,
  "grpc.enable_http_proxy": 0,
  "grpc.enable_channelz": 0,
  "grpc.enable_retries": 0,
  "grpc-node.flow_control_window": 16 * 2 ** 20,
};

export const asItIs = (bytes) => bytes;

/** Serves `[path, kind, handler, encode, decode]` for each method, and gives the address. */
export async function startServer(methods) {
  const server = new grpc.Server(OPTIONS);
  for (const [path, kind, handler, encode = asItIs, decode = asItIs] of methods) {
    server.register(path, handler, encode, decode, kind);
  }
  const bind = promisify(server.bindAsync.bind(server));
  return `ipv4:127.0.0.1:${await bind("127.0.0.1:0", grpc.ServerCredentials.createInsecure())}`;
}

export async function connectClient(address) {
  const client = new grpc.Client(address, grpc.credentials.createInsecure(), OPTIONS);
  await promisify(client.waitForReady.bind(client))(Date.now() + 30_000);
  return client;
}

/** A function that calls one method. */
export const unary = (client, path, encode, decode) =>
  promisify(client.makeUnaryRequest.bind(client, path, encode, decode));

export const listen = () => startServer([["/bench/talk", "bidi", (it) => serve(channelOf(it))]]);

export async function connect(_options, address) {
  const client = await connectClient(address);
  return channelOf(client.makeBidiStreamRequest("/bench/talk", asItIs, asItIs));
}

// The channel encodes, since its codec keeps state.
function channelOf(stream) {
  const { encode, decode } = msgpackCodec();
  const mailbox = new Mailbox();
  stream.on("data", (bytes) => mailbox.push(decode(bytes))).on("error", () => {});
  return {
    read: mailbox.read,
    write: (message) => (stream.write(encode(message)) ? undefined : once(stream, "drain")),
  };
}
