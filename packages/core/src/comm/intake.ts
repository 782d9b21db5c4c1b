import { decodeMessage } from "../codec/decode.ts";
import { type CodecSession, isHostFrame, totalBytes } from "../codec/session.ts";
import type { Frame, Link, LinkReceiver } from "../contract.ts";
import { CommError } from "../errors.ts";
import { POOLED_BYTES, returnLoan } from "../memory/pool.ts";
import { CONTROL_BYTES, controlKind, GOODBYE, TAKING_IN } from "./control.ts";
import { admitGreeting, decodeGreeting, type Greeting } from "./greeting.ts";
import { type Ending, Inbox } from "./inbox.ts";

export interface IntakeEvents {
  greeted(greeting: Greeting): void;
  goodbye(): void;
  peerTakingIn(): void;
  ended(): void;
  failed(error: unknown): Ending;
}

/**
 * `greeting` expects the handshake; `held` keeps the link paused while it upgrades; `draining`
 * drops messages on the way to the peer's goodbye.
 */
type Phase = "greeting" | "held" | "open" | "draining";

/** The objects around a frame, however short it is. */
const FRAME_HEAP_BYTES = 200;

/** The receiving half of a comm: checks limits, decodes, and pauses the link when the inbox is full. */
export class Intake implements LinkReceiver {
  readonly inbox: Inbox;
  /** Set whenever anything arrives. */
  heard = false;
  /** Set whenever a message, or a part of one, is taken in. */
  tookIn = false;
  greeted = false;
  messageCount = 0;
  readonly #link: Link;
  readonly #session: CodecSession;
  readonly #events: IntakeEvents;
  readonly #allocated = new WeakSet<Uint8Array>();
  #phase: Phase = "greeting";
  #paused = false;

  constructor(link: Link, session: CodecSession, events: IntakeEvents) {
    this.#link = link;
    this.#session = session;
    this.#events = events;
    this.inbox = new Inbox(session.config.limits.receiveQueue, () => this.#resumeIfRoom());
  }

  get paused(): boolean {
    return this.#paused;
  }

  open(): void {
    if (this.#phase === "held") this.#phase = "open";
    this.#resumeIfRoom();
  }

  /** From now on messages are dropped. `linkAlive` asks to go on taking them from the link. */
  drain(linkAlive: boolean): void {
    this.#phase = "draining";
    if (linkAlive) this.#resumeIfRoom();
    else this.#paused = false;
  }

  admit(frameCount: number, byteLength: number): void {
    this.heard = true;
    if (this.#phase === "greeting") return admitGreeting(frameCount, byteLength);
    const { frames, messageSize } = this.#session.config.limits;
    if (frameCount > frames) throw overLimit(`${frameCount} frames`, "limits.frames", frames);
    if (byteLength > messageSize) {
      throw overLimit(`${byteLength} bytes`, "limits.message-size", messageSize);
    }
    // Pausing only when more data is announced lets a goodbye follow a message that fills the inbox.
    if (byteLength > CONTROL_BYTES && this.inbox.full) this.#pause();
  }

  allocate(byteLength: number): Uint8Array {
    const frame = this.#session.pool.allocate(byteLength);
    this.#allocated.add(frame);
    return frame;
  }

  async allocateDevice(byteLength: number): Promise<Frame> {
    const memory = this.#phase === "greeting" ? undefined : await this.#session.loadDeviceMemory();
    return memory === undefined ? this.allocate(byteLength) : memory.allocate(byteLength);
  }

  message(frames: readonly Frame[]): void {
    this.heard = true;
    try {
      if (this.#phase === "greeting") return this.#greet(frames);
      const control = this.#session.exactTypes ? controlKind(frames) : undefined;
      if (control === GOODBYE[1]) this.#events.goodbye();
      else if (control === TAKING_IN[1]) this.#events.peerTakingIn();
      else if (control === undefined && this.#phase !== "draining") this.#deliver(frames);
    } catch (error) {
      this.#events.failed(error);
    }
  }

  progress(): void {
    this.heard = this.tookIn = true;
  }

  end(): void {
    this.#events.ended();
  }

  fail(error: unknown): void {
    this.#events.failed(error);
  }

  #greet(frames: readonly Frame[]): void {
    admitGreeting(frames.length, totalBytes(frames));
    const greeting = decodeGreeting(frames);
    this.#pause();
    this.#phase = "held";
    this.greeted = true;
    this.#events.greeted(greeting);
  }

  #deliver(frames: readonly Frame[]): void {
    this.messageCount += 1;
    this.tookIn = true;
    const heapBytes = (frames.length - 1) * FRAME_HEAP_BYTES;
    const decoding = { session: this.#session, byteLength: totalBytes(frames), heapBytes };
    // Again, for links that learn a message's size only by receiving it.
    this.admit(frames.length, Math.max(decoding.byteLength, CONTROL_BYTES + 1));
    const message = decodeMessage(frames.length === 1 ? frames : this.#own(frames), decoding);
    const body = frames[0] as Uint8Array;
    if (body.length >= POOLED_BYTES && this.#allocated.has(body)) returnLoan(body.buffer);
    if (message instanceof Promise) {
      this.inbox.reserve(message, decoding, (error) => this.#events.failed(error));
    } else {
      this.inbox.push(message, decoding.byteLength + decoding.heapBytes);
    }
  }

  /** Copies the borrowed frames, except the first, which the message never views. */
  #own(frames: readonly Frame[]): Frame[] {
    return frames.map((frame, index) => {
      if (index === 0 || !isHostFrame(frame) || this.#allocated.has(frame)) return frame;
      const copy = this.#session.pool.allocate(frame.length);
      copy.set(frame);
      return copy;
    });
  }

  #pause(): void {
    if (this.#paused || this.#phase === "draining") return;
    this.#paused = true;
    this.#link.pause();
  }

  #resumeIfRoom(): void {
    if (!this.#paused || this.#phase === "held") return;
    if (this.#phase === "open" && this.inbox.full) return;
    this.#paused = false;
    try {
      this.#link.resume();
    } catch (error) {
      this.#events.failed(error);
    }
  }
}

function overLimit(claim: string, key: string, limit: number): CommError {
  return new CommError(
    "ERR_MESSAGE_TOO_LARGE",
    `The peer is sending a message of ${claim}, over the limit of ${limit}. Raise ${key}, or ` +
      "have it send smaller messages.",
  );
}
