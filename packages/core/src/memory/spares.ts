// To allocate an ArrayBuffer takes longer than to decode a short message. Programs mostly get
// buffers of the same lengths again, so the next ones are allocated while the peer works.
import { LARGE_BYTES } from "./frames.ts";
import { allocateFresh } from "./fresh.ts";

/** One for each of the first buffers that arrive after a write. */
const slots = Array.from({ length: 4 }, () => ({
  byteLength: 0,
  recurs: false,
  spare: undefined as Buffer | undefined,
}));
let taken = 0;

/** As `allocateFresh`. */
export function takeSpare(byteLength: number): Buffer {
  if (taken === slots.length || byteLength >= LARGE_BYTES) return allocateFresh(byteLength);
  const slot = slots[taken++]!;
  const { spare } = slot;
  slot.spare = undefined;
  slot.recurs = slot.byteLength === byteLength;
  slot.byteLength = byteLength;
  return slot.recurs && spare !== undefined ? spare : allocateFresh(byteLength);
}

/** Call it once a message has left. To zero the spares also brings them into the cache. */
export function restockSpares(): void {
  try {
    while (taken > 0) {
      const slot = slots[--taken]!;
      if (slot.recurs) slot.spare = allocateFresh(slot.byteLength, true);
    }
  } catch {
    // The write has succeeded. A read that needs the memory will report its lack.
  }
}
