import { type Comm, connect, listen, release } from "@commyard/core";
import type { Channel, Message, Subject } from "./subject.ts";

export interface CommyardOptions {
  readonly address: string;
  readonly release: boolean;
}

export function open(options: CommyardOptions): Subject {
  const channelOf = (comm: Comm): Channel => ({
    write: (message) => comm.write(message),
    read: () => comm.read<Message>(),
    ...(options.release && { done: release }),
    transports: comm.info.transports,
  });
  return {
    async listen(serve) {
      return (await listen(options.address, (comm) => serve(channelOf(comm)))).contactAddress;
    },
    connect: async (address) => channelOf(await connect(address)),
  };
}
