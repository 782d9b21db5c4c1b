import { constants, isAscii } from "node:buffer";
import type { TextBuffer } from "../../memory/frames.ts";
import { charge, HEAP_COST, type HeapBudget, tooMany } from "../heap-budget.ts";
import * as input from "./input.ts";

/** Keys and names recur, and V8 is quicker with a string that it has met. */
const WORD_BYTES = 24;
const WORD_SLOTS = 1024;
const words = Array<string>(WORD_SLOTS).fill("");
/** For each slot, its word's length in bytes, and then those bytes. */
const wordBytes = new Uint8Array(WORD_SLOTS * (WORD_BYTES + 1));
/** A longer string is counted before it is made, since it alone might not fit the heap. */
const LONG_TEXT_BYTES = 4096;

/** Reads `length` bytes of UTF-8. */
export function readText(length: number, heap: HeapBudget): string {
  const start = input.take(length);
  if (length > WORD_BYTES) return decode(start, length, heap);
  if (length === 0) return "";
  const bytes = input.bytes;
  const mix = 17 * bytes[start]! + 131 * bytes[start + length - 1]!;
  const slot = (length + mix + 7 * bytes[start + (length >> 1)]!) & (WORD_SLOTS - 1);
  const wordAt = slot * (WORD_BYTES + 1) + 1;
  if (wordBytes[wordAt - 1] === length) {
    let same = 0;
    while (same < length && wordBytes[wordAt + same] === bytes[start + same]) same++;
    if (same === length) return words[slot]!;
  }
  // Nothing may throw between the changes to a slot's word and to its bytes.
  const word = (words[slot] = decode(start, length, heap));
  wordBytes[wordAt - 1] = length;
  for (let index = 0; index < length; index++) wordBytes[wordAt + index] = bytes[start + index]!;
  return word;
}

function decode(start: number, length: number, heap: HeapBudget): string {
  if (length > LONG_TEXT_BYTES) return decodeLong(start, length, heap);
  const text = (input.bytes as TextBuffer).utf8Slice(start, start + length);
  charge(heap, HEAP_COST.string + (text.length === length ? length : 2 * text.length));
  return text;
}

function decodeLong(start: number, length: number, heap: HeapBudget): string {
  if (length > constants.MAX_STRING_LENGTH) {
    throw tooMany("bytes in one string", constants.MAX_STRING_LENGTH);
  }
  const bytes = input.bytes.subarray(start, start + length);
  const ascii = isAscii(bytes);
  charge(heap, HEAP_COST.string + (ascii ? length : 2 * length));
  return bytes.toString(ascii ? "latin1" : "utf8");
}
