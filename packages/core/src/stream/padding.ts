// The kernel copies what is written into pages of its own, and a large buffer starts just inside a
// page. After a short header each byte thus lands a little further into its page than it came from,
// and x86 takes the loads that follow for reads of those stores. Padding restores the offset.

/** What one stream link offers another: "I skip a record that has no frames". */
export const PADDING_OFFER = "padding";
export const PAGE_BYTES = 4096;
/** Below this, the padding costs what it gains. */
const ALIGNED_BYTES = 512 * 1024;

/** How many bytes, after `headerBytes`, bring the first large frame to its own offset in a page; 0 if there is none. */
export function paddingFor(frames: readonly Uint8Array[], headerBytes: number): number {
  let before = headerBytes;
  for (const { length, byteOffset } of frames) {
    if (length >= ALIGNED_BYTES) return (byteOffset - before) & (PAGE_BYTES - 1) || PAGE_BYTES;
    before += length;
  }
  return 0;
}
