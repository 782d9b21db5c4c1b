// How a message lies in WebSocket messages, which are called payloads here.
import { CommError, type LinkReceiver } from "@commyard/core/backend";
import { FrameReader, headerBytes, writeHeader } from "@commyard/core/internal";

const WORD = 8;
/** A message up to this size is copied, so that its sender need not wait. */
export const COPIED_BYTES = 16 * 1024;
/** The library joins a payload's chunks, and a short one is still in the cache for the next copy. */
const PIECE_BYTES = 256 * 1024;

export interface Framing {
  readonly betweenMessages: boolean;
  /** What the message that is arriving has brought so far, if its size is not known yet. */
  readonly unannouncedBytes: number;
  /** While set, `push` may stop before a message. */
  paused: boolean;
  /** The payloads of a message that `isShort`, up to `COPIED_BYTES`, do not view its frames. */
  cut(frames: readonly Uint8Array[], isShort: boolean): Uint8Array[];
  /** Gives how many of the payload's bytes it took. */
  push(payload: Buffer, length: number): number;
}

/** Dask's: one payload with the frame count, as u64 little-endian, and then one for each frame. */
export class DaskFraming implements Framing {
  unannouncedBytes = 0;
  paused = false;
  readonly #receiver: LinkReceiver;
  /** 0 between messages. */
  #frameCount = 0;
  #frames: Uint8Array[] = [];

  constructor(receiver: LinkReceiver) {
    this.#receiver = receiver;
  }

  get betweenMessages(): boolean {
    return this.#frameCount === 0;
  }

  cut(frames: readonly Uint8Array[], isShort: boolean): Uint8Array[] {
    const count = Buffer.alloc(WORD);
    count.writeUInt32LE(frames.length);
    return [count, ...(isShort ? frames.map((frame) => Buffer.from(frame)) : frames)];
  }

  push(payload: Buffer, length: number): number {
    if (this.betweenMessages) this.#begin(payload);
    else {
      this.#receiver.admit(this.#frameCount, (this.unannouncedBytes += length));
      const isOwnBuffer = length > COPIED_BYTES && payload.buffer.byteLength === length;
      if (isOwnBuffer && this.#frames.length > 0)
        this.#receiver.lend(payload.buffer as ArrayBuffer);
      if (this.#frames.push(payload) === this.#frameCount) this.#deliver();
    }
    return length;
  }

  #begin(payload: Buffer): void {
    if (payload.length !== WORD) throw badFraming(`${payload.length} bytes for a frame count`);
    const count = Number(payload.readBigUInt64LE());
    this.#receiver.admit(count, 0);
    if (count === 0) throw badFraming("a message with no frames");
    this.#frameCount = count;
  }

  #deliver(): void {
    const frames = this.#frames;
    this.#frames = [];
    this.#frameCount = this.unannouncedBytes = 0;
    this.#receiver.message(frames);
  }
}

/** Between commyard peers the payloads make one stream of bytes, in the framing of tcp://. */
export class StreamFraming extends FrameReader implements Framing {
  readonly unannouncedBytes = 0;
  readonly #payloadBytes: number;

  /** A frame of up to `payloadBytes` goes as one payload, which the peer's program then gets. */
  constructor(receiver: LinkReceiver, payloadBytes: number) {
    super(receiver, true);
    this.#payloadBytes = payloadBytes;
  }

  cut(frames: readonly Uint8Array[]): Uint8Array[] {
    let size = headerBytes(frames);
    let joined = 0;
    for (let room = COPIED_BYTES; joined < frames.length; size += frames[joined++]!.length) {
      if ((room -= frames[joined]!.length) < 0) break;
    }
    const head = Buffer.allocUnsafe(size);
    for (let index = 0, at = writeHeader(head, 0, frames); index < joined; index++) {
      head.set(frames[index]!, at);
      at += frames[index]!.length;
    }
    const longest = this.#payloadBytes;
    if (joined === frames.length && size <= longest) return [head];
    const payloads: Uint8Array[] = [];
    for (const part of [head, ...frames.slice(joined)]) {
      const step = part.length <= longest ? longest : Math.min(longest, PIECE_BYTES);
      for (let at = 0; at < part.length;) payloads.push(part.subarray(at, (at += step)));
    }
    return payloads;
  }
}

function badFraming(what: string): CommError {
  return new CommError(
    "ERR_PROTOCOL",
    `The peer does not follow Dask's WebSocket framing: it sent ${what}. Check that the address belongs to commyard or Dask.`,
  );
}
