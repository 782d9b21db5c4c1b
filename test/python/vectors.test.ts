// python/tests/test_wire_vectors.py plays the same vectors.
import { readFileSync } from "node:fs";
import { createConnection } from "node:net";
import { type Comm, type CommError, listen } from "@commyard/core";
import { expect, onTestFinished, test } from "vitest";
import { framed } from "./support.ts";

const vectors = JSON.parse(readFileSync(new URL("../vectors/wire.json", import.meta.url), "utf8"));

const MAKERS = {
  $undefined: () => undefined,
  $Buffer: (bytes) => Buffer.from(bytes),
  $TypedArray: ([name, items]) =>
    globalThis[name].from(items, name.startsWith("Big") ? BigInt : Number),
  $BigInt: BigInt,
  $Date: (ms) => new Date(ms),
  $Map: (entries) => new Map(entries),
  $Set: (members) => new Set(members),
  $Error: ({ name, message, code }) => Object.assign(new globalThis[name](message), { code }),
  $NDArray: (fields) => fields,
};

function make(described) {
  if (Array.isArray(described)) return described.map(make);
  if (typeof described !== "object" || described === null) return described;
  const entries = Object.entries(described).map(([key, data]) => [key, make(data)]);
  const [key, data] = entries[0]!;
  return key in MAKERS ? MAKERS[key](data) : Object.fromEntries(entries);
}

/** A comm whose peer has sent the greeting and these messages. */
async function receiving(messages: string[][]): Promise<Comm> {
  let accept!: (comm: Comm) => void;
  const accepted = new Promise<Comm>((resolve) => (accept = resolve));
  const listener = await listen("tcp://127.0.0.1:0", accept);
  const socket = createConnection(Number(new URL(listener.contactAddress).port), "127.0.0.1");
  socket.on("error", () => {}).resume();
  for (const frames of [[vectors.greeting], ...messages])
    socket.write(framed(...frames.map((hex) => Buffer.from(hex, "hex"))));
  onTestFinished(async () => {
    socket.destroy();
    await listener.close();
  });
  return accepted;
}

const receivingOne = ([first, ...rest]: string[]) =>
  receiving([[vectors.firstEnvelope + first, ...rest]]);

test.for<{ frames; value }>(vectors.values)("reads $name", async ({ frames, value }) => {
  expect(await (await receivingOne(frames)).read()).toEqual(make(value));
});

test.for(Object.entries<string[]>(vectors.malformed))("refuses %s", async ([, frames]) => {
  await expect((await receivingOne(frames)).read()).rejects.toMatchObject({ code: "ERR_PROTOCOL" });
});

test.for<{ frames; messages; ending }>(vectors.envelopes)(
  "envelopes: $name",
  async ({ frames, messages, ending }) => {
    const got = { messages: [] as unknown[], ending: "clean" };
    try {
      for await (const message of await receiving(frames.map((hex) => [hex])))
        got.messages.push(message);
    } catch (error) {
      got.ending = (error as CommError).code;
    }
    expect(got).toEqual({ messages, ending });
  },
);
