import * as core from "@commyard/core";
import { type Channel, type Message, serve } from "../channel.ts";

export * as trips from "../traffic.ts";

export interface CommyardOptions {
  readonly address: string;
  readonly release?: boolean;
}

export async function listen(options: CommyardOptions): Promise<string> {
  const listener = await core.listen(options.address, (comm) => serve(channelOf(comm, options)));
  return listener.contactAddress;
}

export async function connect(options: CommyardOptions, address: string): Promise<Channel> {
  return channelOf(await core.connect(address), options);
}

function channelOf(comm: core.Comm, { release }: CommyardOptions): Channel {
  return {
    write: (message) => comm.write(message),
    read: () => comm.read<Message>(),
    release: release ? core.release : undefined,
    // A trip reads only the bytes that it wrote.
    allocate: (bytes) => comm.allocate(bytes, { zero: false }),
    transfer: (message) => comm.write(message, { transfer: true }),
    transports: comm.info.transports,
  };
}
