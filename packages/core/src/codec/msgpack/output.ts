import { Buffer } from "node:buffer";
import { allocateFresh } from "../../memory/fresh.ts";
import { CommError } from "../../errors.ts";
import { Unsendable } from "../errors.ts";

const ARENA_BYTES = 64 * 1024;
/** An arena that has grown beyond this serves only the message that needed it. */
const KEPT_ARENA_BYTES = 1024 * 1024;
/** Longer text is faster through Node's own encoder. */
const SHORT_TEXT = 31;
/** Text up to this length has at most 255 bytes. */
const MEDIUM_TEXT = 85;
const utf8 = new Uint8Array(3 * SHORT_TEXT);

/** Messages lie end to end in an arena, since a queued write keeps its bytes. */
class Arena {
  readonly bytes: Buffer;
  readonly memory: ArrayBufferLike;
  readonly view: DataView;
  readonly size: number = 0;
  used = 0;
  /** The last message, and where it starts. */
  last: Uint8Array | undefined = undefined;
  lastStart = 0;

  constructor(byteLength: number) {
    this.bytes = allocateFresh(byteLength);
    this.size = byteLength;
    this.memory = this.bytes.buffer;
    this.view = new DataView(this.memory);
  }
}

/** An Output takes it while it writes, since a getter may write a message of its own. */
let idleArena: Arena | undefined;

/** Lets the next message overwrite one that nothing reads any more, which keeps the cache warm. */
export function recycleOutput(message: unknown): void {
  if (idleArena === undefined || idleArena.last !== message) return;
  idleArena.used = idleArena.lastStart;
  idleArena.last = undefined;
}

