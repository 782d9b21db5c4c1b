// How the values of a message take its other frames, and any memory beyond those.
import type { Frame } from "../contract.ts";
import { CommError } from "../errors.ts";
import { isHostFrame } from "../memory/frames.ts";
import type { Decoding } from "./context.ts";
import { malformed } from "./errors.ts";

/** No frame may serve twice: values would share memory, and a small message could expand hugely. */
export function claimFrames(first: unknown, count: number, decoding: Decoding): Frame[] {
  const { frames } = decoding;
  const isIndex = typeof first === "number" && Number.isInteger(first) && first >= 1;
  if (!isIndex || first + count > frames.length) {
    throw malformed("a placeholder points at a frame that is not there");
  }
  const claimed = (decoding.claimed ??= frames.map(() => false));
  for (let index = first; index < first + count; index++) {
    if (claimed[index] === true) throw malformed("two placeholders share a frame");
    claimed[index] = true;
  }
  decoding.claimedCount += count;
  return frames.slice(first, first + count);
}

export function claimHostFrame(index: unknown, decoding: Decoding): Uint8Array {
  const frame = claimFrames(index, 1, decoding)[0]!;
  if (isHostFrame(frame)) return frame;
  throw malformed("a frame that should be in host memory is on a GPU");
}

/** Decodes a value that may need a promise, as GPU data does. A second reading gets its result. */
export function decodeOnce(decoding: Decoding, decode: () => unknown): unknown {
  if (decoding.settled !== undefined) {
    decoding.claimedCount++;
    const outcome = decoding.settled.next().value!;
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }
  const value = decode();
  if (value instanceof Promise) {
    decoding.incomplete = true;
    // The caller handles it, unless a later part of the message turns out to be malformed.
    value.catch(() => {});
  }
  (decoding.payloads ??= []).push(value);
  return value;
}

/** How much memory a message has taken so far, and the comm whose limit holds for it. */
export type Allowance = Pick<Decoding, "context" | "byteLength">;

/** Accounts for memory that the message takes beyond its frames. Call it before allocating. */
export function claimBytes(byteLength: number, decoding: Allowance): void {
  decoding.byteLength += byteLength;
  if (decoding.byteLength > decoding.context.config.limits.messageSize) {
    throw tooLargeExpanded(decoding);
  }
}

export function tooLargeExpanded({ context }: Allowance): CommError {
  return new CommError(
    "ERR_MESSAGE_TOO_LARGE",
    "The peer sent a compressed or broadcast message that expands beyond the limit of " +
      `${context.config.limits.messageSize} bytes. Raise limits.message-size, or have it send less.`,
  );
}
