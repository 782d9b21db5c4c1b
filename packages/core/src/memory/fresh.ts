import { Buffer, constants } from "node:buffer";
import { CommError } from "../errors.ts";
import { requireAddressSpace } from "./process-limits.ts";

/** glibc raises M_MMAP_THRESHOLD to the largest mapped block that is freed, up to 32 MiB. */
const THRESHOLD_BYTES = 31 * 2 ** 20;
/** A program shows that it does not release its messages by allocating this much afresh. */
const CHURN_BYTES = 128 * 2 ** 20;
/** From this size, an allocation is checked against the limit on address space before it is tried. */
const CHECKED_BYTES = 32 * 2 ** 20;
let churnedBytes = 0;

/** Bytes at the start of an ArrayBuffer of their own. */
export function allocateFresh(byteLength: number, zeroed = false): Buffer {
  if (byteLength > constants.MAX_LENGTH) {
    throw new CommError(
      "ERR_MESSAGE_TOO_LARGE",
      `A buffer of ${byteLength} bytes is over this Node version's limit of ` +
        `${constants.MAX_LENGTH}. Send it in parts, or use Node 22 or later.`,
    );
  }
  try {
    if (byteLength >= CHECKED_BYTES) requireAddressSpace(byteLength);
    return zeroed ? Buffer.alloc(byteLength) : Buffer.allocUnsafeSlow(byteLength);
  } catch (cause) {
    throw new CommError(
      "ERR_OUT_OF_MEMORY",
      `Could not allocate ${byteLength} bytes for a message: memory or address space has run ` +
        "out. Free some, or lower limits.message-size so that senders are refused.",
      { cause },
    );
  }
}

/**
 * When V8 collects frames that were not released, glibc unmaps them, and faulting fresh pages in
 * halves the bandwidth. Freeing one large block, which is never touched, raises M_MMAP_THRESHOLD,
 * and M_TRIM_THRESHOLD to twice that, so that malloc keeps the frames' memory instead.
 */
export function raiseMmapThreshold(freshBytes: number): void {
  if (freshBytes >= THRESHOLD_BYTES || churnedBytes >= CHURN_BYTES) return;
  if ((churnedBytes += freshBytes) < CHURN_BYTES) return;
  try {
    allocateFresh(THRESHOLD_BYTES);
  } catch {
    // It is only a hint, and must not cost a message where address space is short.
  }
}
