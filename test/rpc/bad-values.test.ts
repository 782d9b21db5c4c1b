// One bad value fails one call.
import { registerType } from "@commyard/core";
import { describe, expect, test, vi } from "vitest";
import {
  collect,
  failureOf,
  gate,
  LOOPBACK,
  rawCaller,
  start,
  streamOf,
  until,
} from "./support.ts";

class Brittle {
  constructor(readonly data = 0) {}
}
registerType({
  name: "test.Brittle",
  test: (value) => value instanceof Brittle,
  encode: ({ data }) => ({ data }),
  decode() {
    throw new RangeError("it broke");
  },
});

const nested = (levels) => Array.from({ length: levels }).reduce((inner) => [inner], 0);

describe.each([LOOPBACK, "shm://"])("on %s", (address) => {
  async function open(options = {}) {
    const { open: finish, opened } = gate();
    const handlers = {
      slow: () => opened,
      echo: ({ value }) => value,
      bad: () => ({ rows: [1, { cell: new Brittle() }], fresh: { a: 1 } }),
      items: () => [1, new Brittle(), 3],
      drink: ({ items }) => collect(items),
    };
    const { peer } = await start(handlers, {}, { address, ...options });
    const slow = peer.call("slow");
    await peer.call("identity");
    const expectUnharmed = async () => {
      finish("fine");
      expect([await slow, await peer.call("echo", { value: 2 })]).toEqual(["fine", 2]);
    };
    return { peer, expectUnharmed };
  }

  test("an argument fails its call, unstarted, with its path", async () => {
    const { peer, expectUnharmed } = await open();
    const value = { list: [0, new Brittle()], big: new Uint8Array(3_000_000) };
    const { code, cause, mayHaveRun } = await failureOf(peer.call("echo", { value }));
    expect([code, cause.code, mayHaveRun]).toEqual(["ERR_REMOTE", "ERR_UNDECODABLE", false]);
    expect(cause.message).toMatch(/^Cannot decode args\.value\.list\[1\]: .*it broke/);
    await expectUnharmed();
  });

  test("the path names the keys that lead to the value", async () => {
    const { peer, expectUnharmed } = await open();
    const bad = new Brittle();
    const wide = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`key${n}`, "text"]));
    const paths = {
      "[20].cell": [...Array(20).fill("text"), { "1": 0, cell: bad }],
      "[20].last": [...Array(20).fill("text"), { ...wide, last: bad }],
      '.get("b")': new Map([
        ["a", 0],
        ["b", bad],
      ] as never),
      ".get(-300)[0]": new Map([[-300, [bad]]]),
      ".keys()[0]": new Map([[bad, 1]]),
      ".values()[0]": new Map([[["not the key"], bad]]),
    };
    for (const [path, value] of Object.entries(paths)) {
      const { cause } = await failureOf(peer.call("echo", { value }));
      expect(cause.message).toContain(`Cannot decode args.value${path}:`);
    }
    await expectUnharmed();
  });

  test("a result fails its call, and the shapes after it are still learnt", async () => {
    const { peer, expectUnharmed } = await open();
    for (let round = 0; round < 6; round++) {
      const { code, message, mayHaveRun } = await failureOf(peer.call("bad"));
      expect([code, mayHaveRun]).toEqual(["ERR_UNDECODABLE", true]);
      expect(message).toContain("result.rows[1].cell");
    }
    expect(await peer.call("echo", { value: { a: 2 } })).toEqual({ a: 2 });
    await expectUnharmed();
  });

  test("an item fails its stream after the earlier ones, either way", async () => {
    const { peer, expectUnharmed } = await open();
    const items = peer.stream("items");
    expect((await items.next()).value).toBe(1);
    expect((await failureOf(items.next())).code).toBe("ERR_UNDECODABLE");
    const { cause } = await failureOf(peer.call("drink", { items: streamOf([1, new Brittle()]) }));
    expect(cause.code).toBe("ERR_UNDECODABLE");
    expect(cause.message).toMatch(/^Cannot decode args\.items\[\*\]/);
    await expectUnharmed();
  });

  test("what cannot be sent is named as the program wrote it", async () => {
    const { peer, expectUnharmed } = await open();
    const bad = { v: () => 1 };
    await expect(peer.call("echo", {}, { metadata: bad })).rejects.toThrow(
      "Cannot send options.metadata.v:",
    );
    await expect(peer.call("drink", { items: streamOf([1, bad]) })).rejects.toThrow(
      "Cannot send args.items[*].v:",
    );
    await expectUnharmed();
  });

  test("so does a value that is too deep for the server", async () => {
    const { peer, expectUnharmed } = await open({ config: { limits: { depth: 8 } } });
    const { cause } = await failureOf(peer.call("echo", { value: nested(100) }));
    expect(cause.message).toMatch(/args\.value\[0\]\[0\].*limits\.depth/);
    await expectUnharmed();
  });

  test("a notification is warned of, and the next one runs", async () => {
    const warned = vi.fn();
    process.once("warning", warned);
    const note = vi.fn();
    const { peer } = await start({ [address]: note }, {}, { address });
    await peer.call("identity");
    await peer.notify(address, { value: new Brittle() });
    await peer.notify(address, { value: 1 });
    await peer.close({ drainMs: 60_000 });
    expect(note.mock.calls.map(([args]) => args)).toEqual([{ value: 1 }]);
    await until(() => warned.mock.calls[0]?.[0].message.includes("args.value"));
  });
});

test.each([[[]], [[(_call, next) => next()]]])(
  "an argument that cannot be read fails in the same way while dialling",
  async (middleware) => {
    const { peer } = await start({ echo: ({ value }) => value }, { middleware });
    expect(await failureOf(peer.call("echo", { value: new Brittle() }))).toMatchObject({
      code: "ERR_REMOTE",
      cause: { code: "ERR_UNDECODABLE" },
      mayHaveRun: false,
    });
  },
);

test("what cannot be sent is named from args and result, before and after the dial", async () => {
  const { peer } = await start({ echo: ({ value }) => value, bad: () => ({ f() {} }) });
  for (let round = 0; round < 2; round++) {
    const calls = [nested(20_000), [() => {}]].map((value) =>
      failureOf(peer.call("echo", { value })),
    );
    const [deep, wrong] = await Promise.all(calls);
    expect([deep.code, deep.mayHaveRun, wrong.mayHaveRun]).toEqual([
      "ERR_UNSENDABLE",
      false,
      false,
    ]);
    expect(wrong.message).toContain("args.value[0]");
  }
  expect((await failureOf(peer.call("bad"))).message).toContain("result.f");
});

test("ends of two versions of the protocol refuse each other by name", async () => {
  const onError = vi.fn();
  const { server } = await start({ one: () => 1 }, {}, { onError });
  const comm = await rawCaller(server.contactAddress, { rpc: 1 });
  await comm.write([0, 1, "one", {}]);
  const [kind, id, { message }] = await comm.read();
  expect([kind, id, message]).toEqual([2, 1, expect.stringContaining("same release")]);
  await until(() => onError.mock.calls[0]?.[0].code === "ERR_PROTOCOL");
});
