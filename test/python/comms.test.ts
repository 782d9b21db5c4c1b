import { type Comm, connect, listen } from "@commyard/core";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { createAuthority } from "../support/certificates.ts";
import { isPatterned, patterned, startPython } from "./support.ts";

const authority = createAuthority();
afterAll(authority.remove);
const tls = authority.issue("peer", { altName: "IP:127.0.0.1" });
const secret = "0123456789abcdef0123456789abcdef";

async function pythonListens(address: string, options = {}) {
  const python = startPython("echo.py", ["listen", address, JSON.stringify(options)]);
  return { ...python, address: await python.line() };
}

async function pythonDials(address: string, config = {}, options = {}) {
  let accept!: (comm: Comm) => void;
  const accepted = new Promise<Comm>((resolve) => (accept = resolve));
  const listener = await listen(address, accept, { config, onError: () => {} });
  onTestFinished(() => listener.close());
  const args = ["connect", listener.contactAddress, JSON.stringify(options)];
  return { ...startPython("echo.py", args), accepted };
}

async function echoAndClose(comm: Comm<{ x: Uint32Array }>) {
  const lengths = [0, 1, 4096, 4097, 100_000, 2_000_000, 3];
  const writes = lengths.map((length) => comm.write({ x: patterned(new ArrayBuffer(4 * length)) }));
  for (const length of lengths) expect(isPatterned((await comm.read()).x, length)).toBe(true);
  await Promise.all(writes);
  await comm.close();
}

describe.each([
  ["tcp://127.0.0.1:0", { secret }, "tcp"],
  ["tls://127.0.0.1:0", { tls }, "tls"],
  ["unix://", {}, "unix"],
  ["shm://", { secret }, "shm"],
  ["auto://127.0.0.1:0", { secret }, "shm"],
])("messages and a confirmed close on %s", (address, config, transport) => {
  test("Python listens", async () => {
    const python = await pythonListens(address, config);
    await echoAndClose(await connect(python.address, { config }));
    expect([await python.line(), python.stderr()]).toEqual([`${transport} closed`, ""]);
  });

  test("Python dials", async () => {
    const python = await pythonDials(address, config, config);
    await echoAndClose(await python.accepted);
    expect([await python.line(), python.stderr()]).toEqual([`${transport} closed`, ""]);
  });
});

test("auto:// stays on tcp when Node excludes shm", async () => {
  const python = await pythonListens("auto://127.0.0.1:0");
  await echoAndClose(await connect(python.address, { config: { auto: { exclude: ["shm"] } } }));
  expect(await python.line()).toBe("tcp closed");
});

test("a wrong or missing secret is refused, whichever end dials", async () => {
  const { address } = await pythonListens("tcp://127.0.0.1:0", { secret });
  for (const config of [{ secret: `${secret}!` }, {}]) {
    await expect(connect(address, { config })).rejects.toMatchObject({ code: "ERR_UNAUTHORIZED" });
  }
  const python = await pythonDials("tcp://127.0.0.1:0", { secret }, { secret: `${secret}!` });
  expect(await python.line()).toBe("ERR_UNAUTHORIZED");
});

test("Node refuses a write that is over Python's limit, and keeps the comm", async () => {
  const { address } = await pythonListens("tcp://127.0.0.1:0", { max_message_size: 1000 });
  const comm = await connect(address);
  await expect(comm.write("x".repeat(2000))).rejects.toMatchObject({
    code: "ERR_MESSAGE_TOO_LARGE",
  });
  await comm.write("x");
  expect(await comm.read()).toBe("x");
  await comm.close();
});

test("Node notices a frozen Python by its missing heartbeats", async () => {
  const { address, child } = await pythonListens("shm://");
  const comm = await connect(address, { config: { heartbeat: { timeout: "500ms" } } });
  child.kill("SIGSTOP");
  await expect(comm.read()).rejects.toMatchObject({ code: "ERR_PEER_TIMEOUT" });
});

test.each(["tcp://127.0.0.1:0", "shm://"])(
  "on %s, Python killed in mid-stream delivers a whole prefix, and close() rejects",
  async (address) => {
    const python = await pythonListens(address);
    const comm = await connect<Uint32Array>(python.address);
    const writing = (async () => {
      for (let seed = 0; seed < 10_000; seed++)
        await comm.write(patterned(new ArrayBuffer(2 ** 18), seed));
    })().catch(({ code }) => code);
    let seed = 0;
    const reading = async () => {
      for await (const words of comm) {
        expect(isPatterned(words, 2 ** 16, seed)).toBe(true);
        if (++seed === 20) python.child.kill("SIGKILL");
      }
    };
    await expect(reading()).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" });
    expect(await writing).toBe("ERR_COMM_CLOSED");
    await expect(comm.close()).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" });
  },
);
