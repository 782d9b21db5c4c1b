import type { Key } from "../keys.ts";

/** The opcodes that are written, under the names that Python's pickletools has for them. */
export const OP = {
  APPENDS: 0x65,
  ADDITEMS: 0x90,
  BINGET: 0x68,
  BINPUT: 0x71,
  EMPTY_DICT: 0x7d,
  EMPTY_LIST: 0x5d,
  EMPTY_SET: 0x8f,
  EMPTY_TUPLE: 0x29,
  MARK: 0x28,
  NEWFALSE: 0x89,
  NEWOBJ_EX: 0x92,
  NEWTRUE: 0x88,
  NEXT_BUFFER: 0x97,
  NONE: 0x4e,
  POP: 0x30,
  REDUCE: 0x52,
  SETITEMS: 0x75,
  TUPLE: 0x74,
} as const;

const PROTOCOL_5 = Uint8Array.of(0x80, 5);
const STOP = Uint8Array.of(0x2e);

/** Makes a whole pickle of the opcodes that push its value. */
export function wholePickle(...parts: Uint8Array[]): Buffer {
  return Buffer.concat([PROTOCOL_5, ...parts, STOP]);
}

/** Writes opcodes of pickle protocol 5. Text is always a counted string, and never source or a name. */
export class PickleWriter {
  #buffer = Buffer.allocUnsafe(256);
  #length = 0;

  get written(): Buffer {
    return this.#buffer.subarray(0, this.#length);
  }

  op(...bytes: number[]): this {
    let at = this.#reserve(bytes.length);
    for (const byte of bytes) this.#buffer[at++] = byte;
    return this;
  }

  /** Adds opcodes that another writer wrote. */
  raw(bytes: Uint8Array): this {
    const at = this.#reserve(bytes.length);
    this.#buffer.set(bytes, at);
    return this;
  }

  text(text: string): this {
    const length = Buffer.byteLength(text);
    const at = this.#counted(0x58, 4, length); // BINUNICODE
    this.#buffer.write(text, at);
    return this;
  }

  bytes(bytes: Uint8Array, pythonType: "bytes" | "bytearray" = "bytes"): this {
    const at = this.#counted(pythonType === "bytes" ? 0x8e : 0x96, 8, bytes.length); // BINBYTES8, BYTEARRAY8
    this.#buffer.set(bytes, at);
    return this;
  }

  /** A whole number becomes an int, as it does in a message. */
  number(value: number | bigint): this {
    if (typeof value === "number" && Object.is(value, value | 0)) {
      const at = this.op(0x4a).#reserve(4); // BININT
      this.#buffer.writeInt32LE(value, at);
    } else if (typeof value === "bigint" || (Number.isSafeInteger(value) && value !== 0)) {
      const width = (BigInt(value).toString(16).length >> 1) + 1;
      const hex = BigInt.asUintN(8 * width, BigInt(value)).toString(16);
      const at = this.#counted(0x8b, 4, width); // LONG4
      this.#buffer.set(Buffer.from(hex.padStart(2 * width, "0"), "hex").reverse(), at);
    } else {
      const at = this.op(0x47).#reserve(8); // BINFLOAT
      this.#buffer.writeDoubleBE(value, at);
    }
    return this;
  }

  key(key: Key): this {
    if (typeof key === "string") return this.text(key);
    if (typeof key === "number") return this.number(key);
    return this.tuple(() => key.forEach((part) => this.key(part)));
  }

  /** Pushes a class or function that this package names. */
  global(module: string, name: string): this {
    return this.text(module).text(name).op(0x93); // STACK_GLOBAL
  }

  tuple(writeItems: () => unknown): this {
    this.op(OP.MARK);
    writeItems();
    return this.op(OP.TUPLE);
  }

  list(writeItems: () => unknown): this {
    this.op(OP.EMPTY_LIST, OP.MARK);
    writeItems();
    return this.op(OP.APPENDS);
  }

  /** `writeEntries` writes keys and values in turn. */
  dict(writeEntries: () => unknown): this {
    this.op(OP.EMPTY_DICT, OP.MARK);
    writeEntries();
    return this.op(OP.SETITEMS);
  }

  /** Calls what was pushed last. */
  call(writeArgs: () => unknown): this {
    return this.tuple(writeArgs).op(OP.REDUCE);
  }

  /** Pickle has no call with keywords, but it can construct a `partial` with them and call that. */
  callWithKeywords(writeFunctionAndArgs: () => unknown, writeDict: () => unknown): this {
    this.global("functools", "partial").tuple(writeFunctionAndArgs);
    writeDict();
    return this.op(OP.NEWOBJ_EX, OP.EMPTY_TUPLE, OP.REDUCE);
  }

  /** Writes an opcode and a length, and gives the place for that many bytes. */
  #counted(opcode: number, width: 4 | 8, length: number): number {
    const at = this.op(opcode).#reserve(width + length);
    if (width === 4) this.#buffer.writeUInt32LE(length, at);
    else this.#buffer.writeBigUInt64LE(BigInt(length), at);
    return at + width;
  }

  #reserve(length: number): number {
    const at = this.#length;
    if (at + length > this.#buffer.length) {
      const larger = Buffer.allocUnsafe(Math.max(2 * this.#buffer.length, at + length));
      this.#buffer.copy(larger, 0, 0, at);
      this.#buffer = larger;
    }
    this.#length += length;
    return at;
  }
}
