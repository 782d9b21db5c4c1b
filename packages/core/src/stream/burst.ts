/** This many messages in a row leave one by one; the rest of a burst shares writes. */
const UNBATCHED_MESSAGES = 8;

/**
 * Decides when a link flushes small messages. A request or a reply leaves at once. In a burst they
 * gather until the sender's code pauses, so that many share one write.
 */
export class BurstFlusher {
  readonly #flush: () => void;
  #sentInARow = 0;
  #scheduled = false;

  constructor(flush: () => void) {
    this.#flush = flush;
  }

  /** A message was buffered. */
  sent(): void {
    if (this.#scheduled) return;
    if (++this.#sentInARow <= UNBATCHED_MESSAGES) return this.#flush();
    this.#scheduled = true;
    process.nextTick(this.#endBurst);
  }

  /** The peer spoke, so this is a conversation. */
  received(): void {
    this.#sentInARow = 0;
  }

  readonly #endBurst = (): void => {
    this.#scheduled = false;
    this.#sentInARow = 0;
    this.#flush();
  };
}
