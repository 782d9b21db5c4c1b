import { messageOf } from "@commyard/core/backend";
import type { Id, Native } from "./addon.ts";
import type { Output } from "./output.ts";
import { RECORD, REGION_HAS, REGION_HEADER_BYTES, RING_BYTES, violation } from "./wire.ts";

export type Agreement =
  | { readonly ownRegion: Id; readonly peerRegion: Id; readonly rings: boolean }
  /** Why the comm stays on the socket. */
  | { readonly obstacle: string };

/** The exchange of regions: each end sends its own, and then says whether it mapped the other's. */
export class Sharing {
  readonly #native: Native;
  readonly #channel: Id;
  readonly #output: Output;
  #settle: ((agreement: Agreement) => void) | undefined;
  #ownRegion: Id = 0;
  #peerRegion: Id = 0;
  #peerHas: number | undefined;
  #obstacle: string | undefined;
  #awaitsReady = false;

  constructor(native: Native, channel: Id, output: Output) {
    this.#native = native;
    this.#channel = channel;
    this.#output = output;
  }

  /** `settle` runs before any later record is read. */
  begin(arenaBytes: number, settle: (agreement: Agreement) => void): void {
    this.#settle = settle;
    try {
      const byteLength = REGION_HEADER_BYTES + RING_BYTES + arenaBytes;
      this.#ownRegion = this.#native.shareRegion(this.#channel, byteLength);
    } catch (error) {
      this.#obstacle = `this end could not make its memory (${messageOf(error)})`;
    }
    const has = this.#obstacle === undefined ? REGION_HAS.file | REGION_HAS.ring : 0;
    this.#output.signal(RECORD.region, has);
    if (this.#peerHas !== undefined) this.#answer(this.#peerHas);
  }

  /** The peer may be ahead. Its memory is not touched until this end has begun too. */
  onRegion(has: number): void {
    if (this.#peerHas !== undefined) throw violation("it sent a second region");
    this.#peerHas = has;
    if (this.#settle !== undefined) this.#answer(has);
  }

  onReady(accepted: boolean): void {
    if (!this.#awaitsReady) throw violation("it said that it was ready out of turn");
    this.#awaitsReady = false;
    if (!accepted) this.#obstacle ??= "the peer could not map this end's memory";
    if (this.#obstacle !== undefined) {
      this.abandon();
      return this.#settle!({ obstacle: this.#obstacle });
    }
    const rings = (this.#peerHas! & REGION_HAS.ring) !== 0;
    if (rings) this.#native.useRings(this.#channel);
    const agreement = { ownRegion: this.#ownRegion, peerRegion: this.#peerRegion, rings };
    this.#ownRegion = this.#peerRegion = 0;
    this.#settle!(agreement);
  }

  /** Drops the regions, unless an agreement has handed them on. */
  abandon(): void {
    this.#native.dropRegion(this.#ownRegion);
    this.#native.dropRegion(this.#peerRegion);
  }

  #answer(peerHas: number): void {
    if ((peerHas & REGION_HAS.file) === 0) this.#obstacle ??= "the peer has no shared memory";
    else {
      try {
        this.#peerRegion = this.#native.mapPeerRegion(this.#channel);
      } catch (error) {
        this.#obstacle ??= `the peer's memory could not be mapped (${messageOf(error)})`;
      }
    }
    this.#awaitsReady = true;
    this.#output.signal(RECORD.ready, this.#obstacle === undefined ? 1 : 0);
  }
}
