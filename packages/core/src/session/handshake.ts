import type { Frame, Link } from "../contract.ts";
import { isHostFrame, totalBytes } from "../memory/frames.ts";
import { deferred, type Deferred } from "../waits.ts";
import { admitGreeting } from "./greeting.ts";
import type { Consumer, Intake } from "./intake.ts";

/**
 * A link's first messages, each one short frame. The link is paused except while one is awaited.
 * Whatever arrives beyond them is kept for the session.
 */
export class Handshake implements Consumer {
  readonly #link: Link;
  readonly #intake: Intake;
  /** Rejects if the link fails, and resolves if the peer closes it. */
  readonly #stopped = deferred();
  readonly #arrived: Frame[][] = [];
  #waiter: Deferred<Uint8Array> | undefined;
  /** What the link has said is coming, beyond the messages that were awaited. */
  #announced: [frameCount: number, byteLength: number] | undefined;
  #outcome: { readonly error: unknown } | "ended" | undefined;
  #started = false;

  constructor(link: Link, intake: Intake) {
    this.#link = link;
    this.#intake = intake;
  }

  /** Starts the link, or resumes it, and gives the peer's next message. */
  async receive(): Promise<Uint8Array> {
    const early = this.#arrived.shift();
    if (early !== undefined) return onlyFrame(early);
    if (this.#outcome !== undefined) throw causeOf(this.#outcome);
    if (this.#announced !== undefined) admitGreeting(...this.#announced);
    const waiter = (this.#waiter = deferred<Uint8Array>());
    if (this.#started) this.#intake.resume();
    else {
      this.#started = true;
      this.#intake.start(this);
    }
    return waiter.promise;
  }

  /** Call `receive` first, and await one send before the next. Send errors are reported through `fail()`. */
  async send(frame: Uint8Array): Promise<void> {
    if (this.#outcome !== undefined) return;
    try {
      await this.during(this.#link.send([frame]));
    } catch (error) {
      this.fail(error);
    }
  }

  /** Waits for `work`, unless the link stops first. */
  async during(work: Promise<void> | undefined): Promise<void> {
    await Promise.race([work, this.#stopped.promise]);
  }

  /** Gives the session the link, and all that has happened on it since the last awaited message. */
  handOver(session: Consumer): void {
    this.#intake.consumer = session;
    for (const frames of this.#arrived) this.#intake.message(frames);
    if (this.#outcome === "ended") session.end();
    else if (this.#outcome !== undefined) session.fail(this.#outcome.error);
    else this.#intake.resume();
  }

  admit(frameCount: number, byteLength: number): void {
    if (this.#waiter !== undefined) admitGreeting(frameCount, byteLength);
    else this.#announced = [frameCount, byteLength];
  }

  message(frames: readonly Frame[]): void {
    if (this.#outcome !== undefined) return;
    const kept = frames.map((frame) => (isHostFrame(frame) ? Buffer.from(frame) : frame));
    this.#intake.drop(frames);
    this.#intake.pause();
    this.#announced = undefined;
    if (this.#waiter === undefined) this.#arrived.push(kept);
    else this.#waiter.resolve(onlyFrame(kept));
    this.#waiter = undefined;
  }

  end(): void {
    this.#outcome ??= "ended";
    this.#waiter?.reject(causeOf(this.#outcome));
    this.#stopped.resolve();
  }

  fail(error: unknown): void {
    this.#outcome ??= { error };
    this.#waiter?.reject(error);
    this.#stopped.reject(error);
  }
}

function onlyFrame(frames: readonly Frame[]): Uint8Array {
  admitGreeting(frames.every(isHostFrame) ? frames.length : 0, totalBytes(frames));
  return frames[0] as Uint8Array;
}

function causeOf(outcome: { readonly error: unknown } | "ended"): unknown {
  return outcome === "ended" ? new Error("the peer went away without closing") : outcome.error;
}
