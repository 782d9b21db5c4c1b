// No transport at all: one process does what both ends of a hand-over do, with a copy each way.
import { readBytes, writeBytes } from "../harness.mjs";

export const connect = () => ({});

export const trips = {
  handOver(_connection, bytes, touch) {
    const [near, far] = [new Uint8Array(bytes).fill(1), new Uint8Array(bytes).fill(1)];
    return {
      run(number) {
        writeBytes(near, touch, number % 100);
        far.set(near);
        writeBytes(far, touch, readBytes(far, touch) + 1);
        near.set(far);
        readBytes(near, touch);
      },
    };
  },
};
