import { describe, expect, test } from "vitest";
import { failureOf, LOOPBACK, start } from "./support.ts";

describe.each([LOOPBACK, "shm://", "inproc://"])("on %s", (address) => {
  test("calls, streams and notifications start in the order in which they were made", async () => {
    const started: number[] = [];
    const note = ({ n }) => (started.push(n), []);
    const { peer } = await start({ note }, {}, { address });
    const sizes = [0, 5_000_000, 10, 100_000, 0, 2 ** 20, 20_000];
    const made = Array.from({ length: 84 }, (_, n) => {
      const args = { n, data: new Uint8Array(sizes[n % sizes.length]) };
      return n % 3 === 2
        ? peer.stream("note", args).next()
        : peer[n % 3 ? "notify" : "call"]("note", args);
    });
    await Promise.all([...made, peer.call("identity")]);
    expect(started).toEqual(made.map((_, n) => n));
  });

  test("a call does not pass a large one when the call between them is withdrawn", async () => {
    const started: string[] = [];
    const { peer } = await start({ note: ({ name }) => started.push(name) }, {}, { address });
    await peer.call("identity");
    const controller = new AbortController();
    const data = new Uint8Array(2 ** 24);
    const large = ["first", "second"].map((name) => peer.call("note", { name, data }));
    const withdrawn = failureOf(
      peer.call("note", { name: "never" }, { signal: controller.signal }),
    );
    controller.abort();
    await Promise.all([...large, peer.call("note", { name: "last" })]);
    expect(started).toEqual(["first", "second", "last"]);
    expect((await withdrawn).mayHaveRun).toBe(false);
  });
});

test("a small call passes another's large result and a stream's large items", async () => {
  const large = new Uint8Array(2 ** 26);
  const { peer } = await start({ large: () => large, items: () => [large], small: () => 1 });
  const order: string[] = [];
  await Promise.all([
    peer.call("large").then(() => order.push("large")),
    peer
      .stream("items")
      .next()
      .then(() => order.push("item")),
    peer.call("small").then(() => order.push("small")),
  ]);
  expect(order).toEqual(["small", "large", "item"]);
});

test("records keep their keys when messages pass each other while the shapes start afresh", async () => {
  const data = new Uint8Array(2 ** 25);
  const { peer } = await start({
    echo: (args) => args,
    large: () => ({ left: 1, right: 2, data }),
  });
  for (let round = 0; round < 5; round++) await peer.call("large");
  const large = peer.call("large");
  const records = Array.from({ length: 1500 }, (_, n) => ({ [`key${n >> 2}`]: n }));
  expect(await Promise.all(records.map((record) => peer.call("echo", record)))).toEqual(records);
  expect(Object.keys(await large)).toEqual(["left", "right", "data"]);
});
