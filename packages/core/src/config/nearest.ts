import { loadEditDistance } from "../../libraries.cjs";

/** The candidate that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let limit = Math.min(3, Math.max(1, Math.floor(word.length / 3)));
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) > limit) continue;
    const distance = loadEditDistance()(word, candidate).steps;
    if (distance > limit) continue;
    best = candidate;
    limit = distance - 1;
  }
  return best;
}
