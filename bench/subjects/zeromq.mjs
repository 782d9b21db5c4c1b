// zeromq.js on PAIR sockets, its leanest kind. A REP socket hands out one pair per channel.
import { Pair, Reply, Request } from "zeromq";
import { msgpackCodec } from "../harness.mjs";

export const subjects = ["tcp", "ipc"].map((transport) => ({
  name: `zeromq.js+${transport}`,
  moduleUrl: import.meta.url,
  options: { transport },
  nodePeer: true,
  brief: transport === "tcp",
}));

export function open({ transport }) {
  let bound = 0;
  const bind = async (socket) => {
    const ipc = `ipc://@commyard-bench-${process.pid}-${bound++}`;
    await socket.bind(transport === "ipc" ? ipc : "tcp://127.0.0.1:*");
    return socket.lastEndpoint;
  };
  return {
    async listen(serve) {
      const desk = new Reply({ linger: 0 });
      const address = await bind(desk);
      void (async () => {
        for await (const _request of desk) {
          const pair = new Pair({ linger: 0 });
          await desk.send(await bind(pair));
          serve(channelOf(pair));
        }
      })();
      return address;
    },
    async connect(address) {
      const desk = new Request({ linger: 0 });
      desk.connect(address);
      await desk.send("pair");
      const pair = new Pair({ linger: 0 });
      pair.connect(String((await desk.receive())[0]));
      desk.close();
      return channelOf(pair);
    },
  };
}

function channelOf(socket) {
  const { encode, decode } = msgpackCodec();
  return {
    read: async () => decode((await socket.receive())[0]),
    write: (message) => socket.send(encode(message)),
  };
}
