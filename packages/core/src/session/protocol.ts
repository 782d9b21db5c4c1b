// What differs between kinds of peer. The handshake chooses one, and nothing asks again.
import type { Dialect } from "../codec/message.ts";
import type { CommInfo } from "../comm/types.ts";
import type { Config } from "../config/types.ts";
import type { Envelope } from "./envelope.ts";
import type { Features, Greeting } from "./greeting.ts";
import type { SizeLimits } from "./limits.ts";

export interface PeerProtocol {
  /** Whether the peer that sent this greeting speaks it. */
  recognises(greeting: Greeting): boolean;
  /** Throws if the two ends cannot talk. `features` are those that this program offered. */
  agree(greeting: Greeting, features: Features, config: Config): Terms | Promise<Terms>;
}

/** What the two ends of one comm have agreed on. */
export interface Terms {
  readonly peer: CommInfo["peer"];
  readonly dialect: Dialect;
  readonly envelope: Envelope;
  readonly closing: ClosingRule;
  /** How often the peer wants heartbeats. 0 if it has them off, and nothing if it has none. */
  readonly heartbeatMs?: number;
  readonly peerLimits: SizeLimits;
  /** Whether a large message may travel in pieces. */
  readonly pieces: boolean;
  /** The peer's registered types, or nothing if it cannot have any. */
  readonly peerTypes?: readonly string[] | undefined;
  /** The peer's value for each of the program's own features that both ends offered. */
  readonly features: Features;
}

export interface ClosingRule {
  /** Each end says goodbye, and the link closes once both have. Otherwise it just closes. */
  readonly saysGoodbye: boolean;
  /** One end may stop writing and go on reading. */
  readonly halfClose: boolean;
  /** Why the end of the link is a loss, or nothing if it is the peer's way to close. */
  lossAtEnd(peerSaidGoodbye: boolean, unsentBytes: number): string | undefined;
}
