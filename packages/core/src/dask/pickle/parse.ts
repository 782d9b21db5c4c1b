import { isUtf8 } from "node:buffer";
import type { Budget } from "./host.ts";
import { narrowInteger, NONE, PickleNode } from "./node.ts";

/** An estimate that covers a node, its place in the memo, and the value that it becomes. */
const NODE_BYTES = 256;
const SLOT_BYTES = 16;
const HEAP_STEP_BYTES = 1 << 20;
/** V8 aborts the process for an array, a Map or a Set that is much longer. */
const MAX_ITEMS = 2 ** 24;
const MAX_INTEGER_BYTES = 1 << 16;

/** Reads a pickle of protocol 4 or 5. `buffers` are those that it keeps out of band. */
export function parsePickle(
  pickle: Uint8Array,
  buffers: readonly Uint8Array[],
  budget: Budget,
): unknown {
  return new Parser(pickle, buffers, budget).run();
}

class Parser {
  readonly #bytes: Buffer;
  readonly #buffers: Iterator<Uint8Array>;
  readonly #budget: Budget;
  readonly #memo: unknown[] = [];
  /** Its first `#height` slots are in use. It never shrinks, since growing again is what costs. */
  readonly #stack: unknown[] = [];
  #height = 0;
  /** The height at the latest MARK, below which nothing may be taken, and at those before it. */
  #floor = 0;
  readonly #outerFloors: number[] = [];
  #at = 0;
  #heapBytes = 0;

  constructor(pickle: Uint8Array, buffers: readonly Uint8Array[], budget: Budget) {
    this.#bytes = Buffer.from(pickle.buffer, pickle.byteOffset, pickle.byteLength);
    this.#buffers = buffers.values();
    this.#budget = budget;
  }

