import type { Frame } from "../contract.ts";

/** From this size a buffer is a frame of its own, which is not copied and can be transferred. */
export const LARGE_BYTES = 16 * 1024 + 1;

/** What `write` and `toString` call, once they have checked their arguments at twice the cost. */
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
