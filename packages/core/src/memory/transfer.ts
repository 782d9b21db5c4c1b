import type { Frame } from "../contract.ts";
import { isHostFrame } from "./frames.ts";
import { detach, leaseOf, type Lender, moveLease, PROGRAM } from "./lease.ts";

const DETACHING: Lender<ArrayBuffer> = { recycle: detach };

/**
 * Detaches a buffer that a write gives away, points `frames` at its new handle, and gives that. It
 * leaves this to `sender` for the memory that `sender` lent. Gives nothing if the link must copy.
 */
export function takeOver(
  buffer: ArrayBuffer,
  frames: Frame[],
  sender: object | undefined,
): ArrayBuffer | undefined {
  const lease = leaseOf(buffer);
  if (lease !== undefined && lease.pins > 0) {
    // An earlier write still reads it, so it is detached only when both are done.
    if (lease.pool === PROGRAM) lease.pool = DETACHING;
    return undefined;
  }
  if (lease !== undefined && lease.pool === sender) return buffer;
  const views = frames.flatMap((frame, index) =>
    isHostFrame(frame) && frame.buffer === buffer
      ? [{ index, offset: frame.byteOffset, length: frame.length }]
      : [],
  );
  const moved = moveLease(buffer);
  for (const { index, offset, length } of views) {
    frames[index] = new Uint8Array(moved, offset, length);
  }
  return moved;
}
