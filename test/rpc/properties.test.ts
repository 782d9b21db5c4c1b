// Random mixes of calls and streams, under cancellation and the loss of comms.
import { setImmediate as turn } from "node:timers/promises";
import type { Comm } from "@commyard/core";
import { rpc, serve } from "@commyard/rpc";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LOOPBACK, rawCaller, start, until } from "./support.ts";

const turns = fc.nat(12);
const plan = fc.record({
  kind: fc.constantFrom("call", "download", "upload", "duplex"),
  startAfter: turns,
  work: turns,
  count: fc.oneof({ weight: 9, arbitrary: fc.nat(6) }, fc.constant(1100)),
  end: fc.constantFrom("none", "none", "signal", "timeout", "leave", "throw"),
  endAfter: turns,
});
const scenario = fc.record({
  address: fc.constantFrom(LOOPBACK, "inproc://"),
  maxConcurrent: fc.constantFrom(1, 3, undefined),
  maxConnections: fc.constantFrom(1, 2, undefined),
  plans: fc.array(plan, { maxLength: 12 }),
  cuts: fc.array(fc.nat(40), { maxLength: 2 }),
});

async function pause(count: number) {
  for (let done = 0; done < count; done++) await turn();
}

/** Handlers that tag all that they give, and count their starts and what has not ended. */
function instrument() {
  const state = { starts: [] as number[], open: 0, comms: new Set<Comm>() };
  async function* numbers({ tag, count }) {
    state.open++;
    try {
      for (let n = 0; n < count; n++) yield [tag, n];
    } finally {
      state.open--;
    }
  }
  async function* answer(args) {
    await pause(args.work);
    yield* args.items ?? numbers(args);
    if (args.fails) throw new Error(`planned ${args.tag}`);
  }
  const handlers = {
    stream: answer,
    async call(this: void, args) {
      const items: unknown[] = [];
      for await (const item of answer(args)) items.push(item);
      return items;
    },
  };
  const track = (call, next) => {
    state.starts.push(call.args.tag);
    state.open++;
    return next().finally(() => state.open--);
  };
  const noteComm =
    (handler) =>
    (args, { comm }) => (state.comms.add(comm), handler(args));
  const noted = { stream: noteComm(handlers.stream), call: noteComm(handlers.call) };
  return { state, numbers, handlers: noted, track };
}

async function follow(peer, numbers, plan, tag, cut) {
  const { kind, count, work, end, endAfter } = plan;
  await pause(plan.startAfter);
  const controller = new AbortController();
  if (end === "signal") void pause(endAfter).then(() => controller.abort());
  const options = {
    signal: controller.signal,
    ...(end === "timeout" && { timeoutMs: 1 + endAfter }),
  };
  const uploads = kind === "upload" || kind === "duplex";
  const args = {
    tag,
    count,
    work,
    fails: end === "throw",
    items: uploads ? numbers({ tag, count }) : undefined,
  };
  let items: unknown[] = [];
  let whole = true;
  try {
    if (kind === "call" || kind === "upload") items = await peer.call("call", args, options);
    else {
      for await (const item of peer.stream("stream", args, options)) {
        whole = items.push(item) <= endAfter || end !== "leave";
        if (!whole) break;
      }
    }
    expect(end).not.toBe("throw");
  } catch (error) {
    whole = false;
    const planned = { signal: "ERR_ABORTED", timeout: "ERR_CALL_TIMEOUT", throw: "ERR_REMOTE" };
    expect([planned[end] ?? "none", cut && "ERR_COMM_CLOSED"], error.message).toContain(error.code);
    if (error.code === "ERR_REMOTE") expect(error.cause.message).toBe(`planned ${tag}`);
  }
  expect(items).toEqual(Array.from({ length: whole ? count : items.length }, (_, n) => [tag, n]));
}

test("every call settles with its own answer or a fitting error, starts at most once, and ends", async () => {
  const property = fc.asyncProperty(scenario, async (it) => {
    const { state, numbers, handlers, track } = instrument();
    const errors: unknown[] = [];
    const server = await serve(it.address, handlers, {
      maxConcurrent: it.maxConcurrent,
      middleware: [track],
      onError: (error) => error.code === "ERR_COMM_CLOSED" || errors.push(error),
    });
    const peer = rpc(server.contactAddress, { maxConnections: it.maxConnections });
    await Promise.all([
      ...it.plans.map((each, tag) => follow(peer, numbers, each, tag, it.cuts.length > 0)),
      ...it.cuts.map((after) =>
        pause(after).then(() => state.comms.forEach((comm) => comm.abort())),
      ),
    ]);
    await until(() => state.open === 0);
    expect(state.starts).toEqual([...new Set(state.starts)]);
    // A comm that was cut last may cost one more call. After that no place may still be taken.
    const probe = () => peer.call("call", { tag: -1, count: 1, work: 0 });
    expect(await probe().catch(probe)).toEqual([[-1, 0]]);
    await peer.close();
    await server.close();
    expect(errors).toEqual([]);
  });
  await fc.assert(property, { numRuns: Number(process.env.COMMYARD_TEST_RUNS ?? 100) });
}, 600_000);

test("no run of messages harms a server's other callers", async () => {
  const { state, handlers, track } = instrument();
  const codes = new Set<string>();
  const { server, peer } = await start(
    handlers,
    {},
    {
      address: "inproc://",
      maxConcurrent: 2,
      middleware: [track],
      onError: ({ code }) => codes.add(code),
    },
  );
  const junk = fc.anything({
    maxDepth: 1,
    values: [fc.nat(3), fc.constantFrom(null, "items", -1, 0.5)],
  });
  const header = fc.record(
    { stream: fc.boolean(), inputs: fc.constant(["items"]), timeout: fc.nat(2) },
    { requiredKeys: [] },
  );
  const args = fc.constant({ tag: 0, count: 2, work: 1 });
  const message = fc.oneof(
    fc.tuple(
      fc.constant(0),
      fc.integer({ min: 1, max: 4 }),
      fc.constantFrom("call", "stream"),
      args,
      header,
    ),
    fc.tuple(fc.nat(9), fc.nat(4), fc.constantFrom(null, "items"), fc.nat(3)),
    fc.array(junk, { maxLength: 5 }),
  );
  const property = fc.asyncProperty(fc.array(message, { maxLength: 8 }), async (messages) => {
    const comm = await rawCaller(server.contactAddress);
    for (const each of messages)
      await comm.write(each).then(
        () => turn(),
        () => {},
      );
    comm.abort();
    expect(await peer.call("call", { tag: 7, count: 1, work: 0 })).toEqual([[7, 0]]);
  });
  await fc.assert(property, { numRuns: 200 });
  await until(() => state.open === 0);
  expect([...codes]).toEqual(["ERR_PROTOCOL"]);
});
