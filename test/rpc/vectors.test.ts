import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import {
  blocking,
  collect,
  failureOf,
  rawCaller,
  rawServer,
  start,
  streamOf,
  until,
} from "./support.ts";

const { conversations, violations } = JSON.parse(
  readFileSync(new URL("../vectors/calls.json", import.meta.url), "utf8"),
);
const [FAILURE, CREDIT, NOTIFIED] = [2, 6, 10];

const named = (name, message, more = {}) => Object.assign(new Error(message), { name }, more);
const handlers = {
  echo: ({ value }) => value,
  record: () => {},
  metadata: (_args, { metadata }) => metadata,
  fail() {
    throw named("Refusal", "no", { code: "E_NO", cause: named("Reason", "because") });
  },
  *count({ to }) {
    for (let n = 0; n < to; n++) yield n;
  },
  sum: async ({ numbers }) => (await collect<number>(numbers)).reduce((a, b) => a + b, 0),
  wait: blocking().block,
};

async function play(comm, side, messages) {
  for (const [from, message] of messages) {
    if (from === side) {
      await comm.write(message);
      continue;
    }
    let got;
    do got = await comm.read();
    while (got[0] === CREDIT || got[0] === NOTIFIED);
    if (message[0] === FAILURE) expect(got).toMatchObject(message);
    else expect(got).toEqual(message);
  }
}

describe("a server", () => {
  test.for(conversations)("holds the conversation: $name", async ({ messages }) => {
    const { server } = await start(handlers);
    await play(await rawCaller(server.contactAddress), "caller", messages);
  });

  test.for(Object.entries(violations.server))("ends only that comm on %s", async ([, messages]) => {
    const onError = vi.fn();
    const { server, peer } = await start(handlers, {}, { onError });
    await peer.call("echo", { value: 1 });
    const comm = await rawCaller(server.contactAddress);
    for (const message of messages) await comm.write(message);
    await expect(comm.read()).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" });
    await until(() => onError.mock.calls.length > 0);
    expect(onError.mock.calls.map(([error]) => error.code)).toEqual(["ERR_PROTOCOL"]);
    expect(await peer.call("echo", { value: 2 })).toBe(2);
  });
});

describe("a caller", () => {
  test.for(conversations.filter(({ call }) => call))(
    "holds the conversation: $name",
    async ({ call, messages, result, items, error }) => {
      const { peer, accepted } = await rawServer();
      const { op, args, inputs = {}, metadata, stream } = call;
      const streams = Object.entries(inputs).map(([name, values]) => [name, streamOf(values)]);
      const all = { ...args, ...Object.fromEntries(streams) };
      const outcome = stream ? collect(peer.stream(op, all)) : peer.call(op, all, { metadata });
      const settled = error ? failureOf(outcome).then(({ code }) => code) : outcome;
      await play(await accepted(), "server", messages);
      expect(await settled).toEqual(error ?? items ?? result);
    },
  );

  test.for(Object.entries(violations.caller))("ends only that comm on %s", async ([, messages]) => {
    const { peer, accepted } = await rawServer();
    const failure = failureOf(peer.call("echo"));
    const comm = await accepted();
    await comm.read();
    for (const message of messages) await comm.write(message);
    expect((await failure).code).toBe("ERR_PROTOCOL");
    const next = peer.call("echo");
    const second = await accepted(1);
    await second.write([1, (await second.read())[1], "fresh"]);
    expect(await next).toBe("fresh");
  });
});
