import { constants } from "node:buffer";
import { CommError } from "../errors.ts";

/** glibc adapts to the blocks that are freed, up to just over this size. */
const ADAPTED_BYTES = 31 * 2 ** 20;
/** Frames that are not released go back to malloc some 32 MiB at a time, when V8 collects them. */
const CHURN_BYTES = 128 * 2 ** 20;
let churnedBytes = 0;

export function allocateFresh(byteLength: number): Buffer {
  if (byteLength > constants.MAX_LENGTH) {
    throw new CommError(
      "ERR_MESSAGE_TOO_LARGE",
      `A buffer of ${byteLength} bytes is over this Node version's limit of ` +
        `${constants.MAX_LENGTH}. Send it in parts, or use Node 22 or later.`,
    );
  }
  try {
    return Buffer.allocUnsafeSlow(byteLength);
  } catch (cause) {
    throw new CommError(
      "ERR_OUT_OF_MEMORY",
      `Could not allocate ${byteLength} bytes for an incoming message. Free some memory, or ` +
        "lower limits.message-size so that senders are refused.",
      { cause },
    );
  }
}

/**
 * For a program that does not release. malloc would give the collected frames back to the kernel,
 * and faulting them in again halves the bandwidth. It keeps up to twice the largest block that it
 * has seen freed, so it is shown one, which is never touched.
 */
export function keepCollectedMemory(freshBytes: number): void {
  if (freshBytes >= ADAPTED_BYTES || churnedBytes >= CHURN_BYTES) return;
  if ((churnedBytes += freshBytes) >= CHURN_BYTES) allocateFresh(ADAPTED_BYTES);
}
