// A subject of calls gives `add(args)`, and perhaps `take(args)`, `give(args)` and `flood()`.
import { checkReply } from "../harness.mjs";

const FRAME_BYTES = 6_220_800;
/** As with bulk, a stream takes a few items to have the memory that it goes on reusing. */
const UNTIMED_ITEMS = 8;

const frame = Buffer.alloc(FRAME_BYTES, 1);
let item;

export const handlers = {
  add: ({ a, b }) => ({ sum: a + b }),
  take: ({ pixels }) => pixels.at(-1),
  give: ({ last }) => ({ pixels: frame.fill(last, FRAME_BYTES - 1) }),
  async *flood() {
    item ??= Buffer.alloc(64 * 2 ** 20, 1);
    for (;;) yield item;
  },
};

const small = (peer) => ({
  run: async (a) => checkReply((await peer.add({ a, b: 1 })).sum === a + 1),
});

export const trips = {
  small,

  argument: (peer) => ({
    async run(number) {
      const pixels = frame.fill(number % 256, FRAME_BYTES - 1);
      checkReply((await peer.take({ pixels })) === number % 256);
    },
  }),

  result: (peer) => ({
    async run(number) {
      const { pixels } = await peer.give({ last: number % 256 });
      checkReply(pixels[FRAME_BYTES - 1] === number % 256);
    },
  }),

  async besideStream(peer) {
    const stream = peer.flood();
    for (let count = 0; count < UNTIMED_ITEMS; count++) await stream.next();
    const started = performance.now();
    let [bytes, over] = [0, false];
    const reading = (async () => {
      for await (const { byteLength } of stream) {
        bytes += byteLength;
        if (over) return bytes / (performance.now() - started) / 1e6;
      }
      throw new Error("the stream ended");
    })();
    return {
      ...small(peer),
      async finish() {
        over = true;
        const streamGBs = await reading;
        // The items that were on their way must not disturb the next subject.
        await new Promise((resolve) => setTimeout(resolve, 100));
        return { streamGBs };
      },
    };
  },
};
