// A writer may ask to copy its GPU frames into this end's memory by itself. A GPU takes longer to
// turn from one process to another than to copy 64 MiB, and that way it never has to.
import type { DeviceFrame, LinkReceiver } from "@commyard/core/backend";
import type { Output } from "./output.ts";
import { RECORD } from "./wire.ts";

/** Twice as long as a writer may take to start its copies. */
const KEEP_UNCLAIMED_MS = 60_000;

/** The memory that was named to a writer, until its message comes. */
export class DeviceTargets {
  /** Last first. */
  #frames: DeviceFrame[] = [];
  #keeper: NodeJS.Timeout | undefined;

  /** Answers the writer. Gives false if it must send the frames through the host. */
  async offer(sizes: readonly number[], receiver: LinkReceiver, output: Output): Promise<boolean> {
    const targets: [DeviceFrame, Uint8Array][] = [];
    for (const size of sizes) {
      const frame = await receiver.allocateDevice(size);
      const ticket = ArrayBuffer.isView(frame) ? undefined : frame.ticket?.();
      if (ticket === undefined) {
        output.signal(RECORD.copied, 0);
        return false;
      }
      targets.push([frame as DeviceFrame, ticket]);
    }
    const frames = (this.#frames = targets.map(([frame]) => frame).reverse());
    // The writer may copy after the link has ended, so the frames must not be collected with it.
    this.#keeper = setTimeout(() => frames, KEEP_UNCLAIMED_MS).unref();
    output.words(RECORD.targets, targets.length);
    for (const [frame, ticket] of targets) {
      output.bytes(ticket);
      output.uint64(frame.byteLength);
    }
    output.flush();
    return true;
  }

  take(): DeviceFrame | undefined {
    if (this.#frames.length === 1) clearTimeout(this.#keeper);
    return this.#frames.pop();
  }
}
