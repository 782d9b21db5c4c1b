import { constants, isAscii } from "node:buffer";
import { malformed } from "../errors.ts";
import { HEAP_COST, type HeapBudget, tooMany } from "../heap-budget.ts";

/** Keys and names recur, and V8 is quicker with a string that it has met. */
const WORD_BYTES = 24;
const WORD_SLOTS = 1024;
const words = Array.from({ length: WORD_SLOTS }, () => "");

/** A call into Node costs as much as decoding this many bytes, so short strings share one. */
const SLICED_TEXT_BYTES = 128;
/** A string that is sliced from a window keeps all of it alive, so windows are short. */
const WINDOW_BYTES = 1024;
/** An input this short has too few strings to pay for a window. */
const SHORT_INPUT_BYTES = 256;
/** A longer string is counted before it is made, since it alone might not fit the heap. */
const LONG_TEXT_BYTES = 4096;

const float = new DataView(new ArrayBuffer(8));

/** Reads msgpack's scalars from untrusted bytes. Nothing that it returns views them. */
export class Input {
  readonly bytes: Uint8Array;
  at: number;
  readonly #heap: HeapBudget;
  #buffer: Buffer | undefined = undefined;
  /** A stretch of the bytes as Latin-1, and where it starts. */
  #window = "";
  #windowStart = 0;

  constructor(bytes: Uint8Array, start: number, heap: HeapBudget) {
    this.bytes = bytes;
    this.at = start;
    this.#heap = heap;
  }

  /** Throws unless `count` more bytes are there. */
  expect(count: number): void {
    if (this.at + count > this.bytes.length) throw malformed("its msgpack value is cut short");
  }

  /** Passes over `count` bytes, and gives where they start. */
  take(count: number): number {
    this.expect(count);
    return (this.at += count) - count;
  }

  byte(): number {
    return this.bytes[this.take(1)]!;
  }

  /** A big-endian integer of up to 4 bytes. */
  signed(width: number): number {
    const { bytes } = this;
    const start = this.take(width);
    let value = (bytes[start]! << 24) >> 24;
    for (let index = 1; index < width; index++) value = (value << 8) | bytes[start + index]!;
    return value;
  }

  unsigned(width: number): number {
    const value = this.signed(width);
    return width === 4 ? value >>> 0 : value & ((1 << (8 * width)) - 1);
  }

  float(width: 4 | 8): number {
    float.setInt32(0, this.signed(4));
    if (width === 4) return float.getFloat32(0);
    float.setInt32(4, this.signed(4));
    return float.getFloat64(0);
  }

  /** Gives a number where that is exact, unless `asBigInt`. */
  int64(isSigned: boolean, asBigInt: boolean): number | bigint {
    const high = isSigned ? this.signed(4) : this.unsigned(4);
    const low = this.unsigned(4);
    const value = high * 2 ** 32 + low;
    return !asBigInt && Number.isSafeInteger(value) ? value : (BigInt(high) << 32n) + BigInt(low);
  }

  text(length: number): string {
    if (length > SLICED_TEXT_BYTES) return this.#longText(length);
    if (this.bytes.length < SHORT_INPUT_BYTES) return this.word(length);
    const { bytes } = this;
    const start = this.take(length);
    const end = start + length;
    let allBits = 0;
    for (let at = start; at < end; at++) allBits |= bytes[at]!;
    this.#heap.charge(HEAP_COST.string + (allBits < 0x80 ? length : 2 * length));
    if (allBits >= 0x80) return this.#decode("utf8", start, end);
    if (end > this.#windowStart + this.#window.length) {
      this.#window = this.#decode("latin1", (this.#windowStart = start), start + WINDOW_BYTES);
    }
    return this.#window.slice(start - this.#windowStart, end - this.#windowStart);
  }

  /** As `text`, for one that is likely to have come before. */
  word(length: number): string {
    if (length > WORD_BYTES) return this.#longText(length);
    if (length === 0) return "";
    const { bytes } = this;
    const start = this.take(length);
    const mix = 17 * bytes[start]! + 131 * bytes[start + length - 1]!;
    const slot = (length + mix + 7 * bytes[start + (length >> 1)]!) & (WORD_SLOTS - 1);
    const known = words[slot]!;
    if (known.length === length) {
      let same = 0;
      while (same < length && known.charCodeAt(same) === bytes[start + same]) same++;
      if (same === length) return known;
    }
    this.#heap.charge(HEAP_COST.string + 2 * length);
    const word = this.#decode("utf8", start, start + length);
    // The comparison above holds only for ASCII, and no other text is as long as its UTF-8.
    if (word.length === length) words[slot] = word;
    return word;
  }

  #longText(length: number): string {
    const start = this.take(length);
    if (length > constants.MAX_STRING_LENGTH) {
      throw tooMany("bytes in one string", constants.MAX_STRING_LENGTH);
    }
    if (length <= LONG_TEXT_BYTES) {
      const text = this.#decode("utf8", start, this.at);
      this.#heap.charge(HEAP_COST.string + (text.length === length ? length : 2 * text.length));
      return text;
    }
    const ascii = isAscii(this.bytes.subarray(start, this.at));
    this.#heap.charge(HEAP_COST.string + (ascii ? length : 2 * length));
    return this.#decode(ascii ? "latin1" : "utf8", start, this.at);
  }

  #decode(encoding: "latin1" | "utf8", start: number, end: number): string {
    const { bytes } = this;
    this.#buffer ??= Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    // Node is quickest when it need not look the encoding up.
    return this.#buffer.toString(encoding === "utf8" ? undefined : encoding, start, end);
  }
}
