import { isHostFrame } from "../codec/session.ts";
import type { Frame } from "../contract.ts";

/** Core's own messages, for commyard peers only. No msgpack value starts with this byte. */
const CONTROL = 0xc1;

export const HEARTBEAT: Uint8Array = Uint8Array.of(CONTROL, 0);
/** Asks to close, and answers that request: whoever answers has everything sent before it. */
export const GOODBYE: Uint8Array = Uint8Array.of(CONTROL, 1);
/** A heartbeat that adds: this side has taken in more of your messages since the last one. */
export const TAKING_IN: Uint8Array = Uint8Array.of(CONTROL, 2);
export const CONTROL_BYTES = 2;

export function controlKind(frames: readonly Frame[]): number | undefined {
  const frame = frames[0];
  if (frames.length !== 1 || frame?.byteLength !== CONTROL_BYTES) return undefined;
  return isHostFrame(frame) && frame[0] === CONTROL ? frame[1] : undefined;
}
