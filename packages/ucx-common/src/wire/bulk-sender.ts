import type { Frame } from "@commyard/core/backend";
import { allTransfers, type Endpoint, LANE } from "../native/endpoint.ts";

/** What one receive buffer of a private worker holds. */
export const BUFFER_BYTES = 32 * 1024;
/** A private worker sends a frame up to this size at once, and only announces a larger one. */
export const EAGER_BYTES = 128 * 1024;
/** A sender that may have filled this many of the peer's buffers waits until they are taken. */
const CONFIRM_AT_BUFFERS = 8;
export const MAX_UNMATCHED_BUFFERS: number = CONFIRM_AT_BUFFERS + EAGER_BYTES / BUFFER_BYTES;

/** Sends frames on the bulk lane, never more than a shared-memory peer has buffers for. */
export class BulkSender {
  readonly #endpoint: Pick<Endpoint, "send" | "sendConfirmed">;
  readonly #limit: number;
  #unconfirmedBuffers = 0;

  constructor(endpoint: Pick<Endpoint, "send" | "sendConfirmed">, sharesMemory: boolean) {
    this.#endpoint = endpoint;
    this.#limit = sharesMemory ? CONFIRM_AT_BUFFERS : Infinity;
  }

  /** One call at a time. */
  send(frames: readonly Frame[]): Promise<void> | undefined {
    const { sent, next } = this.#sendGroup(frames, 0);
    return next === frames.length ? sent : this.#sendRest(frames, sent, next);
  }

  async #sendRest(frames: readonly Frame[], sent: unknown, next: number): Promise<void> {
    await sent;
    while (next < frames.length) {
      ({ sent, next } = this.#sendGroup(frames, next));
      await sent;
    }
  }

  /** The peer receives in order, so confirming a group's last frame confirms all before it. */
  #sendGroup(frames: readonly Frame[], next: number): { sent?: Promise<void>; next: number } {
    const transfers: (Promise<void> | undefined)[] = [];
    for (let last = false; !last && next < frames.length;) {
      const frame = frames[next++]!;
      const { byteLength } = frame;
      this.#unconfirmedBuffers +=
        byteLength > EAGER_BYTES ? 1 : Math.ceil(byteLength / BUFFER_BYTES);
      last = this.#unconfirmedBuffers >= this.#limit;
      if (last) this.#unconfirmedBuffers = 0;
      transfers.push(this.#endpoint[last ? "sendConfirmed" : "send"](LANE.bulk, frame));
    }
    return { sent: transfers.length === 1 ? transfers[0] : allTransfers(transfers), next };
  }
}
