import type { Config } from "../config/types.ts";
import type { Frame, Link, LinkReceiver } from "../contract.ts";
import type { DeviceMemoryLoader } from "../device/types.ts";
import { isHostFrame, LARGE_BYTES } from "../memory/frames.ts";
import { leaseOf, lend, returnLease } from "../memory/lease.ts";
import { BufferPool } from "../memory/pool.ts";
import { tooLargeToTake } from "./limits.ts";

/** Takes a link's messages: first the handshake, and then the session. */
export interface Consumer extends Pick<LinkReceiver, "admit" | "message" | "end" | "fail"> {
  /** Without it, GPU frames land in host memory. */
  readonly loadDeviceMemory?: DeviceMemoryLoader;
  /** Memory for a frame that is a piece of a longer one. */
  placeFor?(byteLength: number, firstFrame: Uint8Array): Uint8Array | undefined;
}

/** Core's side of a link: limits, the memory that frames land in, and pausing. */
export class Intake implements LinkReceiver {
  readonly pool: BufferPool;
  consumer!: Consumer;
  /** Set whenever anything arrives. */
  heard = false;
  /** Set whenever a message, or a part of one, is taken in. */
  tookIn = false;
  paused = false;
  copiedBytes = 0;
  readonly #link: Link;
  readonly #limits: Config["limits"];
  /** Frames that the link has allocated or lent, and not yet delivered. */
  #outstanding = 0;

  constructor(link: Link, { limits }: Config) {
    this.pool = BufferPool.shared(limits.bufferPool);
    this.#link = link;
    this.#limits = limits;
  }

  start(consumer: Consumer): void {
    this.consumer = consumer;
    this.#link.start(this);
  }

  admit(frameCount: number, byteLength: number): void {
    this.heard = true;
    this.consumer.admit(frameCount, byteLength);
    this.#checkSize(frameCount, byteLength);
  }

  allocate(byteLength: number, firstFrame?: Uint8Array): Uint8Array {
    const place = firstFrame && this.consumer.placeFor?.(byteLength, firstFrame);
    if (place !== undefined) return place;
    const frame = this.pool.allocate(byteLength);
    leaseOf(frame.buffer)!.filler = frame;
    this.#outstanding++;
    return frame;
  }

  async allocateDevice(byteLength: number): Promise<Frame> {
    // A link that cannot send GPU memory would write into it as if it were the host's.
    const memory = this.#link.sendDevice && (await this.consumer.loadDeviceMemory?.());
    return memory === undefined ? this.allocate(byteLength) : memory.allocate(byteLength);
  }

  lend(buffer: ArrayBuffer): void {
    const { memory } = this.#link;
    (memory === undefined ? this.pool.adopt(buffer) : lend(buffer, memory)).filler = this;
    this.#outstanding++;
  }

  copied(byteLength: number): void {
    this.copiedBytes += byteLength;
  }

  message(frames: readonly Frame[]): void {
    this.heard = true;
    try {
      this.consumer.message(frames);
    } catch (error) {
      this.consumer.fail(error);
    }
  }

  progress(): void {
    this.heard = this.tookIn = true;
  }

  end(): void {
    this.consumer.end();
  }

  fail(error: unknown): void {
    this.consumer.fail(error);
  }

  pause(): void {
    if (this.paused) return;
    this.paused = true;
    this.#link.pause();
  }

  resume(): void {
    if (!this.paused) return;
    this.paused = false;
    try {
      this.#link.resume();
    } catch (error) {
      this.consumer.fail(error);
    }
  }

  /** Takes a message in. Copies the borrowed frames, except the first, which a message never views. */
  own(frames: readonly Frame[], byteLength: number): readonly Frame[] {
    this.#checkSize(frames.length, byteLength);
    this.tookIn = true;
    if (frames.length === 1) return frames;
    return frames.map((frame, index) => {
      if (index === 0 || !isHostFrame(frame) || this.#claim(frame)) return frame;
      if (frame.length >= LARGE_BYTES) this.copiedBytes += frame.length;
      const copy = this.pool.allocate(frame.length);
      copy.set(frame);
      return copy;
    });
  }

  /** Gives back the memory of the frames that were handed over and that `own` has not taken. */
  drop(frames: readonly Frame[]): void {
    for (let index = 0; index < frames.length && this.#outstanding > 0; index++) {
      const frame = frames[index]!;
      if (isHostFrame(frame) && this.#claim(frame)) returnLease(frame.buffer);
    }
  }

  #checkSize(frameCount: number, byteLength: number): void {
    const limits = this.#limits;
    if (frameCount <= limits.frames && byteLength <= limits.messageSize) return;
    throw tooLargeToTake(frameCount, byteLength, limits);
  }

  #claim(frame: Uint8Array): boolean {
    const lease = this.#outstanding > 0 ? leaseOf(frame.buffer) : undefined;
    if (lease === undefined || (lease.filler !== frame && lease.filler !== this)) return false;
    lease.filler = undefined;
    this.#outstanding--;
    return true;
  }
}
