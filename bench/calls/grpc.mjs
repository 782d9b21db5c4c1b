// grpc-js with unary calls in msgpack, and a server stream of bare bytes on the same channel.
import { Readable } from "node:stream";
import { pack, unpack } from "msgpackr";
import { asItIs, connectClient, startServer, unary } from "../subjects/grpc.mjs";
import { handlers } from "./trips.mjs";

export { trips } from "./trips.mjs";

const UNARY = ["add", "take", "give"];

export function listen() {
  const answer = (name) => (call, reply) => reply(null, handlers[name](call.request));
  const flood = (stream) => Readable.from(handlers.flood(), { highWaterMark: 1 }).pipe(stream);
  return startServer([
    ...UNARY.map((name) => [`/bench/${name}`, "unary", answer(name), pack, unpack]),
    ["/bench/flood", "serverStream", flood],
  ]);
}

export async function connect(_options, address) {
  const client = await connectClient(address);
  const calls = UNARY.map((name) => [name, unary(client, `/bench/${name}`, pack, unpack)]);
  return {
    ...Object.fromEntries(calls),
    async *flood() {
      const stream = client.makeServerStreamRequest("/bench/flood", pack, asItIs, {});
      try {
        yield* stream.on("error", () => {});
      } finally {
        stream.cancel();
      }
    },
  };
}
