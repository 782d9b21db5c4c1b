// What a Node caller or handler sends, and how it checks what it gets. values.py is its twin.
import { registerType } from "@commyard/core";

/** A prime, so that no shift by a power of two goes unseen. */
const PERIOD = 31;
const KEPT = 4;

const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
const stamp = (label) => label.padEnd(PERIOD, ".");

/** Fills an array with its label, again and again. */
export function fill(array, label) {
  bytesOf(array).fill(stamp(label), "latin1");
  return array;
}

/** One array for all values, as in a program that avoids allocation. */
export class Scratch {
  #array = new Uint8Array(0);
  #used = 0;
  #values = 0;

  holding(label, size) {
    if (this.#array.length < size) this.#array = new Uint8Array(size);
    this.#used = size;
    this.#values++;
    return fill(this.#array.subarray(0, size), label);
  }

  overwrite = () => void fill(this.#array.subarray(0, this.#used), "overwritten");

  /**
   * Overwrites the present value in a microtask. It spares a later one, which an async function may
   * have returned by then: no caller can see that value before the microtasks ahead have run.
   */
  overwriteSoon() {
    const present = this.#values;
    queueMicrotask(() => this.#values === present && this.overwrite());
  }
}

/** Records each array that is not as it should be, on arrival or a few arrays later. */
export class Inspector {
  #record;
  #kept = [];

  constructor(record) {
    this.#record = record;
  }

  check(array, id, part, size) {
    if (!this.#inspect("wrong", array, id, part, size)) return;
    this.#kept.push([array, id, part, size]);
    if (this.#kept.length > KEPT) this.#inspect("changed", ...this.#kept.shift());
  }

  /** Memory from `allocate`, for a transfer. */
  allocated(owner, id, part, size) {
    const array = new Uint8Array(owner.allocate(size));
    if (size > 0 && !(array[0] === 0 && repeats(bytesOf(array), 1))) this.#record("dirty", id);
    return fill(array, `${id} ${part}`);
  }

  #inspect(event, array, id, part, size) {
    const bytes = bytesOf(array);
    const head = bytes.toString("latin1", 0, PERIOD);
    const isRight =
      bytes.length === size && stamp(`${id} ${part}`).startsWith(head) && repeats(bytes, PERIOD);
    if (!isRight) this.#record(event, id, { part, length: bytes.length, head });
    return isRight;
  }
}

const repeats = (bytes, period) => bytes.subarray(period).equals(bytes.subarray(0, -period));

class Unreadable {}

registerType({
  name: "model.Unreadable",
  test: (value) => value instanceof Unreadable,
  encode: () => null,
  decode() {
    throw new RangeError("This value cannot be read.");
  },
});

/** A value with that flaw, for a reader in that language. */
export function flawed(flaw, reader) {
  if (flaw === "throws") throw Object.assign(new Error("As planned."), { code: "E_PLANNED" });
  if (flaw === "unsendable") return { value() {} };
  return reader.python ? new Set([{}]) : new Unreadable();
}
