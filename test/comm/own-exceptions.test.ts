// An addon runs the program's callbacks from its own. What they throw is still the program's.
import { describe, expect, test } from "vitest";
import { runProgram } from "./support.ts";

const ADDRESSES = ["tcp://127.0.0.1:0", "shm://", "ucx://127.0.0.1:0"];

/** Leaves `comm` open to an echo server, just after a reply. */
const afterReply = (address: string) => `
  const { connect, listen } = await import("@commyard/core");
  const listener = await listen("${address}", async (peer) => {
    for await (const message of peer) await peer.write(message);
  });
  const comm = await connect(listener.contactAddress);
  const trip = async (message) => (await Promise.all([comm.read(), comm.write(message)]))[0];
  await trip(0);`;

describe.each(ADDRESSES)("just after a reply on %s", (address) => {
  test("every exception reaches uncaughtException once, and the comm goes on", async () => {
    const program = `${afterReply(address)}
      const seen = [];
      process.on("uncaughtException", (error) => seen.push(error?.message ?? error));
      const raise = (value) => () => { throw value; };
      for (const fail of [
        () => process.nextTick(raise(new Error("tick"))),
        () => queueMicrotask(raise(new Error("microtask"))),
        () => void Promise.reject(new Error("rejection")),
        () => process.nextTick(raise("text")),
        () => ["first", "second"].forEach((name) => process.nextTick(raise(new Error(name)))),
      ]) {
        fail();
        await new Promise(setImmediate);
        seen.push(await trip("reply"));
      }
      await comm.close();
      await listener.close();
      console.log(seen.join(" "));`;
    expect(await runProgram(program)).toBe(
      "tick reply microtask reply rejection reply text reply first second reply",
    );
  });

  test("an exception that nobody handles ends the process, and is printed", async () => {
    const program = `${afterReply(address)}
      process.nextTick(() => { throw new Error("own " + "bug"); });
      await comm.close();
      await listener.close();`;
    await expect(runProgram(program)).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Error: own bug"),
    });
  });

  test("a worker thread's exception ends that thread alone, with an error event", async () => {
    const thread = `${afterReply(address)} process.nextTick(() => { throw new Error("own bug"); });`;
    const program = `
      import { Worker } from "node:worker_threads";
      new Worker(${JSON.stringify(thread)}, { eval: true })
        .on("error", (error) => console.log(error.message))
        .on("exit", (status) => console.log(status));`;
    expect(await runProgram(program)).toBe("own bug\n1");
  });
});
