/** A list of chunks, read as the bytes of their concatenation. */
export class Chunks {
  readonly length: number = 0;
  readonly #chunks: readonly Uint8Array[];
  readonly #starts: number[] = [];

  constructor(chunks: unknown) {
    if (!Array.isArray(chunks) || !chunks.every((chunk) => chunk instanceof Uint8Array)) {
      throw new Error("an Arrow value must be a list of byte arrays");
    }
    this.#chunks = chunks;
    for (const { length } of chunks) {
      this.#starts.push(this.length);
      this.length += length;
    }
  }

  /** A view if the range lies in one chunk and suits any typed array, and otherwise a copy. */
  bytes(start: number, length: number): Uint8Array {
    if (length < 0 || start + length > this.length)
      throw new Error("the Arrow stream is cut short");
    if (length === 0) return new Uint8Array(0);
    let index = this.#indexAt(start);
    const first = this.#chunks[index]!.subarray(start - this.#starts[index]!);
    if (first.length >= length && first.byteOffset % 8 === 0) {
      return new Uint8Array(first.buffer, first.byteOffset, length);
    }
    const joined = new Uint8Array(length);
    for (let filled = 0, piece = first; filled < length; piece = this.#chunks[++index]!) {
      joined.set(piece.subarray(0, length - filled), filled);
      filled += piece.length;
    }
    return joined;
  }

  /** The last chunk that starts at or before `position`. */
  #indexAt(position: number): number {
    let [low, high] = [0, this.#starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.#starts[middle]! <= position) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
