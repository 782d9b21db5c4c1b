import type { DaskLayout } from "./dask-layout.ts";
import { badFraming, type FramePlan } from "./wire.ts";

const PER_HEADER = 100;
const COUNT_AT = 1;
const FLAGS_AT = 9;
const SIZES_AT = FLAGS_AT + 4 * PER_HEADER;
const HEADER_BYTES = SIZES_AT + 8 * PER_HEADER;
const CLOSE_FLAG: FramePlan = { byteLength: 1, onDevice: false };

/** UCXX's multi-buffer mode: headers for a hundred buffers each. The first buffer is a close flag. */
export const multiBufferLayout: DaskLayout = {
  sendsEmptyFrames: true,
  announce: (frames) => [...multiBufferHeaders([CLOSE_FLAG, ...frames]), Buffer.of(0)],
  announceClose: () => [...multiBufferHeaders([CLOSE_FLAG]), Buffer.of(1)],

  async read(receive, receiver) {
    const buffers: FramePlan[] = [];
    for (let more = true; more;) {
      const header = await receive(HEADER_BYTES);
      more = header[0] !== 0;
      const count = Number(header.readBigUInt64LE(COUNT_AT));
      if (count < 1 || count > PER_HEADER) throw badFraming(`a header counts ${count} buffers`);
      for (let index = 0; index < count; index++) {
        buffers.push({
          byteLength: Number(header.readBigUInt64LE(SIZES_AT + 8 * index)),
          onDevice: header.readInt32LE(FLAGS_AT + 4 * index) !== 0,
        });
      }
      if (buffers.length > 1) receiver.admit(buffers.length - 1, 0);
    }
    if (buffers.shift()?.byteLength !== 1) throw badFraming("the close flag is missing");
    if ((await receive(1))[0] !== 0) return undefined;
    if (buffers.length === 0) throw badFraming("a message has no frames");
    return buffers;
  },
};

function multiBufferHeaders(buffers: readonly FramePlan[]): Buffer[] {
  const headers: Buffer[] = [];
  for (let first = 0; first < buffers.length; first += PER_HEADER) {
    const covered = buffers.slice(first, first + PER_HEADER);
    const header = Buffer.alloc(HEADER_BYTES);
    header[0] = Number(first + PER_HEADER < buffers.length);
    header.writeBigUInt64LE(BigInt(covered.length), COUNT_AT);
    covered.forEach(({ byteLength, onDevice }, index) => {
      header.writeInt32LE(Number(onDevice), FLAGS_AT + 4 * index);
      header.writeBigUInt64LE(BigInt(byteLength), SIZES_AT + 8 * index);
    });
    headers.push(header);
  }
  return headers;
}
