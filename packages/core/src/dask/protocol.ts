// Dask's own protocol: bare messages, no heartbeat, and the end of the link as its close.
import type { Config } from "../config/types.ts";
import { type Envelope, KIND } from "../session/envelope.ts";
import type { Terms } from "../session/protocol.ts";
import { daskDialect } from "./dialect.ts";

export function daskTerms({ limits }: Config): Terms {
  return {
    peer: "dask",
    dialect: daskDialect,
    envelope: new NoEnvelope(),
    closing: { saysGoodbye: false, halfClose: false, lossAtEnd },
    peerLimits: limits,
    pieces: false,
    features: {},
  };
}

class NoEnvelope implements Envelope {
  readonly headroom = 0;
  /** Dask confirms nothing, so this holds only until the first message. */
  allConfirmed = true;

  stamp(): void {
    this.allConfirmed = false;
  }

  open(): number {
    return KIND.message;
  }
}

function lossAtEnd(_peerSaidGoodbye: boolean, unsentBytes: number): string | undefined {
  return unsentBytes > 0 ? "the peer closed before it had taken every write" : undefined;
}
