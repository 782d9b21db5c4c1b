import type { LinkReceiver } from "@commyard/core/backend";
import { badFraming, type FramePlan } from "./wire.ts";

/** How Dask announces a message's frames over UCX. Each Buffer is one UCX message. */
export interface DaskLayout {
  /** Whether an empty frame is sent, as an empty message. */
  readonly sendsEmptyFrames: boolean;
  announce(frames: readonly FramePlan[]): Buffer[];
  announceClose(): Buffer[];
  /** Gives nothing when the peer announces its close. */
  read(
    receive: (byteLength: number) => Promise<Buffer>,
    receiver: LinkReceiver,
  ): Promise<FramePlan[] | undefined>;
}

const PREFIX_BYTES = 16;

/** A prefix (close flag, frame count), then a descriptor (a CUDA flag each, padded; a size each). */
export const descriptorLayout: DaskLayout = {
  sendsEmptyFrames: false,

  announce(frames) {
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeBigUInt64LE(BigInt(frames.length), 8);
    const sizesAt = flagBytes(frames.length);
    const descriptor = Buffer.alloc(sizesAt + 8 * frames.length);
    frames.forEach(({ byteLength, onDevice }, index) => {
      descriptor[index] = Number(onDevice);
      descriptor.writeBigUInt64LE(BigInt(byteLength), sizesAt + 8 * index);
    });
    return [prefix, descriptor];
  },

  announceClose: () => [Buffer.alloc(PREFIX_BYTES).fill(1, 0, 1)],

  async read(receive, receiver) {
    const prefix = await receive(PREFIX_BYTES);
    if (prefix[0] !== 0) return undefined;
    const count = Number(prefix.readBigUInt64LE(8));
    receiver.admit(count, 0);
    if (count === 0) throw badFraming("a message has no frames");
    const sizesAt = flagBytes(count);
    const descriptor = await receive(sizesAt + 8 * count);
    return Array.from({ length: count }, (_, index) => ({
      byteLength: Number(descriptor.readBigUInt64LE(sizesAt + 8 * index)),
      onDevice: descriptor[index] !== 0,
    }));
  },
};

function flagBytes(count: number): number {
  return 8 * Math.ceil(count / 8);
}
