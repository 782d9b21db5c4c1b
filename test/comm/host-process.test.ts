// What a comm must not do to the program round it, and what that program may do to a comm.
import { AsyncLocalStorage } from "node:async_hooks";
import { getEventListeners } from "node:events";
import { connect, listen } from "@commyard/core";
import { expect, test } from "vitest";
import { MiB, pair, runProgram } from "./support.ts";

const ADDRESSES = ["inproc://", "tcp://127.0.0.1:0", "ws://127.0.0.1:0", "ucx://127.0.0.1:0"];

test("messages are delivered with every global timer and queue replaced, before core loads", async () => {
  const program = `
    const never = () => ({ ref() {}, unref() {} });
    for (const name of ["setTimeout", "setInterval", "setImmediate", "queueMicrotask"]) globalThis[name] = never;
    globalThis.performance = { now: () => 0 };
    const { connect, listen } = await import("@commyard/core");
    for (const address of ${JSON.stringify(ADDRESSES)}) {
      const listener = await listen(address, async (comm) => {
        let count = 0;
        for await (const _ of comm) if (++count === 5000) await comm.write(count);
      }, { config: { limits: { receiveQueue: 1000 } } });
      const comm = await connect(listener.contactAddress);
      for (let index = 0; index < 5000; index++) await comm.write(index);
      console.log(await comm.read());
      await comm.close();
      await listener.close();
    }`;
  expect((await runProgram(program)).split("\n")).toEqual(ADDRESSES.map(() => "5000"));
});

test.each(ADDRESSES)(
  "at %s, the handler and onError run in the context of listen",
  async (address) => {
    const storage = new AsyncLocalStorage();
    const seen = [];
    let reported;
    const done = new Promise((resolve) => (reported = resolve));
    const handler = () => {
      seen.push(storage.getStore());
      throw new Error("on purpose");
    };
    const onError = () => reported(seen.push(storage.getStore()));
    await using listener = await storage.run("listen", () => listen(address, handler, { onError }));
    const connecting = storage.run("connect", () => connect(listener.contactAddress));
    await done;
    await connecting.then(
      (comm) => comm.abort(),
      () => {},
    );
    expect(seen).toEqual(["listen", "listen"]);
  },
);

test("any number of waits share one listener on a signal, and leave none", async () => {
  const [near, far] = await pair("inproc://", { config: { limits: { receiveQueue: 1 } } });
  const controller = new AbortController();
  const { signal } = controller;
  const twenty = (wait) => Array.from({ length: 20 }, wait);
  const waits = [
    ...twenty(() => near.read({ signal })),
    ...twenty(() => far.read({ signal })),
    ...twenty(() => near.write(new Uint8Array(MiB), { signal })),
    ...twenty(() => connect("inproc://nobody", { signal })),
  ];
  await new Promise(setImmediate);
  expect(getEventListeners(signal, "abort")).toHaveLength(1);
  controller.abort();
  await Promise.allSettled(waits);
  await expect.poll(() => getEventListeners(signal, "abort")).toEqual([]);
});

test("a read with ref: false lets the process exit", async () => {
  const program = `
    import { connect, listen } from "@commyard/core";
    const listener = await listen("tcp://127.0.0.1:0", () => {});
    void (await connect(listener.contactAddress)).read({ ref: false });
    await listener.close();
    process.on("exit", () => console.log("exited"));`;
  expect(await runProgram(program)).toBe("exited");
});
