/** Insertions, deletions, replacements and swaps of neighbours that turn one text into the other. */
function editDistance(from: string, to: string): number {
  const width = to.length + 1;
  const table = new Uint32Array((from.length + 1) * width);
  const at = (row: number, column: number): number => table[row * width + column] ?? 0;
  for (let row = 0; row <= from.length; row++) {
    for (let column = 0; column <= to.length; column++) {
      let cost = Math.max(row, column);
      if (row > 0 && column > 0) {
        const replace = at(row - 1, column - 1) + (from[row - 1] === to[column - 1] ? 0 : 1);
        cost = Math.min(replace, at(row - 1, column) + 1, at(row, column - 1) + 1);
        const swapped = from[row - 1] === to[column - 2] && from[row - 2] === to[column - 1];
        if (swapped && row > 1 && column > 1) cost = Math.min(cost, at(row - 2, column - 2) + 1);
      }
      table[row * width + column] = cost;
    }
  }
  return at(from.length, to.length);
}

/** The candidate that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let limit = Math.min(3, Math.max(1, Math.floor(word.length / 3)));
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) > limit) continue;
    const distance = editDistance(word, candidate);
    if (distance > limit) continue;
    best = candidate;
    limit = distance - 1;
  }
  return best;
}
