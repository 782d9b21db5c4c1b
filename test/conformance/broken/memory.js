// Gives a link a sound `memory`, made of ordinary buffers, for the faults of contract 1.1 to spoil.
import { wrapLink } from "@commyard/core/backend";

const LARGE_BYTES = 2 ** 15;
export const detach = (buffer) => structuredClone(buffer, { transfer: [buffer] });

export function withMemory(link) {
  const owned = new WeakSet();
  const own = (buffer) => owned.add(buffer) && buffer;
  const memory = {
    allocate: (size) => (size < 2 ** 25 ? own(new ArrayBuffer(size)) : undefined),
    recycle: (buffer) => buffer.byteLength > 0 && detach(buffer),
    move: (buffer) => own(detach(buffer)),
  };

  let receiver;
  const lend = (frame) => {
    const buffer = own(new Uint8Array(frame).buffer);
    receiver.lend(buffer);
    return new Uint8Array(buffer);
  };
  const lending = wrapLink(link, {
    receive: ([first, ...rest], next) =>
      next([first, ...rest.map((frame) => (frame.length < LARGE_BYTES ? frame : lend(frame)))]),
  });

  return {
    memory,
    start: (given) => lending.start((receiver = given)),
    send(frames, transfer) {
      const given = frames.filter((frame) => transfer && owned.has(frame.buffer));
      const copies = frames.map((frame) => (given.includes(frame) ? new Uint8Array(frame) : frame));
      for (const { buffer } of given) memory.recycle(buffer);
      return lending.send(copies);
    },
    ...Object.fromEntries(
      ["pause", "resume", "close", "abort", "describe"].map((name) => [
        name,
        () => lending[name](),
      ]),
    ),
  };
}
