// The workloads. A subject's `connect` gives `add(args)`, and perhaps `flood()` and `done(item)`.
import { liveBytes, obey, startProcess } from "./process.mjs";

let server;
let peer;

async function call(a) {
  const { sum } = await peer.add({ a, b: 1 });
  if (sum !== a + 1) throw new Error("A call got a wrong answer.");
}

/** The sorted times of calls made one after another, in ms. */
async function timeCalls(ms) {
  const times = [];
  const started = performance.now();
  for (let last = started; last < started + ms;) {
    await call(times.length);
    const now = performance.now();
    times.push(now - last);
    last = now;
  }
  return Float64Array.from(times).sort();
}

const quantile = (sorted, share) => sorted[Math.floor((sorted.length - 1) * share)];

/** Makes calls 64 at a time for as long as `goOn(count)` holds, and gives their count. */
async function crowd(goOn) {
  let count = 0;
  const lane = async () => {
    while (goOn(count)) await call(count++);
  };
  await Promise.all(Array.from({ length: 64 }, lane));
  return count;
}

await obey((subject, spec) => ({
  async connect() {
    server = startProcess("server", spec);
    peer = await subject.connect(await server.ask("listen"), server.child);
    await call(0);
  },

  async "calls-alone"(ms) {
    const times = await timeCalls(ms);
    const elapsed = times.reduce((sum, time) => sum + time);
    return { callUs: 1000 * quantile(times, 0.5), alone: times.length / elapsed };
  },

  async "calls-64"(ms) {
    const started = performance.now();
    let over = false;
    const count = await crowd(
      (made) => !(over ||= made % 64 === 0 && performance.now() > started + ms),
    );
    return { parallel: count / (performance.now() - started) };
  },

  async "calls-beside-stream"(ms) {
    let bytes = 0;
    let started;
    let times;
    let timing;
    for await (const item of peer.flood()) {
      if (timing === undefined) {
        started = performance.now();
        timing = timeCalls(ms).then((sorted) => (times = sorted));
      } else bytes += item.byteLength;
      peer.done?.(item);
      if (times !== undefined) break;
    }
    const streamGBs = bytes / (performance.now() - started) / 1e6;
    // The items that were on their way must not disturb the next subject.
    await timeCalls(100);
    return { p99Ms: quantile(times, 0.99), worstMs: times.at(-1), streamGBs };
  },

  async "calls-memory"() {
    const both = async () => liveBytes() + (await server.ask("liveBytes"));
    await crowd((made) => made < 20_000);
    const before = await both();
    await crowd((made) => made < 100_000);
    return { growthKiB: Math.round(((await both()) - before) / 1024) };
  },
}));
