import { setImmediate } from "node:timers";
import type { Encoding } from "../codec/context.ts";
import { abortedError } from "../errors.ts";
import { totalBytes } from "../memory/frames.ts";
import { Write } from "../session/outbox.ts";
import type { Session } from "../session/session.ts";
import { holdEventLoop, onAbort, releaseEventLoop } from "../waits.ts";

const SENT = Promise.resolve();
/** After about this many small writes one resolves a turn later, so that timers and I/O can run. */
const TURN_BUDGET = 1024;
const BYTES_PER_BUDGET_UNIT = 16_384;

/** The promises of a comm's `write`, which reads large buffers until they settle. */
export class Writes {
  readonly #session: Session;
  #budget = TURN_BUDGET;

  constructor(session: Session) {
    this.#session = session;
  }

  add(encoding: Encoding, signal: AbortSignal | undefined): Promise<void> {
    const { outbox, link } = this.#session;
    const startsNow = outbox.idle && encoding.preparations === undefined;
    encoding.holds?.take(encoding.frames, startsNow ? link.memory : undefined);
    const write = new Write(encoding, true);
    outbox.add(write);
    if (!write.settled) return this.#follow(write, signal);
    if (write.stage !== "sent") return Promise.reject(this.#session.ending!.report());
    return this.#isTurnDue(encoding) ? new Promise((resolve) => setImmediate(resolve)) : SENT;
  }

  #follow(write: Write, signal: AbortSignal | undefined): Promise<void> {
    const session = this.#session;
    holdEventLoop();
    return new Promise((resolve, reject) => {
      write.onSettled = (error) => {
        releaseEventLoop();
        unwatch?.();
        // Its signal may be the very one that ended the comm, by cancelling an earlier write.
        if (error !== undefined)
          reject(signal?.aborted ? abortedError("The write", signal) : error);
        else if (this.#isTurnDue(write.encoding)) setImmediate(resolve);
        else resolve();
      };
      let unwatch: (() => void) | undefined = undefined;
      unwatch = onAbort(signal, () => {
        const error = abortedError("The write", signal!);
        if (!session.outbox.withdraw(write, error)) session.fail(error);
      });
    });
  }

  #isTurnDue({ holds, frames, byteLength }: Encoding): boolean {
    // A frame that went by reference took no time. It is detached by now, and so counts as empty.
    const copied = holds?.transfer ? totalBytes(frames) : byteLength;
    this.#budget -= 1 + Math.floor(copied / BYTES_PER_BUDGET_UNIT);
    if (this.#budget > 0) return false;
    this.#budget = TURN_BUDGET;
    return true;
  }
}
