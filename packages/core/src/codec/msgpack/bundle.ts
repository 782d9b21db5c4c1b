// To convert a short string by itself costs several times what joining or slicing it does. So the
// strings of a list travel joined, in bundles that follow the message's value.
import { malformed } from "../errors.ts";
import { HEAP_COST } from "../heap-budget.ts";
import { Input } from "./input.ts";
import { loneSurrogate, type Output } from "./output.ts";

/** Stands for a bundled string, and is followed by its length. Msgpack leaves this byte unused. */
export const BUNDLED_TEXT = 0xc1;
export const MAX_BUNDLED_LENGTH = 255;
/** A slice keeps all of its bundle alive, so bundles are short. */
const BUNDLE_LENGTH = 1024;
const OFFSET_BYTES = 4;
const BEYOND_LATIN_1 = /[\u0100-\uffff]/;

export class BundleWriter {
  readonly #full: string[] = [];
  #open = "";

  /** `text` is not empty. */
  add(text: string, output: Output): void {
    if (!text.isWellFormed()) throw loneSurrogate();
    output.head(BUNDLED_TEXT, 1, text.length);
    if ((this.#open += text).length < BUNDLE_LENGTH) return;
    this.#full.push(this.#open);
    this.#open = "";
  }

  /** Writes each bundle, as a bin of Latin-1 or as a str, and then their length in bytes. */
  finish(output: Output): void {
    if (this.#open !== "") this.#full.push(this.#open);
    if (this.#full.length === 0) return;
    const start = output.length;
    for (const bundle of this.#full) {
      if (BEYOND_LATIN_1.test(bundle)) output.text(bundle);
      else output.latin1(bundle);
    }
    const length = output.length - start;
    output.head(length >>> 24, OFFSET_BYTES - 1, length);
  }
}

export class BundleReader {
  /** Where the message's value must end. */
  readonly start: number;
  readonly #input: Input;
  #bundle = "";
  #at = 0;

  constructor({ bytes, heap }: Input) {
    const end = Math.max(0, bytes.length - OFFSET_BYTES);
    this.start = end - new Input(bytes, end, heap).unsigned(OFFSET_BYTES);
    if (this.start < 0) throw malformed("its bundles start before it does");
    this.#input = new Input(bytes.subarray(0, end), this.start, heap);
  }

  next(length: number): string {
    if (this.#at === this.#bundle.length) this.#load();
    const start = this.#at;
    if ((this.#at += length) > this.#bundle.length) throw malformed("a string overruns its bundle");
    this.#input.heap.charge(HEAP_COST.string);
    return this.#bundle.slice(start, this.#at);
  }

  #load(): void {
    const input = this.#input;
    const type = input.byte();
    if (type >= 0xc4 && type <= 0xc6)
      this.#bundle = input.latin1(input.unsigned(1 << (type - 0xc4)));
    else if (type >= 0xd9 && type <= 0xdb)
      this.#bundle = input.text(input.unsigned(1 << (type - 0xd9)));
    else if (type >= 0xa0 && type < 0xc0) this.#bundle = input.text(type - 0xa0);
    else throw malformed("a bundle is not text");
    this.#at = 0;
  }
}
