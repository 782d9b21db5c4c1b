import type { LinkReceiver } from "../contract.ts";
import { CommError } from "../errors.ts";
import { LARGE_BYTES, readInt32 } from "../memory/frames.ts";
import { TURN_BYTES } from "./turn.ts";

const WORD = 8;
const PREFIX_BYTES = 2 * WORD;
/** With at least this much of a frame to come, it is read straight into place. */
const DIRECT_BYTES = 16 * 1024;
const NOTHING = new Uint8Array(0);

/** `admitted`: the lengths are known and accepted, and nothing is allocated yet. */
type Step = "prefix" | "lengths" | "admitted" | "frames";

/**
 * Cuts a byte stream into messages. Each has a word that a reader may ignore, the
 * frame count, each frame's length, and the frames. All words are 64-bit little-endian.
 */
export class FrameReader {
  /** While set, `push` stops before the next message's frames. */
  paused = false;
  /** The size of the last message whose lengths have been read. */
  messageBytes = 0;
  messageCount = 0;
  readonly #receiver: LinkReceiver;
  readonly #keepsChunks: boolean;
  #step: Step = "prefix";
  #frameCount = 0;
  #lengths: number[] = [];
  #lengthCount = 0;
  #frames: Uint8Array[] = [];
  /** Collects a prefix or a length that is split between chunks. */
  readonly #words = new Uint8Array(PREFIX_BYTES);
  #wordBytes = 0;
  /** The frame being filled, and how much of it is. */
  #frame: Uint8Array | undefined;
  #filled = 0;

  /** With `keepsChunks`, a chunk that is a large frame, and fills its ArrayBuffer, is not copied. */
  constructor(receiver: LinkReceiver, keepsChunks = false) {
    this.#receiver = receiver;
    this.#keepsChunks = keepsChunks;
  }

  get betweenMessages(): boolean {
    return this.#step === "prefix" && this.#wordBytes === 0;
  }

  /** Where the next bytes belong, if enough are to come to be worth a read of their own. */
  directTarget(): Uint8Array | undefined {
    const frame = this.#frame;
    if (frame === undefined || frame.length - this.#filled < DIRECT_BYTES) return undefined;
    return frame.subarray(this.#filled, this.#filled + TURN_BYTES);
  }

  /** `count` bytes were read into the last `directTarget`. */
  advance(count: number): void {
    this.#filled += count;
    this.#receiver.progress();
    if (this.#filled === this.#frame!.length) this.push(NOTHING, 0);
  }

  /** Reads `chunk` up to `end`, and gives how far it got before a pause. */
  push(chunk: Uint8Array, end: number): number {
    let at = 0;
    for (;;) {
      if (this.#step === "prefix" || this.#step === "lengths") {
        if (at === end || (this.paused && this.betweenMessages)) return at;
        at = this.#readWords(chunk, at, end);
      } else if (this.#step === "admitted") {
        if (this.paused) return at;
        at = this.#startFrames(chunk, at, end);
      } else {
        at = this.#fillFrames(chunk, at, end);
        if (this.#step === "frames") return at;
      }
    }
  }

  #readWords(chunk: Uint8Array, at: number, end: number): number {
    const wanted = this.#step === "prefix" ? PREFIX_BYTES : WORD;
    if (this.#wordBytes === 0 && end - at >= wanted) {
      this.#takeWords(chunk, at);
      return at + wanted;
    }
    while (at < end && this.#wordBytes < wanted) this.#words[this.#wordBytes++] = chunk[at++]!;
    if (this.#wordBytes === wanted) {
      this.#wordBytes = 0;
      this.#takeWords(this.#words, 0);
    }
    return at;
  }

  #takeWords(bytes: Uint8Array, at: number): void {
    if (this.#step === "prefix") {
      if (this.messageCount++ === 0) refuseOtherProtocols(bytes.subarray(at, at + PREFIX_BYTES));
      this.#frameCount = readWord(bytes, at + WORD);
      this.#receiver.admit(this.#frameCount, 0);
      if (this.#frameCount === 0)
        throw new CommError("ERR_PROTOCOL", "The peer sent a message with no frames.");
      this.#lengthCount = this.messageBytes = 0;
      this.#step = "lengths";
      return;
    }
    const length = readWord(bytes, at);
    this.messageBytes += length;
    if (this.#lengthCount++ === 0) this.#lengths = [length];
    else this.#lengths.push(length);
    if (this.#lengthCount < this.#frameCount) return;
    this.#step = "admitted";
    this.#receiver.admit(this.#frameCount, this.messageBytes);
  }

  #startFrames(chunk: Uint8Array, at: number, end: number): number {
    if (this.messageBytes > end - at) {
      this.#step = "frames";
      return at;
    }
    // The whole message is here, so it is lent as it lies.
    const { buffer, byteOffset } = chunk;
    const frames = this.#lengths.map(
      (length) => new Uint8Array(buffer, byteOffset + (at += length) - length, length),
    );
    this.#step = "prefix";
    this.#receiver.message(frames);
    return at;
  }

  #fillFrames(chunk: Uint8Array, at: number, end: number): number {
    const frames = this.#frames;
    while (frames.length < this.#frameCount) {
      const length = this.#lengths[frames.length]!;
      if (this.#frame === undefined && this.#keepsChunks && length >= LARGE_BYTES) {
        if (at === end) return at;
        if (at === 0 && end === length && chunk.buffer.byteLength === length) {
          // The first frame is only read, so it needs no owner.
          if (frames.push(chunk) > 1) this.#receiver.lend(chunk.buffer as ArrayBuffer);
          at = end;
          continue;
        }
      }
      const frame = (this.#frame ??= this.#allocate(length));
      const count = Math.min(end - at, length - this.#filled);
      if (count > 0) frame.set(chunk.subarray(at, (at += count)), this.#filled);
      this.#filled += count;
      if (this.#filled < length) {
        this.#receiver.progress();
        return at;
      }
      frames.push(frame);
      this.#frame = undefined;
      this.#filled = 0;
    }
    this.#frames = [];
    this.#step = "prefix";
    this.#receiver.message(frames);
    return at;
  }

  /** A short first frame is only read, so it needs no ArrayBuffer of its own. */
  #allocate(length: number): Uint8Array {
    const first = this.#frames[0];
    if (first === undefined && length < DIRECT_BYTES) return Buffer.allocUnsafe(length);
    return this.#receiver.allocate(length, first);
  }
}

function readWord(bytes: Uint8Array, at: number): number {
  const low = readInt32(bytes, at);
  const high = readInt32(bytes, at + 4);
  return low >= 0 && high === 0 ? low : (low >>> 0) + (high >>> 0) * 2 ** 32;
}

/** Names what a stranger most likely speaks. A handshake's first word is far too small to match. */
function refuseOtherProtocols(prefix: Uint8Array): void {
  const text = String.fromCharCode(...prefix);
  let guess: string | undefined;
  if (/^([A-Z]{3,7} [/*h]|CONNECT |HTTP\/)/.test(text)) guess = "HTTP or WebSocket";
  else if (text.startsWith("SSH-")) guess = "SSH";
  else if ((prefix[0] === 0x16 || prefix[0] === 0x15) && prefix[1] === 3 && prefix[2] !== 0) {
    guess = "TLS";
  }
  if (guess === undefined) return;
  throw new CommError(
    "ERR_PROTOCOL",
    `The peer seems to speak ${guess}, not commyard's framing. Check that both ends use the same ` +
      "scheme and port.",
  );
}
