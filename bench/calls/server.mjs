import { liveBytes, obey } from "./process.mjs";

let item;
const handlers = {
  add: ({ a, b }) => ({ sum: a + b }),
  async *flood() {
    item ??= Buffer.alloc(64 * 2 ** 20, 1);
    for (;;) yield item;
  },
};

await obey((subject, spec) => ({ listen: () => subject.listen(handlers, spec), liveBytes }));
