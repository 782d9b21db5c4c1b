import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { pair } from "./support.ts";

const COUNT = 40_000;

test.each(["tcp", "ws"])(
  "over %s a flood of small messages is taken in over many turns of the event loop",
  async (scheme) => {
    const [writer, reader] = await pair(`${scheme}://127.0.0.1:0`);
    const writes = Promise.all(Array.from({ length: COUNT }, (_, index) => writer.write(index)));
    let mostInOneTurn = 0;
    for (let before = 0; before < COUNT;) {
      await turn();
      mostInOneTurn = Math.max(mostInOneTurn, reader.stats.messagesReceived - before);
      before = reader.stats.messagesReceived;
    }
    await writes;
    for (let index = 0; index < COUNT; index++) if ((await reader.read()) !== index) expect.fail();
    // Reading stops after the chunk that holds the 1,024th message, and a turn may see two such stops.
    expect(mostInOneTurn).toBeLessThan(8000);
  },
);

test("over tcp, large and small messages arrive intact in any order", async () => {
  const [writer, reader] = await pair("tcp://127.0.0.1:0");
  const sizes = [70_000, 70_000, 10, 70_000, 990, 70_000, 1100, 20_000, 300_000, 17_000, 0];
  const sent = sizes.map((size, index) => Buffer.alloc(size, `message ${index}`));
  for (const message of sent) {
    await writer.write(message);
    expect(message.equals(await reader.read())).toBe(true);
  }
  await Promise.all(sent.map((message) => writer.write(message)));
  for (const message of sent) expect(message.equals(await reader.read())).toBe(true);
});
