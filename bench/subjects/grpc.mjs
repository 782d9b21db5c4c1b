// grpc-js: one bidirectional stream per connection, with its size limits lifted and a wide window.
import { once } from "node:events";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { Mailbox, msgpackCodec } from "../harness.mjs";

export const subjects = [
  { name: "grpc-js", moduleUrl: import.meta.url, nodePeer: true, brief: true },
];

// The channel encodes, since its codec keeps state.
export const asItIs = (bytes) => bytes;
const METHOD = {
  path: "/bench.Echo/Talk",
  requestStream: true,
  responseStream: true,
  requestSerialize: asItIs,
  requestDeserialize: asItIs,
  responseSerialize: asItIs,
  responseDeserialize: asItIs,
};
export const OPTIONS = {
  "grpc.max_receive_message_length": -1,
  "grpc.max_send_message_length": -1,
  "grpc.use_local_subchannel_pool": 1,
  "grpc.enable_http_proxy": 0,
  "grpc.enable_channelz": 0,
  "grpc.enable_retries": 0,
  "grpc-node.flow_control_window": 16 * 2 ** 20,
};

export async function bindServer(server) {
  const bind = promisify(server.bindAsync.bind(server));
  return `ipv4:127.0.0.1:${await bind("127.0.0.1:0", grpc.ServerCredentials.createInsecure())}`;
}

export async function connectClient(address) {
  const client = new grpc.Client(address, grpc.credentials.createInsecure(), OPTIONS);
  await promisify(client.waitForReady.bind(client))(Date.now() + 30_000);
  return client;
}

export const open = () => ({
  async listen(serve) {
    const server = new grpc.Server(OPTIONS);
    server.addService({ talk: METHOD }, { talk: (stream) => serve(channelOf(stream)) });
    return bindServer(server);
  },
  async connect(address) {
    const client = await connectClient(address);
    return channelOf(client.makeBidiStreamRequest(METHOD.path, asItIs, asItIs));
  },
});

function channelOf(stream) {
  const { encode, decode } = msgpackCodec();
  const mailbox = new Mailbox();
  stream.on("data", (bytes) => mailbox.push(decode(bytes))).on("error", () => {});
  return {
    read: mailbox.read,
    write: (message) => (stream.write(encode(message)) ? undefined : once(stream, "drain")),
  };
}

/** A function that calls one method. */
export const unary = (client, path, encode, decode) => (request) =>
  new Promise((resolve, reject) => {
    client.makeUnaryRequest(path, encode, decode, request, (error, result) =>
      error ? reject(error) : resolve(result),
    );
  });
