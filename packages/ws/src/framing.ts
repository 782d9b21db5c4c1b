import { CommError, type LinkReceiver } from "@commyard/core/backend";

/*
 * Dask's framing: one WebSocket message with the frame count, then one for each frame. Between
 * commyard peers, a message with a frame too long for that has a count with the top bit set. Each
 * frame's length follows, then each frame's bytes, all cut into pieces. Words are u64 little-endian.
 */
const WORD = 8;
const IN_PIECES = 0x80;
/** An upper bound for the headers and control frames around one WebSocket message. */
const FRAMING_SLACK = 4096;

/** The WebSocket messages that carry `frames`, none longer than `pieceBytes` if that is given. */
export function toPayloads(frames: readonly Uint8Array[], pieceBytes = Infinity): Uint8Array[] {
  const count = toWords([frames.length]);
  if (frames.every((frame) => frame.length <= pieceBytes)) return [count, ...frames];
  count[WORD - 1] = IN_PIECES;
  const payloads: Uint8Array[] = [count];
  for (const part of [toWords(frames.map((frame) => frame.length)), ...frames]) {
    for (let at = 0; at < part.length;) payloads.push(part.subarray(at, (at += pieceBytes)));
  }
  return payloads;
}

function toWords(values: readonly number[]): Buffer {
  const words = Buffer.alloc(values.length * WORD);
  values.forEach((value, index) => words.writeUIntLE(value, index * WORD, 6));
  return words;
}

function readWord(bytes: Buffer, at: number): number {
  return bytes.readUInt32LE(at) + bytes.readUInt32LE(at + 4) * 2 ** 32;
}

/** The reverse of `toPayloads`. */
export class MessageAssembler {
  acceptsPieces = false;
  readonly #receiver: LinkReceiver;
  /** 0 between messages. */
  #frameCount = 0;
  #frames: Uint8Array[] = [];
  #byteLength = 0;
  /** For a message in pieces: what is being filled, first the lengths and then each frame. */
  #target: Uint8Array | undefined;
  #filled = 0;
  #lengths: number[] | undefined;

  constructor(receiver: LinkReceiver) {
    this.#receiver = receiver;
  }

  get betweenMessages(): boolean {
    return this.#frameCount === 0;
  }

  /**
   * Dask's framing is one WebSocket message with the frame count, then one for each frame. When a
   * frame is too long for that, a commyard peer sets the count's top bit. It then sends the frames'
   * lengths and their bytes, all cut into pieces. Words are u64 little-endian.
   */
  /** `pendingBytes` of the next WebSocket message have arrived. */
  progress(pendingBytes: number): void {
    this.#receiver.progress();
    if (pendingBytes <= FRAMING_SLACK) return;
    const known = this.#target === undefined ? this.#byteLength : 0;
    this.#receiver.admit(Math.max(this.#frameCount, 1), known + pendingBytes - FRAMING_SLACK);
  }

  push(payload: Buffer): void {
    if (this.betweenMessages) return this.#begin(payload);
    if (this.#target !== undefined) return this.#fill(this.#target, payload);
    this.#receiver.admit(this.#frameCount, (this.#byteLength += payload.length));
    if (this.#frames.push(payload) === this.#frameCount) this.#deliver();
  }

  #begin(payload: Buffer): void {
    if (payload.length !== WORD) throw badFraming(`${payload.length} bytes for a frame count`);
    const inPieces = this.acceptsPieces && payload[WORD - 1] === IN_PIECES;
    if (inPieces) payload[WORD - 1] = 0;
    const count = readWord(payload, 0);
    this.#receiver.admit(count, 0);
    if (count === 0) throw badFraming("a message with no frames");
    this.#frameCount = count;
    if (inPieces) this.#target = Buffer.alloc(count * WORD);
  }

  #fill(target: Uint8Array, piece: Buffer): void {
    if (piece.length > target.length - this.#filled) throw badFraming("more than it announced");
    target.set(piece, this.#filled);
    if ((this.#filled += piece.length) < target.length) return;
    if (this.#lengths === undefined) this.#lengths = this.#admitLengths(target as Buffer);
    else this.#frames.push(target);
    while (this.#lengths[this.#frames.length] === 0) this.#frames.push(new Uint8Array(0));
    const next = this.#lengths[this.#frames.length];
    this.#filled = 0;
    if (next === undefined) this.#deliver();
    else this.#target = this.#receiver.allocate(next);
  }

  #admitLengths(words: Buffer): number[] {
    const lengths = Array.from({ length: this.#frameCount }, (_, at) => readWord(words, at * WORD));
    const byteLength = lengths.reduce((sum, length) => sum + length, 0);
    this.#receiver.admit(this.#frameCount, byteLength);
    return lengths;
  }

  #deliver(): void {
    const frames = this.#frames;
    this.#frames = [];
    this.#frameCount = this.#byteLength = 0;
    this.#target = this.#lengths = undefined;
    this.#receiver.message(frames);
  }
}

function badFraming(what: string): CommError {
  return new CommError(
    "ERR_PROTOCOL",
    `The peer does not follow Dask's WebSocket framing: it sent ${what}. Check that the address belongs to commyard or Dask.`,
  );
}
