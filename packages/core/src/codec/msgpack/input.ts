import { Buffer, constants, isAscii } from "node:buffer";
import { malformed } from "../errors.ts";
import { HEAP_COST, type HeapBudget, tooMany } from "../heap-budget.ts";

/** Keys and names recur, and V8 is quicker with a string that it has met. */
const WORD_BYTES = 24;
const WORD_SLOTS = 1024;
const words = Array<string>(WORD_SLOTS).fill("");
/** For each slot, a length and that many bytes. */
const wordBytes = new Uint8Array(WORD_SLOTS * (WORD_BYTES + 1));
/** To copy a short input here costs less than to make a Buffer of it. */
const SHORT_INPUT_BYTES = 512;
const shortInput = Buffer.alloc(SHORT_INPUT_BYTES);

/** A longer string is counted before it is made, since it alone might not fit the heap. */
const LONG_TEXT_BYTES = 4096;

const float = new DataView(new ArrayBuffer(8));

/** Reads msgpack's scalars from untrusted bytes. Nothing that it returns views them. */
export class Input {
  // A field that is first undefined loses its type in V8, and each use of it then needs a check.
  declare readonly bytes: Uint8Array;
  declare readonly heap: HeapBudget;
  at = 0;
  /** A copy of `bytes.length`, whose getter is a call until V8 has optimised the caller. */
  readonly end: number = 0;
  #buffer: Buffer | undefined = undefined;

  constructor(bytes: Uint8Array, start: number, heap: HeapBudget) {
    this.bytes = bytes;
    this.at = start;
    this.end = bytes.length;
    this.heap = heap;
  }

  /** Throws unless `count` more bytes are there. */
  expect(count: number): void {
    if (this.at + count > this.end) throw cutShort();
  }

  /** Passes over `count` bytes, and gives where they start. */
  take(count: number): number {
    const start = this.at;
    if ((this.at = start + count) > this.end) throw cutShort();
    return start;
  }

  byte(): number {
    const value = this.bytes[this.at++];
    if (value === undefined) throw cutShort();
    return value;
  }

  int32(): number {
    const { bytes } = this;
    const at = this.take(4);
    return (bytes[at]! << 24) | (bytes[at + 1]! << 16) | (bytes[at + 2]! << 8) | bytes[at + 3]!;
  }

  /** A big-endian integer of 1, 2 or 4 bytes. */
  unsigned(width: number): number {
    if (width === 4) return this.int32() >>> 0;
    return width === 1 ? this.byte() : (this.byte() << 8) | this.byte();
  }

  signed(width: number): number {
    const spareBits = 32 - 8 * width;
    return (this.unsigned(width) << spareBits) >> spareBits;
  }

  float(width: 4 | 8): number {
    float.setInt32(0, this.int32());
    if (width === 4) return float.getFloat32(0);
    float.setInt32(4, this.int32());
    return float.getFloat64(0);
  }

  /** Gives a number where that is exact, unless `asBigInt`. */
  int64(isSigned: boolean, asBigInt: boolean): number | bigint {
    const high = isSigned ? this.int32() : this.int32() >>> 0;
    const low = this.int32() >>> 0;
    const value = high * 2 ** 32 + low;
    return !asBigInt && Number.isSafeInteger(value) ? value : (BigInt(high) << 32n) + BigInt(low);
  }

  latin1(length: number): string {
    const start = this.take(length);
    this.heap.charge(HEAP_COST.string + length);
    return this.#decode("latin1", start, this.at);
  }

  text(length: number): string {
    if (length > WORD_BYTES) return this.#longText(length);
    if (length === 0) return "";
    const { bytes } = this;
    const start = this.take(length);
    const mix = 17 * bytes[start]! + 131 * bytes[start + length - 1]!;
    const slot = (length + mix + 7 * bytes[start + (length >> 1)]!) & (WORD_SLOTS - 1);
    const wordAt = slot * (WORD_BYTES + 1) + 1;
    if (wordBytes[wordAt - 1] === length) {
      let same = 0;
      while (same < length && wordBytes[wordAt + same] === bytes[start + same]) same++;
      if (same === length) return words[slot]!;
    }
    // Nothing may throw between the changes to a slot's word and to its bytes.
    this.heap.charge(HEAP_COST.string + 2 * length);
    const word = (words[slot] = this.#decode("utf8", start, start + length));
    wordBytes[wordAt - 1] = length;
    for (let index = 0; index < length; index++) wordBytes[wordAt + index] = bytes[start + index]!;
    return word;
  }

  #longText(length: number): string {
    const start = this.take(length);
    if (length > constants.MAX_STRING_LENGTH) {
      throw tooMany("bytes in one string", constants.MAX_STRING_LENGTH);
    }
    if (length <= LONG_TEXT_BYTES) {
      const text = this.#decode("utf8", start, this.at);
      this.heap.charge(HEAP_COST.string + (text.length === length ? length : 2 * text.length));
      return text;
    }
    const ascii = isAscii(this.bytes.subarray(start, this.at));
    this.heap.charge(HEAP_COST.string + (ascii ? length : 2 * length));
    return this.#decode(ascii ? "latin1" : "utf8", start, this.at);
  }

  #decode(encoding: "latin1" | "utf8", start: number, end: number): string {
    const { bytes } = this;
    // Node is quickest when it need not look the encoding up.
    const name = encoding === "utf8" ? undefined : encoding;
    if (this.end <= SHORT_INPUT_BYTES) {
      shortInput.set(bytes);
      return shortInput.toString(name, start, end);
    }
    this.#buffer ??= Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return this.#buffer.toString(name, start, end);
  }
}

function cutShort(): Error {
  return malformed("its msgpack value is cut short");
}
