// grpc-js with unary calls in msgpack, and a server stream of bare bytes on the same channel.
import { Readable } from "node:stream";
import grpc from "@grpc/grpc-js";
import { pack, unpack } from "msgpackr";
import { asItIs, bindServer, connectClient, OPTIONS } from "../../subjects/grpc.mjs";

const REQUEST = { requestStream: false, requestSerialize: pack, requestDeserialize: unpack };
const ADD = { ...REQUEST, path: "/bench.Calls/Add", responseSerialize: pack };
const FLOOD = {
  ...REQUEST,
  path: "/bench.Calls/Flood",
  responseStream: true,
  responseSerialize: asItIs,
};

export function listen({ add, flood }) {
  const server = new grpc.Server(OPTIONS);
  server.addService(
    { add: ADD, flood: FLOOD },
    {
      add: ({ request }, reply) => reply(null, add(request)),
      flood: (stream) => Readable.from(flood(), { highWaterMark: 1 }).pipe(stream),
    },
  );
  return bindServer(server);
}

export async function connect(address) {
  const client = await connectClient(address);
  return {
    add: (args) =>
      new Promise((resolve, reject) => {
        client.makeUnaryRequest(ADD.path, pack, unpack, args, (error, result) =>
          error ? reject(error) : resolve(result),
        );
      }),
    async *flood() {
      const stream = client.makeServerStreamRequest(FLOOD.path, pack, asItIs, {});
      try {
        yield* stream.on("error", () => {});
      } finally {
        stream.cancel();
      }
    },
  };
}
