import type { LinkReceiver } from "../contract.ts";

/** A receiver that passes each call on to whichever receiver `target` gives at that moment. */
export function forwardingTo(target: () => LinkReceiver): LinkReceiver {
  return {
    admit: (frameCount, byteLength) => target().admit(frameCount, byteLength),
    allocate: (...request) => target().allocate(...request),
    allocateDevice: (byteLength) => target().allocateDevice(byteLength),
    lend: (buffer) => target().lend(buffer),
    copied: (byteLength) => target().copied(byteLength),
    message: (frames) => target().message(frames),
    progress: () => target().progress(),
    end: () => target().end(),
    fail: (error) => target().fail(error),
  };
}
