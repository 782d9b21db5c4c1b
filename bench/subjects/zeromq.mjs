// zeromq.js on PAIR sockets, its leanest kind. A REP socket hands out one pair per channel.
import { Pair, Reply, Request } from "zeromq";
import { msgpackCodec, serve } from "../harness.mjs";

export { traffic as trips } from "../harness.mjs";

let bound = 0;

async function bind(socket, transport) {
  const ipc = `ipc://@commyard-bench-${process.pid}-${bound++}`;
  await socket.bind(transport === "ipc" ? ipc : "tcp://127.0.0.1:*");
  return socket.lastEndpoint;
}

export async function listen({ transport }) {
  const desk = new Reply({ linger: 0 });
  const address = await bind(desk, transport);
  void (async () => {
    for await (const _request of desk) {
      const pair = new Pair({ linger: 0 });
      await desk.send(await bind(pair, transport));
      serve(channelOf(pair));
    }
  })();
  return address;
}

export async function connect(_options, address) {
  const desk = new Request({ linger: 0 });
  desk.connect(address);
  await desk.send("pair");
  const pair = new Pair({ linger: 0 });
  pair.connect(String((await desk.receive())[0]));
  desk.close();
  return channelOf(pair);
}

function channelOf(socket) {
  const { encode, decode } = msgpackCodec();
  return {
    read: async () => decode((await socket.receive())[0]),
    write: (message) => socket.send(encode(message)),
  };
}
