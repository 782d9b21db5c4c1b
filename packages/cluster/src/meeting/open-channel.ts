import { quote } from "@commyard/core/backend";
import { CLOSE_WAIT_MS, ignore } from "../deadline.ts";
import { MEET, type Notice, RENDEZVOUS_TYPE } from "../rendezvous/messages.ts";
import { clusterError } from "../wording.ts";
import type { Channel, ChannelOpener, ChannelReceiver } from "./channel.ts";
import type { Located } from "./locate.ts";

/** Picks the kind of channel that the peer calls for. It takes over the greeted comm. */
export async function channelOpener(peer: Located, name: string): Promise<ChannelOpener> {
  const { type } = peer.identity;
  if (type === RENDEZVOUS_TYPE) return (receiver) => rendezvousChannel(peer, name, receiver);
  if (type === "Scheduler") {
    const { DaskChannel } = await import("./dask-channel.ts");
    return (receiver) => new DaskChannel(peer, name, peer.network, receiver);
  }
  peer.comm.abort();
  throw clusterError(
    `${quote(peer.address)} is ${typeof type === "string" ? `a ${quote(type)}` : "something else"}, not a rendezvous or a Dask scheduler. Check the address.`,
  );
}

function rendezvousChannel({ comm }: Located, name: string, receiver: ChannelReceiver): Channel {
  const write = (message: unknown): void => void comm.write(message).catch(ignore);
  async function listen(): Promise<never> {
    for (;;) receiver.notice(await comm.read<Notice>());
  }
  write({ op: MEET, name, reply: false, close: true });
  listen().catch((error: unknown) => receiver.lost(error));
  return {
    send: write,
    close: () => comm.close({ signal: AbortSignal.timeout(CLOSE_WAIT_MS) }).catch(ignore),
  };
}
