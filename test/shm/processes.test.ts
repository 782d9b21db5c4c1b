import { spawn } from "node:child_process";
import { once } from "node:events";
import { release } from "@commyard/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { repositoryRoot } from "../support/deps.ts";
import { allocated, isAll, listening, MIB, residentBytes } from "./support.ts";

const ECHO = `
  const comm = await core.connect(address);
  for await (const message of comm) await comm.write(message, { transfer: true });`;

/** Runs `body` in a new process, which `launcher` may start. It sees `core` and `address`. */
function run(body: string, address: string, launcher: string[] = []) {
  const script = `import * as core from "@commyard/core";
    const address = process.argv[1];
    const MIB = 2 ** 20;
    ${body}`;
  const [program, ...args] = [...launcher, process.execPath, "--input-type=module", "-e", script];
  const child = spawn(program, [...args, address], { cwd: repositoryRoot });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const ended = once(child, "close").then(([code]) => ({ code, output }));
  const failed = ended.then(({ code }) =>
    code === 0 ? new Promise<never>(() => {}) : expect.fail(output),
  );
  failed.catch(() => {});
  return { child, ended, failed };
}

async function connected(body: string, launcher?: string[]) {
  const { address, next } = await listening();
  const peer = run(body, address, launcher);
  return { ...peer, comm: await Promise.race([next(), peer.failed]) };
}

async function expectEcho(comm) {
  await comm.write(allocated(comm, 8 * MIB, 5), { transfer: true });
  expect(isAll(await comm.read(), 8 * MIB, 5)).toBe(true);
}

test("containers that share only the socket file exchange buffers uncopied", async () => {
  const namespaces = ["--map-root-user", "--ipc", "--mount", "--net", "--pid", "--kill-child"];
  const smallShm = 'mount -t tmpfs -o size=1m tmpfs /dev/shm && exec "$@"';
  const { comm } = await connected(ECHO, ["unshare", ...namespaces, "sh", "-c", smallShm, "sh"]);
  await expectEcho(comm);
  expect([comm.info.transports, comm.stats.copiedBytes]).toEqual([["shm"], 0]);
});

test("a message outlives a terminated thread, and a thread can take a received buffer", async () => {
  const { ended } = run(
    `import assert from "node:assert";
    import { once } from "node:events";
    import { Worker } from "node:worker_threads";
    let accept;
    const accepted = new Promise((resolve) => (accept = resolve));
    const listener = await core.listen(address, accept);
    const worker = new Worker(\`
      import { workerData as address } from "node:worker_threads";
      import * as core from "@commyard/core";
      ${ECHO}\`, { eval: true, workerData: listener.contactAddress });
    const comm = await accepted;
    await comm.write(new Uint8Array(comm.allocate(MIB)).fill(3), { transfer: true });
    const data = await comm.read();
    await worker.terminate();
    await assert.rejects(comm.read(), { code: "ERR_COMM_CLOSED" });
    const reader = new Worker(\`
      import { parentPort, workerData } from "node:worker_threads";
      parentPort.postMessage(workerData.reduce((sum, byte) => sum + byte));\`,
      { eval: true, workerData: data, transferList: [data.buffer] });
    core.release(data);
    console.log((await once(reader, "message"))[0] / MIB, comm.stats.copiedBytes);
    await listener.close();`,
    "shm://",
  );
  expect(await ended).toEqual({ code: 0, output: "3 0\n" });
});

test("a killed peer's message stays valid, and the rest of its memory is freed", async () => {
  const { comm, child } = await connected(`
    const comm = await core.connect(address);
    for (const size of [16, 1, 16]) await comm.write(new Uint8Array(size * MIB).fill(size));
    globalThis.kept = await comm.read();
    await comm.write("kept");
    await comm.read();`);
  await comm.write(new Uint8Array(16 * MIB));
  const [before, kept, after] = [await comm.read(), await comm.read(), await comm.read()];
  expect([isAll(before, 16 * MIB, 16), isAll(after, 16 * MIB, 16)]).toEqual([true, true]);
  await comm.read();
  release([before, after]);
  const resident = residentBytes();
  child.kill("SIGKILL");
  await expect(comm.read()).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" });
  await vi.waitFor(() => expect(resident - residentBytes()).toBeGreaterThanOrEqual(48 * MIB));
  expect(isAll(kept, MIB, 1)).toBe(true);
});

