// What the kit cannot ask of every backend.
import { once } from "node:events";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, listen } from "@commyard/core";
import { expect, onTestFinished, test } from "vitest";

const portOf = (address: string) => Number(address.split(":").at(-1));

test("a browser's request is dropped with one line that names HTTP", async () => {
  await using listener = await listen("tcp://127.0.0.1:0", () => {});
  const warned = once(process, "warning");
  net
    .connect(portOf(listener.contactAddress), "127.0.0.1")
    .on("error", () => {})
    .end("GET / HTTP/1.1\r\n\r\n");
  const [{ code, message }] = await warned;
  expect(code).toBe("COMMYARD_CONNECTION_DROPPED");
  expect(message).toMatch(/^[^\n]*seems to speak HTTP[^\n]*$/);
});

test("the dial's deadline does not cover a slow handshake", async () => {
  await using listener = await listen("tcp://127.0.0.1:0", (comm) => comm.write("awake"));
  let timeoutMs = 0;
  const relay = net.createServer((client) => {
    client.on("error", () => {});
    setTimeout(() => {
      const server = net
        .connect(portOf(listener.contactAddress), "127.0.0.1")
        .on("error", () => {});
      client.pipe(server).pipe(client);
    }, 1.5 * timeoutMs);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void relay.close());
  const address = `tcp://127.0.0.1:${(relay.address() as net.AddressInfo).port}`;
  // A slow machine may miss a short deadline in the dial itself. The handshake outlasts each one.
  let comm;
  for (timeoutMs of [200, 2000, 15_000]) {
    comm = await connect(address, { timeoutMs }).catch(() => undefined);
    if (comm !== undefined) break;
  }
  expect(await comm?.read()).toBe("awake");
  await comm.close();
});

test("close outlasts its deadline while a slow reader still takes messages in", async () => {
  const config = {
    timeouts: { close: 1500 },
    heartbeat: { interval: 20 },
    limits: { receiveQueue: 1 },
  };
  const count = 100;
  let read = 0;
  const slowly = async (comm) => {
    for await (const _ of comm) await sleep(30, read++);
  };
  await using listener = await listen("tcp://127.0.0.1:0", slowly, { config });
  const comm = await connect(listener.contactAddress, { config });
  // So little that the kernel takes it all at once, and no send shows the reader's progress.
  for (let index = 0; index < count; index++) await comm.write({ index });
  await comm.close();
  await expect.poll(() => read, { timeout: 30_000 }).toBe(count);
});