/** Writes msgpack's scalars and headers. */
export class Output {
  readonly #maxBytes: number;
  #arena = idleArena ?? new Arena(ARENA_BYTES);
  #bytes = this.#arena.bytes;
  #start = this.#arena.used;
  #at = this.#start;
  #end = this.#arena.size;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
    idleArena = undefined;
  }

  /** The bytes written so far. */
  get length(): number {
    return this.#at - this.#start;
  }

  finish(): Uint8Array {
    const arena = this.#arena;
    arena.used = this.#at;
    arena.lastStart = this.#start;
    arena.last = new Uint8Array(arena.memory, this.#start, this.#at - this.#start);
    if (this.#end <= KEPT_ARENA_BYTES) idleArena = arena;
    return arena.last;
  }

  /** Leaves `count` bytes for the caller to fill, and gives their place in the arena. */
  reserve(count: number): number {
    if (this.#at + count > this.#end) this.#grow(count);
    return (this.#at += count) - count;
  }

  byte(value: number): void {
    const at = this.reserve(1);
    this.#bytes[at] = value;
  }

  raw(bytes: Uint8Array): void {
    const at = this.reserve(bytes.length);
    this.#bytes.set(bytes, at);
  }

  /** A type byte, and then the low `width` bytes of `value`, big-endian. */
  head(type: number, width: number, value: number): void {
    const at = this.reserve(1 + width);
    const bytes = this.#bytes;
    bytes[at] = type;
    if (width > 0) bytes[at + width] = value;
    if (width > 1) bytes[at + width - 1] = value >> 8;
    if (width > 2) bytes[at + width - 2] = value >> 16;
    if (width > 3) bytes[at + 1] = value >> 24;
  }

  /** Writes again, with another value, what `head` wrote when `length` was `offset`. */
  rewrite(offset: number, type: number, width: number, value: number): void {
    const end = this.#at;
    this.#at = this.#start + offset;
    this.head(type, width, value);
    this.#at = end;
  }

  /** The shortest of three forms with 8, 16 and 32 bits, whose type bytes follow `firstType`. */
  sized(firstType: number, value: number): void {
    if (value < 0x100) this.head(firstType, 1, value);
    else if (value < 0x10000) this.head(firstType + 1, 2, value);
    else this.head(firstType + 2, 4, value);
  }

  arrayHeader(count: number): void {
    if (count < 16) this.byte(0x90 + count);
    else if (count < 0x10000) this.head(0xdc, 2, count);
    else this.head(0xdd, 4, count);
  }

  mapHeader(count: number): void {
    if (count < 16) this.byte(0x80 + count);
    else if (count < 0x10000) this.head(0xde, 2, count);
    else this.head(0xdf, 4, count);
  }

  /** Lowers the count of the map header that was written when `length` was `offset`. */
  shrinkMap(offset: number, count: number): void {
    const type = this.#bytes[this.#start + offset]!;
    if (type < 0x90) this.rewrite(offset, 0x80 + count, 0, 0);
    else this.rewrite(offset, type, type === 0xde ? 2 : 4, count);
  }

  bin(bytes: Uint8Array): void {
    this.sized(0xc4, bytes.length);
    this.raw(bytes);
  }

  /** A bin of the text's code points, each of which is below 256. */
  latin1(text: string): void {
    this.sized(0xc4, text.length);
    const at = this.reserve(text.length);
    this.#bytes.write(text, at, text.length, "latin1");
  }

  /** An integer beyond 32 bits is an int 64 if `wideIntegers`, and otherwise a float. */
  number(value: number, wideIntegers: boolean): void {
    if (value >>> 0 === value && (value !== 0 || 1 / value > 0)) {
      if (value < 0x80) this.byte(value);
      else this.sized(0xcc, value);
    } else if ((value | 0) === value && value < 0) {
      if (value >= -0x20) this.byte(value);
      else if (value >= -0x80) this.head(0xd0, 1, value);
      else if (value >= -0x8000) this.head(0xd1, 2, value);
      else this.head(0xd2, 4, value);
    } else {
      const at = this.reserve(9);
      const { view } = this.#arena;
      if (wideIntegers && value !== 0 && Number.isSafeInteger(value)) {
        view.setUint8(at, value < 0 ? 0xd3 : 0xcf);
        view.setInt32(at + 1, Math.floor(value / 2 ** 32));
        view.setUint32(at + 5, value >>> 0);
      } else {
        view.setUint8(at, 0xcb);
        view.setFloat64(at + 1, value);
      }
    }
  }

  /** `value` must fit in 64 bits, signed or not. */
  int64(value: bigint): void {
    const at = this.reserve(9);
    this.#bytes[at] = value < 2n ** 63n ? 0xd3 : 0xcf;
    this.#arena.view.setBigUint64(at + 1, value);
  }

  text(text: string): void {
    const { length } = text;
    if (length > MEDIUM_TEXT) return this.#longText(text);
    if (length > SHORT_TEXT) return this.#mediumText(text);
    const head = this.reserve(1 + length);
    const bytes = this.#bytes;
    const start = head + 1;
    bytes[head] = 0xa0 + length;
    let allBits = 0;
    for (let index = 0; index < length; index++) {
      const code = text.charCodeAt(index);
      allBits |= code;
      bytes[start + index] = code;
    }
    if (allBits < 0x80) return;
    this.#at = head;
    this.#shortUnicode(text);
  }

  #shortUnicode(text: string): void {
    let size = 0;
    for (let index = 0; index < text.length; index++) {
      const point = text.codePointAt(index)!;
      if (point > 0xffff) index++;
      if (point < 0x80) utf8[size++] = point;
      else size = writeMultibyte(utf8, size, point);
    }
    if (size < 32) this.byte(0xa0 + size);
    else this.head(0xd9, 1, size);
    const start = this.reserve(size);
    const bytes = this.#bytes;
    for (let index = 0; index < size; index++) bytes[start + index] = utf8[index]!;
  }

  #mediumText(text: string): void {
    // Room for the worst case is taken, and what is not needed is given back.
    const head = this.reserve(2 + 3 * text.length);
    const size = this.#bytes.write(text, head + 2);
    if (size !== text.length && !text.isWellFormed()) throw loneSurrogate();
    this.#bytes[head] = 0xd9;
    this.#bytes[head + 1] = size;
    this.#at = head + 2 + size;
  }

  #longText(text: string): void {
    const size = Buffer.byteLength(text);
    if (size !== text.length && !text.isWellFormed()) throw loneSurrogate();
    this.sized(0xd9, size);
    const at = this.reserve(size);
    this.#bytes.write(text, at, size, size === text.length ? "latin1" : "utf8");
  }

  #grow(count: number): void {
    const { length } = this;
    // The limit ends the walk of a value that repeats its members without end.
    if (length > this.#maxBytes) {
      throw new CommError(
        "ERR_MESSAGE_TOO_LARGE",
        `Cannot send a message of more than ${this.#maxBytes} bytes. Raise limits.message-size ` +
          "at both ends, or send it in parts.",
      );
    }
    const arena = new Arena(Math.max(ARENA_BYTES, 2 * length + count));
    this.#bytes.copy(arena.bytes, 0, this.#start, this.#at);
    this.#arena = arena;
    this.#bytes = arena.bytes;
    this.#end = arena.size;
    this.#start = 0;
    this.#at = length;
  }
}

/** Writes a code point beyond ASCII as UTF-8, and gives the place after it. */
function writeMultibyte(bytes: Uint8Array, at: number, point: number): number {
  if (point >= 0xd800 && point < 0xe000) throw loneSurrogate();
  const tail = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  bytes[at++] = (0xff80 >> tail) | (point >> (6 * tail));
  for (let shift = 6 * (tail - 1); shift >= 0; shift -= 6) {
    bytes[at++] = 0x80 | ((point >> shift) & 0x3f);
  }
  return at;
}

export function loneSurrogate(): Unsendable {
  return new Unsendable(
    "its text has a lone surrogate, which UTF-8 cannot hold; use toWellFormed()",
  );
}