  run(): unknown {
    for (;;) {
      const opcode = this.#bytes[this.#skip(1)]!;
      if (opcode === 0x2e) return this.#pop(); // STOP
      const value = this.#step(opcode);
      if (value !== undefined) this.#stack[this.#height++] = value;
      this.#heapBytes += value instanceof PickleNode ? NODE_BYTES : SLOT_BYTES;
      if (this.#heapBytes > HEAP_STEP_BYTES) this.#reportHeap();
    }
  }

  /** Gives the value that the opcode pushes, if it pushes one. */
  // oxfmt-ignore
  #step(opcode: number): unknown {
    const bytes = this.#bytes;
    switch (opcode) {
      case 0x4e: return null; // NONE
      case 0x88: return true; // NEWTRUE
      case 0x89: return false; // NEWFALSE
      case 0x4b: return this.#unsigned(1); // BININT1
      case 0x4d: return this.#unsigned(2); // BININT2
      case 0x4a: return bytes.readInt32LE(this.#skip(4)); // BININT
      case 0x8a: return this.#integer(this.#unsigned(1)); // LONG1
      case 0x8b: return this.#integer(this.#unsigned(4)); // LONG4
      case 0x47: return bytes.readDoubleBE(this.#skip(8)); // BINFLOAT
      case 0x8c: return this.#text(this.#unsigned(1)); // SHORT_BINUNICODE
      case 0x58: return this.#text(this.#unsigned(4)); // BINUNICODE
      case 0x8d: return this.#text(this.#unsigned(8)); // BINUNICODE8
      case 0x43: return this.#binary(this.#unsigned(1)); // SHORT_BINBYTES
      case 0x42: return this.#binary(this.#unsigned(4)); // BINBYTES
      case 0x8e: case 0x96: return this.#binary(this.#unsigned(8)); // BINBYTES8, BYTEARRAY8
      case 0x97: return this.#buffers.next().value ?? this.#fail("it lacks a buffer"); // NEXT_BUFFER

      case 0x5d: return new PickleNode("list"); // EMPTY_LIST
      case 0x7d: return new PickleNode("dict"); // EMPTY_DICT
      case 0x8f: return new PickleNode("set"); // EMPTY_SET
      case 0x91: return new PickleNode("set", this.#popToMark()); // FROZENSET
      case 0x74: return new PickleNode("tuple", this.#popToMark()); // TUPLE
      case 0x29: return new PickleNode("tuple"); // EMPTY_TUPLE
      case 0x85: case 0x86: case 0x87: return new PickleNode("tuple", this.#popMany(opcode - 0x84)); // TUPLE1 to 3
      case 0x61: return this.#extend("items", this.#popMany(1)); // APPEND
      case 0x65: case 0x90: return this.#extend("items", this.#popToMark()); // APPENDS, ADDITEMS
      case 0x73: return this.#extend("entries", this.#popMany(2)); // SETITEM
      case 0x75: return this.#extend("entries", this.#popToMark()); // SETITEMS

      case 0x63: return this.#global([this.#line(), this.#line()]); // GLOBAL
      case 0x93: return this.#global(this.#popMany(2)); // STACK_GLOBAL
      case 0x52: case 0x81: return this.#call(this.#popMany(2)); // REDUCE, NEWOBJ
      case 0x92: return this.#call(this.#popMany(3)); // NEWOBJ_EX
      case 0x62: return this.#setState(this.#pop()); // BUILD

      case 0x94: return this.#remember(this.#memo.length); // MEMOIZE
      case 0x71: return this.#remember(this.#unsigned(1)); // BINPUT
      case 0x72: return this.#remember(this.#unsigned(4)); // LONG_BINPUT
      case 0x68: return this.#recall(this.#unsigned(1)); // BINGET
      case 0x6a: return this.#recall(this.#unsigned(4)); // LONG_BINGET
      case 0x28: return this.#mark(); // MARK
      case 0x30: return void this.#pop(); // POP
      case 0x31: return void this.#popToMark(); // POP_MARK
      case 0x80: return void this.#skip(1); // PROTO
      case 0x95: return void this.#skip(8); // FRAME
      case 0x98: return undefined; // READONLY_BUFFER
      default: return this.#fail(`it has the opcode 0x${opcode.toString(16)}`);
    }
  }

  #fail(why: string): never {
    throw this.#budget.undecodable(`its pickle is malformed, since ${why}`);
  }

  #reportHeap(): void {
    this.#budget.takeHeap(this.#heapBytes);
    this.#heapBytes = 0;
    if (Math.max(this.#height, this.#memo.length, this.#outerFloors.length) > MAX_ITEMS) {
      throw this.#budget.tooLarge(`over ${MAX_ITEMS} objects`);
    }
  }

  /** Gives the position of the bytes that it passes. */
  #skip(length: number): number {
    const start = this.#at;
    if (length > this.#bytes.length - start) this.#fail("it ends early");
    this.#at += length;
    return start;
  }

  #unsigned(width: 1 | 2 | 4 | 8): number {
    const at = this.#skip(width);
    if (width === 1) return this.#bytes[at]!;
    if (width === 8) return Number(this.#bytes.readBigUInt64LE(at));
    return width === 2 ? this.#bytes.readUInt16LE(at) : this.#bytes.readUInt32LE(at);
  }

  #integer(width: number): number | bigint {
    if (width > MAX_INTEGER_BYTES) this.#fail(`an integer has over ${MAX_INTEGER_BYTES} bytes`);
    const at = this.#skip(width);
    if (width <= 6) return width === 0 ? 0 : this.#bytes.readIntLE(at, width);
    this.#heapBytes += width;
    const hex = Buffer.copyBytesFrom(this.#bytes, at, width).reverse().toString("hex");
    return narrowInteger(BigInt.asIntN(8 * width, BigInt(`0x${hex}`)));
  }

  #text(length: number): string {
    const at = this.#skip(length);
    this.#heapBytes += 2 * length;
    if (this.#heapBytes > HEAP_STEP_BYTES) this.#reportHeap();
    const text = this.#bytes.toString("utf8", at, at + length);
    // Python writes lone surrogates here too, and decoding would replace them in silence.
    if (text.includes("\ufffd") && !isUtf8(this.#bytes.subarray(at, at + length))) {
      this.#fail("a string is not valid Unicode");
    }
    return text;
  }

  #binary(length: number): Buffer {
    this.#heapBytes += NODE_BYTES;
    return this.#bytes.subarray(this.#skip(length), this.#at);
  }

  #line(): string {
    const end = this.#bytes.indexOf(0x0a, this.#at);
    if (end < 0) this.#fail("it ends early");
    return this.#text(end + 1 - this.#at).slice(0, -1);
  }

  #mark(): undefined {
    this.#outerFloors.push(this.#floor);
    this.#floor = this.#height;
  }

  #top(): unknown {
    if (this.#height === this.#floor) this.#fail("it uses a value that is not there");
    return this.#stack[this.#height - 1];
  }

  #pop(): unknown {
    const value = this.#top();
    this.#height--;
    return value;
  }

  #popMany(count: number): unknown[] {
    if (this.#height - this.#floor < count) this.#fail("it uses a value that is not there");
    this.#height -= count;
    return this.#stack.slice(this.#height, this.#height + count);
  }

  #popToMark(): unknown[] {
    const values = this.#popMany(this.#height - this.#floor);
    this.#floor = this.#outerFloors.pop() ?? this.#fail("it uses a mark that is not there");
    return values;
  }

  #remember(index: number): undefined {
    // Python numbers its memo from 0 without gaps, and a gap could make this array huge.
    if (index > this.#memo.length) this.#fail("its memo has a gap");
    this.#memo[index] = this.#top();
  }

  #recall(index: number): unknown {
    if (index >= this.#memo.length) this.#fail("it recalls a value that is not there");
    return this.#memo[index];
  }

  #topNode(): PickleNode {
    const node = this.#top();
    return node instanceof PickleNode ? node : this.#fail("it changes a value that cannot change");
  }

  #extend(part: "items" | "entries", values: unknown[]): undefined {
    const node = this.#topNode();
    if (part === "entries" && values.length % 2 !== 0) this.#fail("a key has no value");
    const present = node[part];
    if (present.length + values.length > MAX_ITEMS)
      throw this.#budget.tooLarge(`over ${MAX_ITEMS} items in one container`);
    if (present === NONE) node[part] = values;
    else for (let at = 0; at < values.length; at++) present.push(values[at]);
  }

  #setState(state: unknown): undefined {
    this.#topNode().state = state;
  }

  #global([module, name]: unknown[]): PickleNode {
    if (typeof module !== "string" || typeof name !== "string") this.#fail("a name is not text");
    if (module.length + name.length > 1024) this.#fail("a name is too long");
    return new PickleNode("global", NONE, `${module}.${name}`);
  }

  #call([callee, args]: unknown[]): PickleNode {
    if (!(callee instanceof PickleNode) || !(args instanceof PickleNode) || args.kind !== "tuple") {
      this.#fail("it has a call without a function or arguments");
    }
    return new PickleNode("call", NONE, callee.className, args.items);
  }
}
