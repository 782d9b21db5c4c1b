/** A small seeded generator (xorshift32), so that a seed repeats a run's choices. */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  next();
  const below = (bound) => Math.floor(next() * bound);
  return {
    below,
    pick: (items) => items[below(items.length)],
    bytes: (length) => Buffer.from(Array.from({ length }, () => below(256))),
    /** Each order of magnitude between the bounds is as likely as the next. */
    spread: (low, high) => low * (high / low) ** next(),
  };
}
