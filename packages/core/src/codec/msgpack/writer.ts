import { quote } from "../../errors.ts";
import { Unsendable, within } from "../errors.ts";
import { BundleWriter, MAX_BUNDLED_LENGTH } from "./bundle.ts";
import { Output } from "./output.ts";
import { findShape, MAX_SHAPE_KEYS, MAX_SHAPES, SHAPE_EXTENSION, type Shape } from "./shapes.ts";

export type PlainObject = Record<string, unknown>;

/** How a peer wants the values that msgpack has no form for. */
export interface WriteDialect<Context> {
  /** A 64-bit integer stands for a bigint, so numbers beyond 32 bits go as floats. */
  readonly int64IsBigInt: boolean;
  /** The records of a list may share their keys, and its strings may travel in bundles. */
  readonly packsLists: boolean;
  /** Whether a plain object needs `write` too, say because a key of it is a marker. */
  isSpecial(record: PlainObject, keys: readonly string[]): boolean;
  write(value: unknown, writer: Writer<Context>): void;
}

/** In a shorter list, shapes and bundles cost more than they save. */
const PACKED_LIST_ITEMS = 6;

/** Checks and writes a value in one pass. */
export class Writer<Context> {
  declare readonly output: Output;
  readonly context: Context;
  readonly #dialect: WriteDialect<Context>;
  readonly #maxDepth: number;
  #depth = 0;
  /** The first long list of a message starts these two. */
  #shapes: Shape[] | undefined = undefined;
  #bundles: BundleWriter | undefined = undefined;

  constructor(
    dialect: WriteDialect<Context>,
    context: Context,
    maxDepth: number,
    maxBytes: number,
  ) {
    this.output = new Output(maxBytes);
    this.context = context;
    this.#dialect = dialect;
    this.#maxDepth = maxDepth;
  }

  finish(): Uint8Array {
    this.#bundles?.finish(this.output);
    return this.output.finish();
  }

  value(value: unknown): void {
    if (typeof value === "string") {
      const bundles = value.length > 0 && value.length <= MAX_BUNDLED_LENGTH && this.#bundles;
      return bundles ? bundles.add(value, this.output) : this.output.text(value);
    }
    if (typeof value === "number") return this.output.number(value, !this.#dialect.int64IsBigInt);
    if (typeof value === "boolean") return this.output.byte(value ? 0xc3 : 0xc2);
    if (value === null) return this.output.byte(0xc0);
    if (typeof value === "object") {
      if (Array.isArray(value)) {
        if (value.constructor === Array) return this.list(value);
      } else if (Object.getPrototypeOf(value) === Object.prototype) {
        const keys = Object.keys(value);
        const record = value as PlainObject;
        if (!this.#dialect.isSpecial(record, keys)) return this.record(record, keys);
      }
    }
    this.#dialect.write(value, this);
  }

  list(items: readonly unknown[]): void {
    const { length } = items;
    this.#enter();
    if (length >= PACKED_LIST_ITEMS && this.#dialect.packsLists) {
      this.#shapes ??= [];
      this.#bundles ??= new BundleWriter();
    }
    this.output.arrayHeader(length);
    let index = 0;
    try {
      for (; index < length; index++) this.value(items[index]);
    } catch (error) {
      throw within(`[${index}]`, error);
    }
    this.#depth--;
  }

  /** As in JSON, a property that is undefined is left out. */
  record(record: PlainObject, keys: readonly string[]): void {
    const { output } = this;
    const start = output.length;
    const shaped = this.#shapes !== undefined && this.#shapeHeader(keys, this.#shapes);
    if (!shaped) output.mapHeader(keys.length);
    this.#enter();
    let index = 0;
    let omitted = 0;
    try {
      // V8 reads `record[key]` fastest inside a for-in loop.
      for (const key in record) {
        if (key !== keys[index]) break;
        const member = record[key];
        if (shaped) this.value(member);
        else if (member === undefined) omitted++;
        else {
          output.text(key);
          this.value(member);
        }
        index++;
      }
      if (index < keys.length) throw new Unsendable("a getter removed it while it was written");
    } catch (error) {
      const key = keys[index]!;
      throw within(/^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${quote(key)}]`, error);
    }
    if (omitted > 0) output.shrinkMap(start, index - omitted);
    this.#depth--;
  }

  /** As `value`, one level deeper, for the data of a type that may hold itself. */
  nested(value: unknown): void {
    this.#enter();
    this.value(value);
    this.#depth--;
  }

  /** Writes keys and values in turn. The caller has written the header. */
  entries(entries: readonly (readonly [unknown, unknown])[]): void {
    this.#enter();
    let index = 0;
    try {
      for (const [key, member] of entries) {
        this.value(key);
        this.value(member);
        index++;
      }
    } catch (error) {
      throw within(`<entry ${index}>`, error);
    }
    this.#depth--;
  }

  /** Names the record's shape, and defines it if it is new. Returns false if it can have none. */
  #shapeHeader(keys: readonly string[], shapes: Shape[]): boolean {
    const known = findShape(shapes, keys);
    const fits = shapes.length < MAX_SHAPES && keys.length > 0 && keys.length <= MAX_SHAPE_KEYS;
    if (known < 0 && !fits) return false;
    const id = known < 0 ? shapes.push({ keys }) - 1 : known;
    this.output.head(0xd4, 2, (SHAPE_EXTENSION << 8) | id);
    if (known >= 0) return true;
    this.output.arrayHeader(keys.length);
    for (const key of keys) this.output.text(key);
    return true;
  }

  #enter(): void {
    if (this.#depth++ < this.#maxDepth) return;
    throw new Unsendable(
      `it is nested more than ${this.#maxDepth} deep; remove the cycle, or raise limits.depth`,
    );
  }
}
