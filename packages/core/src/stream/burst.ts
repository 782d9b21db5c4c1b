import { inMicrotask } from "../waits.ts";

/** This many messages in a row leave one by one; the rest of a burst shares writes. */
const UNBATCHED_MESSAGES = 8;
/** A loop over an async generator writes once in about five rounds of microtasks. */
const QUIET_ROUNDS = 8;

/**
 * Decides when a link flushes small messages. A request or a reply leaves at once. In a burst they
 * gather until the sender's code pauses, so that many share one write.
 */
export class BurstFlusher {
  readonly #flush: () => void;
  #sentInARow = 0;
  /** Above 0 during a burst. */
  #roundsLeft = 0;

  constructor(flush: () => void) {
    this.#flush = flush;
  }

  /** A message was buffered. */
  sent(): void {
    if (this.#roundsLeft === 0) {
      if (++this.#sentInARow <= UNBATCHED_MESSAGES) return this.#flush();
      // A tick would do, but test tools replace `process.nextTick`.
      inMicrotask(this.#watchBurst);
    }
    this.#roundsLeft = QUIET_ROUNDS;
  }

  /** The peer spoke, so this is a conversation. */
  received(): void {
    this.#sentInARow = 0;
  }

  readonly #watchBurst = (): void => {
    if (--this.#roundsLeft > 0) return inMicrotask(this.#watchBurst);
    this.#sentInARow = 0;
    this.#flush();
  };
}
