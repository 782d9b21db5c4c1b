// Frames in host memory: measuring, reading and allocating them.
import { Buffer, constants } from "node:buffer";
import type { Frame } from "../contract.ts";
import { CommError } from "../errors.ts";
import { requireAddressSpace } from "./process-limits.ts";

/** From this size a buffer is a frame of its own, which is not copied and can be transferred. */
export const LARGE_BYTES = 16 * 1024 + 1;

/** The methods behind `write` and `toString`. They skip the checks, which cost as much again. */
export type TextBuffer = Buffer & {
  utf8Write(text: string, offset: number, maxBytes: number): number;
  utf8Slice(start: number, end: number): string;
};

export function totalBytes(frames: readonly Frame[]): number {
  let total = 0;
  for (let index = 0; index < frames.length; index++) total += frames[index]!.byteLength;
  return total;
}

export function isHostFrame(frame: Frame): frame is Uint8Array {
  return ArrayBuffer.isView(frame);
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Little-endian. A frame has no DataView, and Buffer's methods check their arguments at length. */
export function readInt32(bytes: Uint8Array, at: number): number {
  return bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24);
}

export function writeInt32(bytes: Uint8Array, at: number, value: number): void {
  bytes[at] = value;
  bytes[at + 1] = value >> 8;
  bytes[at + 2] = value >> 16;
  bytes[at + 3] = value >> 24;
}

/** glibc raises M_MMAP_THRESHOLD to the largest mapped block that is freed, up to 32 MiB. */
const THRESHOLD_BYTES = 31 * 2 ** 20;
/** A program that has allocated this much afresh is taken not to release its messages. */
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

/**
 * Allocating an ArrayBuffer takes longer than decoding a short message, and lengths mostly recur. So
 * spares are allocated while the peer works: one for each of the first buffers that follow a write.
 */
const slots = Array.from({ length: 4 }, () => ({
  byteLength: 0,
  recurs: false,
  spare: undefined as Buffer | undefined,
}));
let taken = 0;

/** As `allocateFresh`, but uses a spare if one fits. */
export function takeSpare(byteLength: number): Buffer {
  if (taken === slots.length || byteLength >= LARGE_BYTES) return allocateFresh(byteLength);
  const slot = slots[taken++]!;
  const { spare } = slot;
  slot.spare = undefined;
  slot.recurs = slot.byteLength === byteLength;
  slot.byteLength = byteLength;
  return slot.recurs && spare !== undefined ? spare : allocateFresh(byteLength);
}

/** Call it once a message has left. Zeroing the spares also brings them into the cache. */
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