test.for([
  ["releases its messages", "core.release(await comm.read())", "none"],
  ["forgets them", "await comm.read()", "Scavenge"],
  ["holds each for a while", "held = [await comm.read(), ...held.slice(0, 3)]", "MarkSweepCompact"],
] as const)(
  "large buffers cost the least collection that frees them when a program %s",
  async ([, take, expected]) => {
    const { comm, ended } = await connected(`
    import { GCProfiler } from "node:v8";
    const comm = await core.connect(address);
    let held = [];
    const trips = async (count) => {
      while (count-- > 0) {
        await comm.write(comm.allocate(80 * MIB), { transfer: true });
        ${take};
        await new Promise((resolve) => setTimeout(resolve, 2));
      }
    };
    await trips(3);
    const profiler = new GCProfiler();
    profiler.start();
    await trips(20);
    const { statistics } = profiler.stop();
    const count = (type) => statistics.filter(({ gcType }) => gcType === type).length;
    console.log(count("MarkSweepCompact") > 1 ? "MarkSweepCompact" : count("Scavenge") > 6 ? "Scavenge" : "none");
    await comm.close();`);
    for await (const message of comm) await comm.write(message, { transfer: true });
    expect((await ended).output.trim()).toBe(expected);
  },
);

test("where external buffers are forbidden, frames are copied", async () => {
  const { comm, ended } = await connected(`
    import { loadAddon } from "@commyard/core/backend";
    const request = { name: "commyard_shm", interfaceVersion: 7, exports: [] };
    const addon = loadAddon({ packageDirectory: "packages/shm", ...request });
    const { open } = addon;
    addon.open = (...values) => ({ ...open(...values), externalBuffers: false, makeBuffer: null });
    ${ECHO}
    console.log(comm.stats.copiedBytes / MIB, comm.info.transports[0]);`);
  await expectEcho(comm);
  await comm.close();
  expect((await ended).output).toBe("16 shm\n");
});

test("an end that cannot make its memory falls back to the socket, and says so", async () => {
  const smallFiles = ["sh", "-c", 'ulimit -f 100 && exec "$@"', "sh"];
  const strict = `await core.connect(address, { config: { require: "shared-memory" } })
    .catch(({ code }) => console.log(code));`;
  const { comm, ended } = await connected(ECHO + strict, smallFiles);
  await expectEcho(comm);
  expect(comm.info).toMatchObject({
    transports: ["unix"],
    details: { sharedMemory: "off: the peer has no shared memory" },
  });
  await comm.close();
  const { output } = await ended;
  expect(output).toMatch(/COMMYARD_SHM_UNAVAILABLE.*ftruncate: File too large/);
  expect(output).toContain("ERR_TRANSPORT_REQUIRED");
});

test.each([
  ["several processors", []],
  ["one processor", ["taskset", "--cpu-list", "0"]],
])("long copies of uneven lengths arrive whole from two threads, on %s", async (_, launcher) => {
  const { ended } = run(
    `import { once } from "node:events";
    import { Worker } from "node:worker_threads";
    const listener = await core.listen(address, async (comm) => {
      for await (const message of comm) await comm.write(message);
    });
    const threads = [1, 2].map(() => new Worker(\`
      import { randomBytes } from "node:crypto";
      import { workerData as address } from "node:worker_threads";
      import { connect } from "@commyard/core";
      const comm = await connect(address);
      const bytes = randomBytes(24 << 20);
      for (let step = 0; step < 40; step++) {
        const sent = bytes.subarray(step, (1 << 20) - 1 + step * (step < 34 ? 131_073 : 524_289));
        await comm.write(sent);
        if (!sent.equals(await comm.read())) process.exit(1);
      }
      await comm.close();\`, { eval: true, workerData: listener.contactAddress }));
    console.log((await Promise.all(threads.map((thread) => once(thread, "exit")))).join());
    await listener.close();`,
    "shm://",
    launcher,
  );
  expect(await ended).toEqual({ code: 0, output: "0,0\n" });
});
