import { expect, test } from "vitest";
import { runProgram } from "./programs.ts";

const CACHE_ON = { UCX_MEM_EVENTS: "y", UCX_RCACHE_ENABLE: "y" };
/** With these glibc overwrites what is freed, so that a later use crashes at once. */
const FREED_IS_FATAL = { MALLOC_PERTURB_: "165", GLIBC_TUNABLES: "glibc.malloc.tcache_count=0" };

test("a comm can end during a receive whose memory is registered together with another's", async () => {
  const { intact } = await runProgram(
    `
    import { setImmediate as turn, setTimeout as sleep } from "node:timers/promises";
    let accept;
    const listener = await listen("ucx://127.0.0.1:0", (comm) => accept(comm));
    const pair = () =>
      Promise.all([connect(listener.contactAddress), new Promise((resolve) => (accept = resolve))]);
    const [near, far] = await pair();
    const whole = Buffer.alloc(2 ** 25, "some text");
    const halves = [whole.subarray(0, 2 ** 24), whole.subarray(2 ** 24)];
    let intact = 0;
    async function send(bytes) {
      const [received] = await Promise.all([far.read(), near.write(bytes)]);
      if (received.equals(bytes)) intact++;
      release(received);
    }
    // From here on buffers are recycled, so two halves land where one whole was registered.
    await send(whole);
    await sleep(200);
    for (let round = 0; round < 8; round++) {
      const [doomedNear, doomedFar] = await pair();
      await send(whole);
      const sending = send(halves[0]);
      doomedNear.write(halves[1]).catch(() => {});
      for (let left = round % 4; left >= 0; left--) await turn();
      doomedFar.abort();
      await sending;
      doomedNear.abort();
    }
    report({ intact });
  `,
    { ...CACHE_ON, ...FREED_IS_FATAL },
  );
  expect(intact).toBe(17);
});
