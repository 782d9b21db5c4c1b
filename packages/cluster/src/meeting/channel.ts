import type { Notice, Request } from "../rendezvous/messages.ts";

/** One process's connection to its group. */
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
