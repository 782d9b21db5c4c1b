import { randomUUID } from "node:crypto";
import { types } from "node:util";
import { CommError } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import { isPlainObject, looksLikeNDArray } from "@commyard/core/internal";
import { Future } from "../future.ts";
import type { Key } from "../keys.ts";
import { OP, PickleWriter, wholePickle } from "./pickle-writer.ts";

/**
 * Opcodes that push one value. Each NEXT_BUFFER in them takes the value of the next key: Python
 * pushes whatever object it is given as an out-of-band buffer.
 */
export interface Fragment {
  readonly bytes: Uint8Array;
  readonly keys: readonly Key[];
}

/** From this size, a value is scattered and not kept in the scheduler's graph. */
const LARGE_BYTES = 16 * 1024;
const MAX_DEPTH = 256;

/** A value that cannot be sent. Each enclosing container adds its step to `path`. */
class Refusal extends Error {
  path = "";
}

/** The arguments of the tasks that one call submits. */
export class Arguments {
  /** What must be scattered first. */
  readonly uploads = new Map<Key, unknown>();
  readonly futures: Future[] = [];
  readonly #uploadKeys = new Map<object, Key>();
  readonly #prefix = `commyard-argument-${randomUUID()}`;
  #writer = new PickleWriter();
  #keys: Key[] = [];

  /** Encodes a value at once, except for its large buffers. `name` starts the path in an error. */
  encode(value: unknown, name: string): Fragment {
    const writer = (this.#writer = new PickleWriter());
    const keys: Key[] = (this.#keys = []);
    try {
      this.#write(value, 0, false);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const path = error.path.length > 100 ? `${error.path.slice(0, 100)}…` : error.path;
      throw new CommError("ERR_UNSENDABLE", `Cannot send ${name}${path}: ${error.message}.`);
    }
    if (writer.written.length < LARGE_BYTES) return { bytes: writer.written, keys };

    // It is scattered as a pickle, since a Dask message would turn its lists into tuples.
    const load = new PickleWriter();
    load.callWithKeywords(
      () => load.global("pickle", "loads").op(OP.NEXT_BUFFER),
      () =>
        load.dict(() =>
          load.text("buffers").list(() => keys.forEach(() => load.op(OP.NEXT_BUFFER))),
        ),
    );
    return { bytes: load.written, keys: [this.#upload(wholePickle(writer.written)), ...keys] };
  }

  #upload(value: object): Key {
    const key = this.#uploadKeys.get(value) ?? `${this.#prefix}-${this.uploads.size}`;
    this.#uploadKeys.set(value, key);
    this.uploads.set(key, value);
    return key;
  }

  #refer(key: Key): void {
    this.#keys.push(key);
    this.#writer.op(OP.NEXT_BUFFER);
  }

  /** `hashable` is for a Map's key or a Set's member, in which an array becomes a tuple. */
  #write(value: unknown, depth: number, hashable: boolean): void {
    const writer = this.#writer;
    if (value === null || value === undefined) writer.op(OP.NONE);
    else if (typeof value === "boolean") writer.op(value ? OP.NEWTRUE : OP.NEWFALSE);
    else if (typeof value === "number" || typeof value === "bigint") writer.number(value);
    else if (typeof value === "string") writer.text(checkText(value));
    else if (typeof value !== "object")
      throw new Refusal(`it is a ${typeof value}; send only data`);
    else if (depth >= MAX_DEPTH) throw new Refusal("it is nested too deeply, or contains itself");
    else if (Array.isArray(value)) {
      writer[hashable ? "tuple" : "list"](() => this.#writeEach(value, depth, hashable));
    } else if (types.isDate(value)) writeDate(writer, value);
    else if (Buffer.isBuffer(value) && (hashable || isSmall(value))) writer.bytes(value);
    else if (value instanceof Future) {
      this.futures.push(value);
      this.#refer(value.key);
    } else if (hashable) {
      throw new Refusal("Python takes only scalars and arrays of them as keys and Set members");
    } else this.#writeObject(value, depth);
  }

  #writeObject(value: object, depth: number): void {
    const writer = this.#writer;
    if (types.isSet(value)) {
      writer.op(OP.EMPTY_SET, OP.MARK);
      this.#writeEach(value, depth, true);
      writer.op(OP.ADDITEMS);
    } else if (types.isMap(value)) writer.dict(() => this.#writeEntries(value, depth));
    else if (isPlainObject(value) && !looksLikeNDArray(value)) {
      const entries = Object.entries(value).filter(([, member]) => member !== undefined);
      writer.dict(() => this.#writeEntries(entries, depth));
    } else if (types.isTypedArray(value) && isSmall(value)) {
      const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
      // NumPy's names are JavaScript's: a BigInt64Array holds int64.
      const dtype = value[Symbol.toStringTag].replace(/^Big|(Clamped)?Array$/g, "").toLowerCase();
      writer.global("numpy", "frombuffer").call(() => writer.bytes(bytes, "bytearray").text(dtype));
    } else {
      // The comm encodes all the rest, such as NDArrays, GPU arrays and Arrow tables, or refuses it.
      this.#refer(this.#upload(value));
    }
  }

  #writeEach(items: Iterable<unknown>, depth: number, hashable: boolean): void {
    let index = 0;
    try {
      for (const item of items) {
        this.#write(item, depth + 1, hashable);
        index++;
      }
    } catch (error) {
      throw within(`[${index}]`, error);
    }
  }

  #writeEntries(entries: Iterable<[unknown, unknown]>, depth: number): void {
    for (const [key, member] of entries) {
      try {
        this.#write(key, depth + 1, true);
        this.#write(member, depth + 1, false);
      } catch (error) {
        throw within(typeof key === "string" ? `[${quote(key)}]` : "[a key]", error);
      }
    }
  }
}

function within(step: string, error: unknown): unknown {
  if (error instanceof Refusal) error.path = step + error.path;
  return error;
}

/** An empty view may be a detached one, which only the comm knows to refuse. */
function isSmall({ byteLength }: ArrayBufferView): boolean {
  return byteLength > 0 && byteLength < LARGE_BYTES;
}

function checkText(text: string): string {
  if (text.isWellFormed()) return text;
  throw new Refusal("it has half of a surrogate pair, which UTF-8 cannot hold");
}

/** As an aware `datetime` in UTC. */
function writeDate(writer: PickleWriter, date: Date): void {
  const year = date.getUTCFullYear();
  if (!(year >= 1 && year <= 9999))
    throw new Refusal("Python has dates only from the year 1 to 9999");
  const day = [year, date.getUTCMonth() + 1, date.getUTCDate()];
  const time = [date.getUTCHours(), date.getUTCMinutes(), date.getUTCSeconds()];
  writer.global("datetime", "datetime").call(() => {
    for (const field of [...day, ...time, 1000 * date.getUTCMilliseconds()]) writer.number(field);
    writer.global("datetime", "timezone.utc");
  });
}
