import { createHash } from "node:crypto";

export const MIB = 2 ** 20;

/** Bytes in which a shifted, repeated or stale piece shows. */
export function patternOf(byteLength, seed) {
  const words = new Uint32Array(Math.ceil(byteLength / 4));
  for (let i = 0; i < words.length; i++) words[i] = Math.imul(i + seed, 2654435761) ^ seed;
  return new Uint8Array(words.buffer, 0, byteLength);
}

export const checksum = (view) => createHash("sha1").update(view).digest("hex");
