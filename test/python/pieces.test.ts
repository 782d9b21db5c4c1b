// Messages in pieces, written by hand as docs/wire.md says, to a Node and a Python reader.
import { connect } from "node:net";
import { listen } from "@commyard/core";
import { packMsgpack } from "@commyard/core/internal";
import { describe, expect, onTestFinished, test } from "vitest";
import { framed, startPython, words } from "./support.ts";

const GREETING = framed(
  Buffer.from(
    packMsgpack({
      compression: null,
      "pickle-protocol": 5,
      commyard: {
        version: 1,
        "heartbeat-ms": 0,
        features: { "core.receipts": 1, "core.values": 1, "core.pieces": 1 },
      },
    }),
  ),
);

/** `sent` is the number of messages before it. */
const envelope = (kind: number, sent = 0) => Buffer.of(0xc1, kind, sent, 0, 0, 0, 0, 0, 0, 0);
const text = (value: string) => Buffer.from(packMsgpack(value));
const begin = (...lengths: number[]) => framed(Buffer.concat([envelope(6), words(...lengths)]));
const piece = (bytes: Buffer, sent = 0) => framed(envelope(7, sent), bytes);
const complete = (sent = 0) => framed(envelope(3, sent));
const whole = (value: string) => framed(Buffer.concat([envelope(3), text(value)]));
const CUT = Buffer.concat([Buffer.alloc(10), text("cut into pieces")]);

/** Each starts a server that sends messages back. `ending` gives the code that ended its comm. */
const SERVERS = {
  async Node() {
    let report;
    const ended = new Promise((resolve) => (report = resolve));
    const listener = await listen("tcp://127.0.0.1:0", async (comm) => {
      try {
        for await (const message of comm) await comm.write(message);
      } catch (error) {
        report(error.code);
      }
    });
    onTestFinished(() => listener.close());
    return { address: listener.contactAddress, ending: () => ended };
  },
  async Python() {
    const { line } = startPython("echo.py", ["listen", "tcp://127.0.0.1:0"]);
    return { address: await line(), ending: line };
  },
};

describe.each(Object.entries(SERVERS))("a %s reader", (_, start) => {
  async function send(records: Buffer[]) {
    const { address, ending } = await start();
    const socket = connect(Number(new URL(address).port), "127.0.0.1").on("error", () => {});
    onTestFinished(() => void socket.destroy());
    let heard = "";
    socket.setEncoding("latin1").on("data", (chunk) => (heard += chunk));
    socket.write(Buffer.concat([GREETING, ...records]));
    return { ending, heard: () => heard };
  }

  test("lets a whole message pass one that is in pieces", async () => {
    const [first, second] = [CUT.subarray(0, 13), CUT.subarray(13)];
    const { heard } = await send([
      begin(CUT.length),
      piece(first),
      whole("small"),
      piece(second, 1),
      complete(1),
    ]);
    await expect.poll(heard, { timeout: 20_000 }).toMatch(/small.*cut into pieces/s);
  });

  test("forgets a message that is withdrawn, and takes the next", async () => {
    const withdrawn = [begin(100), piece(Buffer.alloc(50)), begin()];
    const { heard } = await send([...withdrawn, begin(CUT.length), piece(CUT), complete()]);
    await expect.poll(heard, { timeout: 20_000 }).toContain("cut into pieces");
  });

  test.each([
    ["a second beginning", [begin(20), begin(20)]],
    ["a broken list of lengths", [framed(Buffer.concat([envelope(6), Buffer.alloc(7)]))]],
    ["a piece with no beginning", [piece(CUT)]],
    ["a piece with no second frame", [begin(20), framed(envelope(7))]],
    ["an empty piece", [begin(20), piece(Buffer.alloc(0))]],
    ["a piece that is too long", [begin(CUT.length - 1), piece(CUT)]],
    ["a completion with bytes missing", [begin(CUT.length + 1), piece(CUT), complete()]],
    ["a completion with no beginning", [complete()]],
    ["a first frame with no room for an envelope", [begin(1), piece(Buffer.of(1)), complete()]],
  ])("ends the comm on %s", async (_name, records) => {
    expect(await (await send(records)).ending()).toBe("ERR_PROTOCOL");
  });

  test("refuses lengths beyond its limit before any piece", async () => {
    expect(await (await send([begin(20, 2 ** 50)])).ending()).toBe("ERR_MESSAGE_TOO_LARGE");
  });
});
