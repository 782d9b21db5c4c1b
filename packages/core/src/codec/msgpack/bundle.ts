// Converting a short string by itself costs several times what joining or slicing it does. So the
// strings of a list travel joined, in bundles that follow the message's value, last first.
import { malformed } from "../errors.ts";
import { charge, HEAP_COST, type HeapBudget } from "../heap-budget.ts";
import * as input from "./input.ts";
import * as output from "./output.ts";

/** Stands for a bundled string, and is followed by its length. Msgpack leaves this byte unused. */
export const BUNDLED_TEXT = 0xc1;
const MAX_BUNDLED_LENGTH = 255;
/** A slice keeps all of its bundle alive, so bundles are short. */
const BUNDLE_LENGTH = 1024;
const BEYOND_LATIN_1 = /[\u0100-\uffff]/;

export class BundleWriter {
  readonly #full: string[] = [];
  #open = "";

  add(text: string): void {
    if (text.length === 0 || text.length > MAX_BUNDLED_LENGTH) return output.text(text);
    output.checkWellFormed(text);
    output.head8(BUNDLED_TEXT, text.length);
    if ((this.#open += text).length < BUNDLE_LENGTH) return;
    this.#full.push(this.#open);
    this.#open = "";
  }

  /** Each bundle is followed by the width of its characters and by their number. */
  finish(): void {
    if (this.#open !== "") this.#full.push(this.#open);
    for (const bundle of this.#full.reverse()) {
      const width = BEYOND_LATIN_1.test(bundle) ? 2 : 1;
      output.encoded(bundle, width * bundle.length, width === 1 ? "latin1" : "utf16le");
      output.head16(width, bundle.length);
    }
  }
}

export class BundleReader {
  #bundle = "";
  #at = 0;

  next(length: number, heap: HeapBudget): string {
    if (this.#at === this.#bundle.length) this.#load(heap);
    const start = this.#at;
    if ((this.#at += length) > this.#bundle.length) throw malformed("a string overruns its bundle");
    charge(heap, HEAP_COST.string);
    return this.#bundle.slice(start, this.#at);
  }

  #load(heap: HeapBudget): void {
    const end = input.takeLast(3);
    const width = input.view.getUint8(end);
    if (width !== 1 && width !== 2) throw malformed("a bundle is not text");
    const start = input.takeLast(width * input.view.getUint16(end + 1));
    charge(heap, HEAP_COST.string + end - start);
    this.#bundle = input.bytes.toString(width === 1 ? "latin1" : "utf16le", start, end);
    this.#at = 0;
  }
}
