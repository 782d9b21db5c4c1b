import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { connect } from "@commyard/core";
import { describe, expect, onTestFinished, test } from "vitest";
import { establishComm } from "../../packages/core/src/comm/establish.ts";
import { defaultConfig } from "../support/default-config.ts";
import { nativeProtocol } from "../../packages/core/src/session/native-protocol.ts";
import { plainPeer } from "../dask/plain-peer.ts";
import { repositoryRoot } from "../support/deps.ts";
import { pair } from "./support.ts";

const lost = { code: "ERR_COMM_CLOSED", cause: expect.anything() };

/** A process that runs `handler` for the comm that this gives. */
async function peerRunning(scheme, handler) {
  const program = `
    import { listen } from "@commyard/core";
    console.log((await listen("${scheme}://127.0.0.1:0", async (comm) => { ${handler} })).contactAddress);`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", program], {
    cwd: repositoryRoot,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  // The iterator keeps a line that is printed while this side is still connecting.
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const comm = await connect((await lines.next()).value);
  return { child, comm, lines };
}

describe.each(["tcp", "ucx"])("over %s", (scheme) => {
  test("close rejects when the peer's last message came before it had the write", async () => {
    const { child, comm, lines } = await peerRunning(
      scheme,
      'await comm.write("tick"); console.log("sent"); process.kill(process.pid, "SIGSTOP");',
    );
    await lines.next();
    await comm.write("order");
    expect(await comm.read()).toBe("tick");
    child.kill("SIGKILL");
    await expect(comm.close()).rejects.toMatchObject(lost);
  });

  test("close resolves when the peer answered and then exited", async () => {
    const { comm } = await peerRunning(
      scheme,
      "await comm.write(await comm.read()); process.exit();",
    );
    await comm.write("order");
    expect(await comm.read()).toBe("order");
    await expect(comm.read()).rejects.toMatchObject(lost);
    await comm.close();
  });
});

test("a read that has met the loss does not stop close from reporting it", async () => {
  const [near, far] = await pair();
  await near.write("unconfirmed");
  far.abort();
  await expect(near.read()).rejects.toMatchObject(lost);
  await near[Symbol.asyncDispose]();
  await expect(near.close()).rejects.toMatchObject(lost);
});

test("disposal reports a loss that nothing else has, and an abort is no loss", async () => {
  const [[first, firstPeer], [second]] = [await pair(), await pair()];
  await Promise.all([first.write(1), second.write(1)]);
  firstPeer.abort();
  second.abort();
  await expect(first[Symbol.asyncDispose]()).rejects.toMatchObject(lost);
  await second.close();
});

/** Two comms on a link that delivers the first comm's messages by their numbers in `order`. */
function faultyPair(order, count) {
  const ends = [0, 1].map((side) => {
    const held = [];
    let greeted = false;
    return {
      start(receiver) {
        this.receiver = receiver;
      },
      send(frames) {
        const copy = frames.map((frame) => frame.slice());
        const deliver = (message) => setImmediate(() => ends[1 - side].receiver.message(message));
        if (side === 1 || !greeted || held.length === count) deliver(copy);
        else if (held.push(copy) === count) order.forEach((index) => deliver(held[index]));
        greeted = true;
      },
      pause() {},
      resume() {},
      close: async () => {},
      abort: () => void setImmediate(() => ends[1 - side].receiver.end()),
      describe: () => ({ localLocation: "", peerLocation: "", transports: [] }),
    };
  });
  const context = {
    backendName: "faulty",
    scheme: "faulty",
    config: defaultConfig,
    peerProtocols: [nativeProtocol],
  };
  return Promise.all(ends.map((link) => establishComm(link, context)));
}

test.each([
  ["a gap", [0, 2], [0]],
  ["a lost last message", [0, 1], [0, 1]],
  ["a repeat", [0, 0, 1, 2], [0]],
  ["a reordering", [1, 0, 2], []],
])(
  "%s on any link ends the reader's comm, and fails the writer's close",
  async (_name, order, prefix) => {
    const [writer, reader] = await faultyPair(order, 3);
    for (const index of [0, 1, 2]) await writer.write(index);
    await expect(writer.close()).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" });
    for (const index of prefix) expect(await reader.read()).toBe(index);
    await expect(reader.read()).rejects.toMatchObject({ code: "ERR_PROTOCOL" });
  },
);

test("close rejects when a Dask peer hangs up on a write that is still going out", async () => {
  const { comm, socket } = await plainPeer();
  const outcomes = Promise.allSettled([comm.write(new Uint8Array(64 * 2 ** 20)), comm.close()]);
  socket.end();
  expect((await outcomes).map(({ status }) => status)).toEqual(["rejected", "rejected"]);
});
