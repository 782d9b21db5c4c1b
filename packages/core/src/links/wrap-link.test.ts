import { expect, test, vi } from "vitest";
import { wrapLink } from "./wrap-link.ts";

const spies = (...names) => Object.fromEntries(names.map((name) => [name, vi.fn()]));
const RECEIVER = [
  "admit",
  "allocate",
  "allocateDevice",
  "lend",
  "copied",
  "message",
  "progress",
  "end",
  "fail",
];
const innerLink = () => ({
  ...spies("start", "send", "pause", "resume", "abort", "describe"),
  close: async () => {},
});
const passing = { send: (frames, next) => next(frames), receive: (frames, next) => next(frames) };
const frames = [Uint8Array.of(1)];

test("optional members show through, also those that an upgrade brings later", () => {
  const inner = innerLink();
  const link = wrapLink(inner, passing);
  expect([link.upgrade, link.memory, link.sendDevice, link.shardSize]).toEqual(
    Array(4).fill(undefined),
  );
  Object.assign(inner, { upgrade: {}, memory: {}, sendDevice: vi.fn(), shardSize: 7 });
  expect(link.upgrade).toBe(inner.upgrade);
  expect(link.memory).toBe(inner.memory);
  expect(link.shardSize).toBe(7);
  expect(link.sendDevice).toBeTypeOf("function");
});

test("a message with GPU frames cannot get round the layer, and transfer is passed on", async () => {
  const inner = { ...innerLink(), sendDevice: vi.fn() };
  const send = vi.fn(async (given, next) => next(await Promise.resolve(given)));
  const link = wrapLink(inner, { send });
  const mixed = [...frames, { byteLength: 8, pointer: 1n }];
  await link.send(frames, true);
  await link.sendDevice(mixed, true);
  expect(send).toHaveBeenCalledTimes(2);
  expect(inner.send.mock.calls).toEqual([[frames, true]]);
  expect(inner.sendDevice.mock.calls).toEqual([[mixed, true]]);
});

test.for(RECEIVER)("the receiver's %s is reached through a layer", (name) => {
  const [inner, receiver] = [innerLink(), spies(...RECEIVER)];
  wrapLink(inner, passing).start(receiver);
  const args = { admit: [1, 2], progress: [], end: [] }[name] ?? [frames];
  inner.start.mock.calls[0][0][name](...args);
  expect(receiver[name].mock.calls).toEqual([args]);
});

test("a throw from receive fails the link", () => {
  const [inner, receiver, error] = [innerLink(), spies(...RECEIVER), new Error("bad checksum")];
  wrapLink(inner, {
    receive() {
      throw error;
    },
  }).start(receiver);
  inner.start.mock.calls[0][0].message(frames);
  expect(receiver.fail.mock.calls).toEqual([[error]]);
});

test("abort settles a send that the layer holds, which then never leaves", async () => {
  const [inner, dispose] = [innerLink(), vi.fn()];
  let letGo;
  const send = (given, next) => new Promise(() => (letGo = () => next(given)));
  const link = wrapLink(inner, { send, dispose });
  const sending = link.send(frames);
  link.abort();
  link.abort();
  await expect(sending).rejects.toThrow("aborted");
  letGo();
  expect(inner.send).not.toHaveBeenCalled();
  expect(dispose).toHaveBeenCalledOnce();
});

test("a misspelt hook is refused", () => {
  expect(() => wrapLink(innerLink(), { recieve() {} })).toThrow(/no option "recieve"/);
});
