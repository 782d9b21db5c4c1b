/**
 * Flow control for both directions of a link. A sender may have at most a window's worth of cost
 * that the peer has not yet credited. The link decides what a message costs, and carries the grants.
 */
export class Credits {
  readonly #window: number;
  readonly #dueAt: number;
  /** Totals since the link opened, for what this end sends. */
  #spent = 0;
  #credited = 0;
  /** The same for what it receives. */
  #arrived = 0;
  #taken = 0;
  #granted = 0;
  #peerWaits = false;

  /** A grant is due once `dueAt` has been taken in since the last one. */
  constructor(window: number, dueAt = window / 4) {
    this.#window = window;
    this.#dueAt = dueAt;
  }

  /** How much more this end may send. */
  get available(): number {
    return this.#window - (this.#spent - this.#credited);
  }

  /** All that the peer has credited so far. */
  get credited(): number {
    return this.#credited;
  }

  /** All that this end has granted so far. */
  get granted(): number {
    return this.#granted;
  }

  get isGrantDue(): boolean {
    return this.#taken - this.#granted >= (this.#peerWaits ? 1 : this.#dueAt);
  }

  spend(cost: number): void {
    this.#spent += cost;
  }

  /** The peer has granted more. Gives false if that is more than was sent. */
  credit(amount: number): boolean {
    return (this.#credited += amount) <= this.#spent;
  }

  /** Something is arriving. Gives false if the peer has no credit for it. */
  admit(cost: number): boolean {
    return (this.#arrived += cost) - this.#granted <= this.#window;
  }

  /** Something that arrived has been passed on, so its room is free. */
  take(cost: number): void {
    this.#taken += cost;
  }

  /** The peer waits for credit, so all that has arrived is granted as soon as it is taken. */
  notePeerWaits(): void {
    this.#peerWaits = this.#arrived > this.#granted;
  }

  /** Gives the amount to send to the peer. */
  grant(): number {
    const amount = this.#taken - this.#granted;
    this.#granted = this.#taken;
    this.#peerWaits &&= this.#arrived > this.#granted;
    return amount;
  }
}
