import { violation } from "./wire.ts";

const WINDOW = 4 * 2 ** 20;
/** Added for each message, so that tiny ones cannot pile up either. */
const OVERHEAD = 256;

/** A message that is larger than the window takes all of it, and so travels alone. */
export function costOf(byteLength: number): number {
  return Math.min(byteLength + OVERHEAD, WINDOW);
}

/**
 * The credits of both directions. They bound what can arrive, so a link goes on reading while it is
 * paused, and still learns of released blocks, of credits and of the peer's death.
 */
export class Flow {
  /** What was sent, and the peer has not yet credited. */
  #sent = 0;
  /** What has arrived and is not yet credited, and the part of that which core has taken. */
  #arrived = 0;
  #taken = 0;
  #asked = false;

  allows(cost: number): boolean {
    return this.#sent + cost <= WINDOW;
  }

  spend(cost: number): void {
    this.#sent += cost;
  }

  credited(amount: number): void {
    if (amount > this.#sent) throw violation("it gave credit for more than was sent");
    this.#sent -= amount;
  }

  arriving(cost: number): void {
    if ((this.#arrived += cost) > WINDOW) throw violation("it sent more than it had credit for");
  }

  taken(cost: number): void {
    this.#taken += cost;
  }

  /** The peer waits, so all that has arrived is credited as soon as it is taken. */
  asked(): void {
    this.#asked = this.#arrived > 0;
  }

  get creditDue(): boolean {
    return this.#taken >= (this.#asked ? 1 : WINDOW / 4);
  }

  /** Gives the amount for a `credit` record. */
  grant(): number {
    const amount = this.#taken;
    this.#taken = 0;
    this.#arrived -= amount;
    this.#asked &&= this.#arrived > 0;
    return amount;
  }
}
