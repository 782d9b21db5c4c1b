type Words = Uint8Array | Uint16Array | Uint32Array;

/** Whether the strides, in bytes, lay the items out in C order. An axis of length 1 has no say. */
export function isCOrder(
  shape: readonly number[],
  strides: readonly number[],
  itemBytes: number,
): boolean {
  let expected = itemBytes;
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    if (shape[axis]! > 1 && strides[axis] !== expected) return false;
    expected *= shape[axis]!;
  }
  return true;
}

/** Fills `target`, in C order, from the items of `source` that the strides point at. */
export function copyToCOrder(
  source: Uint8Array,
  target: Uint8Array,
  shape: readonly number[],
  strides: readonly number[],
  itemBytes: number,
): void {
  // Integers and not floats, which could change the bits of a NaN.
  const Word =
    [Uint32Array, Uint16Array].find(({ BYTES_PER_ELEMENT: width }) =>
      [itemBytes, source.length, ...strides].every((bytes) => bytes % width === 0),
    ) ?? Uint8Array;
  const width = Word.BYTES_PER_ELEMENT;
  const asWords = (bytes: Uint8Array): Words =>
    new Word(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length / width);
  const [from, to] = [asWords(source), asWords(target)];
  const axes = shape
    .map((length, axis) => ({ length, step: strides[axis]! / width }))
    .filter(({ length }) => length > 1);
  const itemWords = itemBytes / width;

  /** Gives the position in `to` after the block that it copied. */
  function copyAxis(axis: number, start: number, out: number): number {
    const { length, step } = axes[axis] ?? { length: 1, step: 0 };
    for (let index = 0, at = start; index < length; index++, at += step) {
      if (axis < axes.length - 1) out = copyAxis(axis + 1, at, out);
      else for (let word = 0; word < itemWords; word++) to[out++] = from[at + word]!;
    }
    return out;
  }
  copyAxis(0, 0, 0);
}
