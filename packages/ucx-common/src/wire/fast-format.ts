// The wire between two commyard peers. Records travel in batches, one UCX message each, and large
// frames follow on a lane of their own, straight from and into their buffers. All is little-endian.
//
//   batch    f64 credit: the cost of all that its sender has taken in so far
//            u32 number: how many batches its sender sent before; then records
//   record   u32 length, and a message's only frame
//          | u32 FRAMES, u32 count, for each frame {f64 length, u8 place}, the inline frames
//          | u32 INDIRECT, f64 length: a FRAMES record too long for a batch follows as a bulk frame
//          | u32 COMMIT: the message before, which had a GPU frame, stayed intact while it was read
//          | u32 END
//
// The low 16 bits of a bulk frame's UCX tag count the frames before it.
import { CommError, type Frame } from "@commyard/core/backend";
import { badFraming } from "./wire.ts";

export const FAST_WIRE_VERSION = 2;

export interface FastWireOptions {
  readonly sharesMemory: boolean;
}

export const BATCH_BYTES = 32 * 1024;
export const BATCH_NUMBER_AT = 8;
export const BATCH_HEADER_BYTES = 12;
export const RECORD = {
  frames: 2 ** 31,
  indirect: 2 ** 31 + 1,
  end: 2 ** 31 + 2,
  commit: 2 ** 31 + 3,
} as const;
export const INDIRECT_RECORD_BYTES = 12;

/** A sender waits while this much that it sent is not yet taken in. */
export const WINDOW_COST = 2 * 1024 * 1024;
/** What UCX spends, roughly, on holding one message for a reader. */
export const BATCH_COST = 1024;
/** A host frame goes in pieces of this size, so that a long transfer shows signs of life. */
const PIECE_BYTES = 64 * 1024 * 1024;
const INLINE_FRAME_BYTES = 24 * 1024;
const INLINE_TOTAL_BYTES = 64 * 1024 * 1024;
/** Room for the inline frames and a table of any workable length. */
export const MAX_RECORD_BYTES = 4 * INLINE_TOTAL_BYTES;
const ENTRY_BYTES = 9;
const PLACE = { inline: 0, bulk: 1, device: 2 } as const;

export function outOfSequence(detail: string): CommError {
  return new CommError(
    "ERR_PROTOCOL",
    `UCX lost, repeated or reordered data from the peer: ${detail}. The messages that were read ` +
      "are intact, and no later one was delivered. Connect again, and resend the rest.",
  );
}

/** One large message must not use up the window: its sender waits for it anyway. */
export function bulkCost(byteLength: number): number {
  return Math.min(byteLength, WINDOW_COST / 8);
}

export function piecesOf(frame: Frame): Frame[] {
  if (!ArrayBuffer.isView(frame) || frame.length <= PIECE_BYTES) return [frame];
  const count = Math.ceil(frame.length / PIECE_BYTES);
  return Array.from({ length: count }, (_, index) =>
    frame.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES),
  );
}

export class Bytes {
  readonly array: Uint8Array;
  readonly view: DataView;
  readonly #buffer: ArrayBufferLike;
  readonly #offset: number;

  constructor(array: Uint8Array) {
    this.array = array;
    this.#buffer = array.buffer;
    this.#offset = array.byteOffset;
    this.view = new DataView(this.#buffer, this.#offset, array.length);
  }

  /** A view, at half the cost of `subarray`. The caller has checked that it lies within. */
  part(at: number, length: number): Uint8Array {
    return new Uint8Array(this.#buffer, this.#offset + at, length);
  }
}

export interface FramesRecord {
  readonly frames: readonly Frame[];
  readonly places: readonly number[];
  readonly byteLength: number;
  /** The pieces that follow on the bulk lane. */
  readonly bulk: readonly Frame[];
  /**
   * The peer reads GPU memory directly, and nothing stops it when a sender aborts and reuses that
   * memory. So it holds the message back until the sender has seen the read end, and says so.
   */
  readonly needsCommit: boolean;
}

export function planRecord(frames: readonly Frame[]): FramesRecord {
  const bulk: Frame[] = [];
  let byteLength = 8 + ENTRY_BYTES * frames.length;
  const places = frames.map((frame) => {
    const onHost = ArrayBuffer.isView(frame);
    if (onHost && frame.length <= INLINE_FRAME_BYTES && byteLength < INLINE_TOTAL_BYTES) {
      byteLength += frame.length;
      return PLACE.inline;
    }
    if (frame.byteLength > 0) bulk.push(...piecesOf(frame));
    return onHost ? PLACE.bulk : PLACE.device;
  });
  return { frames, places, byteLength, bulk, needsCommit: places.includes(PLACE.device) };
}

export function writeRecord({ frames, places }: FramesRecord, target: Bytes, at: number): void {
  target.view.setUint32(at, RECORD.frames, true);
  target.view.setUint32(at + 4, frames.length, true);
  let entryAt = at + 8;
  let dataAt = entryAt + ENTRY_BYTES * frames.length;
  frames.forEach((frame, index) => {
    target.view.setFloat64(entryAt, frame.byteLength, true);
    target.view.setUint8(entryAt + 8, places[index]!);
    entryAt += ENTRY_BYTES;
    if (places[index] !== PLACE.inline) return;
    target.array.set(frame as Uint8Array, dataAt);
    dataAt += frame.byteLength;
  });
}

/** A frame that follows on the bulk lane. */
export interface AwaitedFrame {
  readonly byteLength: number;
  readonly onDevice: boolean;
}

/** Reads an untrusted FRAMES record that must lie before `end`. Inline frames are views of `source`. */
export function readRecord(
  source: Bytes,
  at: number,
  end: number,
): { parts: (Uint8Array | AwaitedFrame)[]; next: number } {
  const count = at + 8 <= end ? source.view.getUint32(at + 4, true) : 0;
  let dataAt = at + 8 + ENTRY_BYTES * count;
  if (count === 0 || dataAt > end) throw badFraming("a frame table is cut short");
  const parts: (Uint8Array | AwaitedFrame)[] = [];
  for (let entryAt = at + 8; parts.length < count; entryAt += ENTRY_BYTES) {
    const byteLength = readLength(source, entryAt);
    const place = source.view.getUint8(entryAt + 8);
    if (place !== PLACE.inline) parts.push({ byteLength, onDevice: place === PLACE.device });
    else parts.push(source.array.subarray(dataAt, (dataAt += byteLength)));
    if (dataAt > end) throw badFraming("a frame is cut short");
  }
  return { parts, next: dataAt };
}

export function readLength(source: Bytes, at: number): number {
  const length = source.view.getFloat64(at, true);
  if (Number.isSafeInteger(length) && length >= 0) return length;
  throw badFraming("a length is not a whole number");
}
