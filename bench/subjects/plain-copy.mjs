// No transport at all: one process does what both ends of a hand-over do, with a copy each way.
import { medianTrip, readBytes, writeBytes } from "../harness.mjs";

export const subjects = [
  { name: "plain copy", moduleUrl: import.meta.url, workloads: ["hand-over-all"] },
];

export function open() {
  return {
    listen: async () => "",
    connect: async () => ({}),
    actions: {
      handOver(bytes, touch, ms) {
        const [near, far] = [new Uint8Array(bytes), new Uint8Array(bytes)];
        return medianTrip(ms, (number) => {
          writeBytes(near, touch, number);
          far.set(near);
          writeBytes(far, touch, readBytes(far, touch) + 1);
          near.set(far);
          readBytes(near, touch);
        });
      },
    },
  };
}
