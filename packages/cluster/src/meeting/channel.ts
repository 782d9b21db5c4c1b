import { quote } from "@commyard/core/internal";
import { MEET, type Notice, RENDEZVOUS_TYPE, type Request } from "../rendezvous/messages.ts";
import type { Network } from "../network.ts";
import { FAREWELL_MS, ignore } from "../waits.ts";
import { clusterError } from "../wording.ts";
import type { Greeted } from "./greet.ts";

/** One process's line to its group. */
export interface Channel {
  /** Requests take effect in call order. A failure is reported to `lost`. */
  send(request: Request): void;
  /** Delivers what was sent, within a short bound. Never rejects. */
  close(): Promise<void>;
}

export interface ChannelReceiver {
  notice(notice: Notice): void;
  lost(cause: unknown): void;
}

export type ChannelOpener = (receiver: ChannelReceiver) => Channel;

/** Picks the kind of channel that the peer calls for. It takes over the greeted comm. */
export async function channelOpener(
  peer: Greeted,
  name: string,
  network: Network,
): Promise<ChannelOpener> {
  const { type } = peer.identity;
  if (type === RENDEZVOUS_TYPE) return (receiver) => rendezvousChannel(peer, name, receiver);
  if (type === "Scheduler") {
    const { DaskChannel } = await import("./dask-channel.ts");
    return (receiver) => new DaskChannel(peer, name, network, receiver);
  }
  peer.comm.abort();
  throw clusterError(
    `${quote(peer.address)} is ${typeof type === "string" ? `a ${quote(type)}` : "something else"}, not a rendezvous or a Dask scheduler. Check the address.`,
  );
}

function rendezvousChannel({ comm }: Greeted, name: string, receiver: ChannelReceiver): Channel {
  const write = (message: unknown): void => void comm.write(message).catch(ignore);
  async function listen(): Promise<never> {
    for (;;) receiver.notice(await comm.read<Notice>());
  }
  write({ op: MEET, name, reply: false, close: true });
  listen().catch((error: unknown) => receiver.lost(error));
  return {
    send: write,
    close: () => comm.close({ signal: AbortSignal.timeout(FAREWELL_MS) }).catch(ignore),
  };
}
