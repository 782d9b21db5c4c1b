import type * as Core from "@commyard/core";
import type { Channel, Message, Subject } from "../subject.ts";

export interface CommyardOptions {
  readonly address: string;
  readonly release: boolean;
  /** The URL of another build of core. */
  readonly core?: string;
}

export async function open(options: CommyardOptions): Promise<Subject> {
  const { connect, listen, release } = (await import(
    options.core ?? "@commyard/core"
  )) as typeof Core;
  const channelOf = (comm: Core.Comm): Channel => ({
    write: (message) => comm.write(message),
    read: () => comm.read<Message>(),
    ...(options.release && { done: release }),
    // A baseline may be older than `allocate`.
    ...(typeof comm.allocate === "function" && {
      transfer: {
        allocate: (bytes) => comm.allocate(bytes, { zero: false }),
        write: (message) => comm.write(message, { transfer: true }),
      },
    }),
    transports: comm.info.transports,
  });
  return {
    async listen(serve) {
      return (await listen(options.address, (comm) => serve(channelOf(comm)))).contactAddress;
    },
    connect: async (address) => channelOf(await connect(address)),
  };
}
