import { expect, test } from "vitest";
import { createRegistry } from "../index.ts";
import { messageLink } from "./message-link.ts";

/** Two comms over a transport that calls the peer from inside `send`. `alter` edits the dialler's. */
async function pair(alter = (transport) => transport, packetBytes?: number) {
  const ends = [];
  const sizes = [];
  const closes = [0, 0];
  const transport = (side) => ({
    packetBytes,
    open: (events) => (ends[side] = events),
    send(packet) {
      sizes.push(packet.length);
      ends[1 - side].receive(packet.buffer);
    },
    close: () => (closes[side]++, ends[1 - side].end()),
    describe: () => ({ localLocation: "", peerLocation: "", transports: ["test"] }),
  });
  let acceptLink;
  const backend = {
    async dial() {
      const [near, far] = [messageLink(alter(transport(0))), messageLink(transport(1))];
      acceptLink(far);
      return near;
    },
    listen: async (_request, accept) => {
      acceptLink = accept;
      return { location: "x", close: async () => {} };
    },
  };
  const registry = createRegistry({ discover: false, env: {} });
  registry.register(
    { name: "test", contract: "^1.0.0", protocols: ["test"] },
    { initialize: () => backend },
  );
  let serve;
  const accepted = new Promise((resolve) => (serve = resolve));
  const listener = await registry.listen("test://", serve);
  const near = await registry.connect(listener.contactAddress);
  const far = await accepted;
  await listener.close();
  return { near, far, farEvents: ends[1], sizes, closes };
}

test("no packet is longer than the transport takes, and each end is closed once", async () => {
  const { near, far, sizes, closes } = await pair(undefined, 1000);
  const data = Buffer.alloc(5_000_000, "abcdefg");
  const [received] = await Promise.all([far.read(), near.write(data)]);
  expect(data.equals(received)).toBe(true);
  expect(Math.max(...sizes)).toBe(1000);
  await Promise.all([near.close(), far.close()]);
  await expect.poll(() => closes).toEqual([1, 1]);
});

test.for([
  [
    "throws",
    (error) => {
      throw error;
    },
  ],
  ["rejects", (error) => Promise.reject(error)],
])("a send that %s ends the comm with that cause", async ([, fail]) => {
  const cause = new Error("the cable is out");
  let broken = false;
  const { near } = await pair((transport) => ({
    ...transport,
    send: (packet) => (broken ? fail(cause) : transport.send(packet)),
  }));
  broken = true;
  near.write("lost").catch(() => {});
  await expect(near.read()).rejects.toMatchObject({ code: "ERR_COMM_CLOSED", cause });
});

test.for([
  ["text", "hello", /did not make/],
  ["an empty packet", new Uint8Array(0), /did not make/],
  ["a cut credit", Uint8Array.of(2, 1), /did not make/],
  ["more than its credit", new Uint8Array(3_000_000).fill(1), /no credit/],
])("a peer that sends %s loses the comm", async ([, packet, why]) => {
  const { far, farEvents } = await pair();
  farEvents.receive(packet);
  await expect(far.read()).rejects.toMatchObject({
    code: "ERR_PROTOCOL",
    message: expect.stringMatching(why),
  });
});

test("a transport that lacks a function or has tiny packets is refused by name", () => {
  const whole = { open() {}, send() {}, close() {}, describe() {} };
  expect(() => messageLink({ ...whole, close: undefined })).toThrow(/the function close/);
  expect(() => messageLink({ ...whole, packetBytes: 1 })).toThrow(/packetBytes/);
  expect(() => messageLink(undefined)).toThrow(/the function open/);
});
