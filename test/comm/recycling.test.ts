// Large buffers on tcp://, once a program has received enough of them to load the recycler.
import { expect, test } from "vitest";
import { KiB, MiB, runProgram } from "./support.ts";

/** `trip` gives what arrives. `isRecycled` tells by V8's count, which leaves such buffers out. */
const program = (body, config = {}) => `
  import { setTimeout } from "node:timers/promises";
  import { connect, initialize, listen, release } from "@commyard/core";
  await initialize({ config: ${JSON.stringify(config)} });
  let accept;
  const accepted = new Promise((resolve) => (accept = resolve));
  const listener = await listen("tcp://127.0.0.1:0", accept);
  const [near, far] = [await connect(listener.contactAddress), await accepted];
  const source = Buffer.alloc(${64 * MiB});
  const trip = async (size, byte) =>
    (await Promise.all([far.read(), near.write(source.subarray(0, size).fill(byte))]))[0];
  const isAll = (bytes, byte) => bytes.length > 0 && bytes.equals(source.subarray(0, bytes.length).fill(byte));
  const probes = [];
  function isRecycled() {
    const before = process.memoryUsage().arrayBuffers;
    probes.push(near.allocate(${100 * KiB}));
    return process.memoryUsage().arrayBuffers === before;
  }
  release(await trip(${20 * MiB}, 1));
  for (let tries = 0; tries < 200 && !isRecycled(); tries++) await setTimeout(10);
  ${body}
  process.exit();`;

test.for([256 * KiB, 16 * MiB, 64 * MiB])(
  "messages of %i bytes that are never released mostly reuse their pages",
  async (size) => {
    const printed = await runProgram(
      program(`
        const faults = () => process.resourceUsage().minorPageFault;
        const count = ${(1024 * MiB) / size};
        let last;
        for (let index = 0; index < count / 2; index++) last = await trip(${size}, index % 256);
        const [before, resident] = [faults(), process.memoryUsage.rss()];
        for (let index = 0; index < count; index++) last = await trip(${size}, index % 256);
        console.log(isAll(last, (count - 1) % 256), faults() - before < ${(256 * MiB) / 4096},
          process.memoryUsage.rss() - resident < ${256 * MiB});`),
    );
    expect(printed).toBe("true true true");
  },
);

test("an idle program gives back the memory of the messages that it has dropped", async () => {
  const printed = await runProgram(
    program(`
      source.fill(1);
      const before = process.memoryUsage.rss();
      const growth = () => process.memoryUsage.rss() - before;
      const kept = [];
      // Each lives through several collections, so that only a full one frees it.
      for (let index = 0; index < 12; index++) kept.push(await trip(${16 * MiB}, index));
      const grew = growth() > ${128 * MiB};
      kept.length = 0;
      for (let tries = 0; tries < 500 && growth() > ${48 * MiB}; tries++) await setTimeout(100);
      console.log(grew, growth() <= ${48 * MiB});`),
  );
  expect(printed).toBe("true true");
});

test("kept messages stay whole while others are recycled, and past the recycler's size", async () => {
  const printed = await runProgram(
    program(`
      const kept = [];
      for (let index = 0; index < 200; index++) {
        const bytes = await trip(${3 * MiB} + 4099 * index, index);
        if (index % 2 === 0) kept.push(bytes);
        else if (index % 4 === 1) release(bytes);
      }
      console.log(kept.every((bytes, index) => isAll(bytes, 2 * index) && bytes.buffer.byteLength === bytes.length));`),
  );
  expect(printed).toBe("true");
});

test("a message that moves to a worker thread keeps its bytes there", async () => {
  const printed = await runProgram(
    program(`
      const { Worker } = await import("node:worker_threads");
      const worker = new Worker(\`
        const { parentPort } = require("node:worker_threads");
        const kept = [];
        parentPort.on("message", (it) => it ? kept.push(it) : parentPort.postMessage(kept.map((bytes) => bytes.at(-1))));
      \`, { eval: true, execArgv: [] });
      for (let byte = 0; byte < 4; byte++) {
        const bytes = await trip(${MiB}, byte);
        worker.postMessage(bytes, [bytes.buffer]);
        release(bytes);
        for (let count = 0; count < 40; count++) await trip(${MiB}, 255);
      }
      worker.postMessage(null);
      console.log(isRecycled(), String(await new Promise((resolve) => worker.on("message", resolve))));`),
  );
  expect(printed).toBe("true 0,1,2,3");
});

test("a recycled buffer can be released or given away, and allocate still gives zeros", async () => {
  const printed = await runProgram(
    program(`
      const [released, given] = [await trip(${MiB}, 7), await trip(${MiB}, 8)];
      release(released);
      const [back] = await Promise.all([near.read(), far.write(given, { transfer: true })]);
      const zeros = Buffer.from(near.allocate(${MiB}));
      console.log(isRecycled(), released.length, given.length, isAll(back, 8), isAll(zeros, 0));`),
  );
  expect(printed).toBe("true 0 0 true true");
});

test.for([{ limits: { bufferPool: 0 } }, { plugins: { shm: { v8Buffers: false } } }])(
  "nothing is recycled under %j",
  async (config) => {
    const printed = await runProgram(
      program(
        `console.log(await trip(${MiB}, 3).then((it) => isAll(it, 3)), isRecycled());`,
        config,
      ),
    );
    expect(printed).toBe("true false");
  },
);
