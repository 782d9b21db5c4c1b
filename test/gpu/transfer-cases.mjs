// GPU messages between two processes on one device. CI runs these on the fake driver.
import assert from "node:assert/strict";
import { codesOf, inChild, startChild } from "./children.mjs";

const PROTOCOLS = ["tcp", "ucxx", "ucx-old", "shm"];

/** Serves one comm. A message is echoed, unless its `op` asks for something else. */
async function serve(tools, { protocol, listenAs }) {
  const { core, checksum, devicePool, DeviceBuffer, other } = tools;
  const kept = [];
  const operations = {
    keep: ({ x }) => kept.push(x),
    memory: () => ({ ...devicePool.statistics(), freeBytes: other.freeBytes() }),
    async inspect({ x }) {
      const onDevice = x instanceof DeviceBuffer;
      const host = onDevice ? await x.toHost() : (x.data ?? x);
      return { onDevice, dtype: x.dtype, shape: x.shape, sum: checksum(host) };
    },
  };
  const comm = await tools.acceptOne(protocol, listenAs);
  try {
    for await (const message of comm) {
      await comm.write(message.op === undefined ? message : await operations[message.op](message));
      if (message.op !== "keep") core.release(message);
    }
  } catch ({ code, message }) {
    return { code, message, kept: kept.length };
  }
  return comm.info;
}

/** `largeBytes` and `messageCount` scale the cases; `brief` protocols get only the first. */
export function transferCases(test, env, { largeBytes, messageCount, brief = [] }) {
  /** Runs `body(tools, { address, ...input })` against a server, and gives both outcomes. */
  async function converse(protocol, body, { input, both, serverEnv, listenAs } = {}) {
    const server = startChild(serve, {
      env: { ...env, ...both, ...serverEnv },
      input: { protocol, listenAs },
    });
    try {
      const address = await server.next();
      const options = { env: { ...env, ...both }, input: { address, ...input } };
      return { client: await inChild(body, options), server: await server.done };
    } finally {
      server.kill();
    }
  }

  async function echoSizes(tools, { address, sizes }) {
    const { assert, core, checksum, devicePool, DeviceBuffer, patternOf } = tools;
    // Before any DeviceBuffer exists, so UCX starts without a context.
    const comm = await core.connect(address);
    for (const [seed, size] of sizes.entries()) {
      const data = patternOf(size, seed + 1);
      const sum = checksum(data);
      const layout =
        size % 8 === 0 ? { dtype: "<f4", shape: [2, size / 8] } : { dtype: "|u1", shape: [size] };
      const x = await DeviceBuffer.from(data, layout);
      await comm.write({ op: "inspect", x });
      assert.deepEqual(await comm.read(), { onDevice: true, ...layout, sum });

      await comm.write({ before: new Float32Array([1]), nested: [x], after: "text" });
      x.dispose();
      const reply = await comm.read();
      assert.deepEqual([reply.before[0], reply.after], [1, "text"]);
      assert.equal(checksum(await reply.nested[0].toHost()), sum);
      core.release(reply);
    }
    assert.equal(devicePool.statistics().liveBuffers, 0);
    const { info } = comm;
    await comm.close();
    return info;
  }

  const sizes = [0, 1, 4096, 2 ** 20 + 3, largeBytes];
  const echoed = (list) => 3 * list.reduce((sum, size) => sum + size);

  for (const protocol of PROTOCOLS) {
    const isDirect = protocol !== "tcp";

    test(`${protocol}: contents arrive on the GPU, ${isDirect ? "directly" : "staged"}`, async () => {
      const { client, server } = await converse(protocol, echoSizes, { input: { sizes } });
      for (const { result, warnings, output } of [client, server]) {
        assert.equal(result.stagedBytes, isDirect ? 0 : echoed(sizes));
        assert.equal(result.transports.includes("cuda_ipc"), isDirect);
        assert.deepEqual([warnings, output], [[], ""]);
      }
    });

    if (brief.includes(protocol)) continue;

    test(`${protocol}: a send waits for the stream, and survives a dispose`, async () => {
      await converse(protocol, async (tools, { address }) => {
        const { assert, core, cuda, checksum, DeviceBuffer, other, MIB } = tools;
        await cuda.ensureContext();
        const comm = await core.connect(address);
        const x = await DeviceBuffer.from(new Uint8Array(MIB));
        const stream = other.createStream();
        other.fillLater(stream, x, 5, 50);
        x.recordStream(stream);
        const written = comm.write({ op: "inspect", x });
        x.dispose();
        const usurper = await DeviceBuffer.from(new Uint8Array(MIB).fill(6));
        await written;
        assert.equal((await comm.read()).sum, checksum(new Uint8Array(MIB).fill(5)));
        await assert.rejects(comm.write({ x }), /disposed/);
        usurper.dispose();
        await comm.close();
      });
    });

    test(`${protocol}: a receiver with no GPU gets host memory and a warning`, async () => {
      const { server } = await converse(
        protocol,
        async ({ assert, core, checksum, DeviceBuffer, patternOf, MIB }, { address }) => {
          const comm = await core.connect(address);
          for (const data of [patternOf(16, 1), patternOf(MIB, 2)]) {
            await comm.write({ op: "inspect", x: await DeviceBuffer.from(data) });
            assert.deepEqual(await comm.read(), { onDevice: false, sum: checksum(data) });
          }
          assert.equal(comm.info.stagedBytes, MIB + 16);
          await comm.close();
        },
        { serverEnv: { CUDA_VISIBLE_DEVICES: "" } },
      );
      assert.deepEqual(codesOf(server), ["COMMYARD_DEVICE_DATA_ON_HOST"]);
    });

    test(`${protocol}: a receiver's full pool ends the comm with a clear error`, async () => {
      const { server } = await converse(
        protocol,
        async ({ assert, core, DeviceBuffer, MIB }, { address }) => {
          const comm = await core.connect(address);
          const send = async (bytes) => {
            await comm.write({ op: "keep", x: DeviceBuffer.allocate(bytes) });
            await comm.read();
          };
          await send(2 * MIB);
          await assert.rejects(send(5 * MIB), { code: "ERR_COMM_CLOSED" });
        },
        { serverEnv: { COMMYARD_CUDA__MAXIMUM_POOL_SIZE: "4MiB" } },
      );
      assert.equal(server.result.code, "ERR_OUT_OF_MEMORY");
      assert.match(server.result.message, /5 MiB.*1 live buffers.*4 MiB/);
    });

    test(`${protocol}: device memory is flat over ${messageCount} messages`, async () => {
      await converse(
        protocol,
        async ({ assert, core, devicePool, DeviceBuffer, other }, { address, messageCount }) => {
          const comm = await core.connect(address);
          async function memoryAfter(count) {
            for (let i = 0; i < count; i++) {
              const x = DeviceBuffer.allocate(1 + ((i * 7919) % 2 ** 18));
              await comm.write({ x });
              x.dispose();
              core.release(await comm.read());
            }
            await comm.write({ op: "memory" });
            const ends = [
              await comm.read(),
              { ...devicePool.statistics(), freeBytes: other.freeBytes() },
            ];
            return ends.map((end) => [end.liveBuffers, end.reservedBytes, end.freeBytes]);
          }
          assert.deepEqual(await memoryAfter(100), await memoryAfter(messageCount));
          await comm.close();
        },
        { input: { messageCount } },
      );
    });

    for (const victim of ["sender", "receiver"]) {
      test(`${protocol}: the survivor of a ${victim} killed in mid-stream carries on`, async () => {
        const [sender, receiver] = [true, false].map((sends) =>
          startChild(streamUntilLost, { env, input: { protocol, sends, largeBytes } }),
        );
        try {
          sender.send(await receiver.next());
          await receiver.next();
          (victim === "sender" ? sender : receiver).kill();
          const { result } = await (victim === "sender" ? receiver : sender).done;
          assert.equal(result, "ERR_COMM_CLOSED");
        } finally {
          for (const child of [sender, receiver]) child.kill();
        }
      });
    }
  }

  test("shm: both ends in one process copy on the GPU too", async () => {
    await inChild(
      async ({ assert, core, checksum, DeviceBuffer, patternOf, MIB }) => {
        const echo = async (comm) => comm.write(await comm.read(), { transfer: true });
        const listener = await core.listen("shm://", echo);
        const comm = await core.connect(listener.contactAddress);
        const data = [patternOf(MIB, 1), patternOf(8, 2)];
        const host = new Uint8Array(comm.allocate(MIB)).fill(4);
        const arrays = await Promise.all(data.map((bytes) => DeviceBuffer.from(bytes)));
        await comm.write({ host, arrays }, { transfer: true });
        const reply = await comm.read();
        const copies = await Promise.all(reply.arrays.map((x) => x.toHost()));
        assert.deepEqual(copies.map(checksum), data.map(checksum));
        assert.deepEqual(
          [reply.host[MIB - 1], comm.info.stagedBytes, comm.stats.copiedBytes],
          [4, 0, 0],
        );
        await Promise.all([comm.close(), listener.close()]);
      },
      { env },
    );
  });

  test("shm: a new allocation in the place of a freed one is mapped afresh", async () => {
    await converse("shm", async (tools, { address }) => {
      const { assert, core, checksum, devicePool, DeviceBuffer, patternOf, isLoaded, MIB } = tools;
      const comm = await core.connect(address);
      for (const seed of [1, 2, 3]) {
        const data = patternOf(4 * MIB, seed);
        await comm.write({ op: "inspect", x: await DeviceBuffer.from(data) }, { transfer: true });
        assert.equal((await comm.read()).sum, checksum(data));
        await devicePool.trim();
        assert.equal(devicePool.statistics().reservedBytes, 0);
      }
      assert.deepEqual([comm.info.stagedBytes, isLoaded("libucp")], [0, false]);
      await comm.close();
    });
  });

  test("a call takes a buffer's values at once, also while it dials", async () => {
    await inChild(
      async ({ assert, cuda, DeviceBuffer, load, other }) => {
        const { rpc, serve } = await load("@commyard/rpc");
        await cuda.ensureContext();
        const server = await serve("shm://", { first: async ({ x }) => (await x.toHost())[0] });
        const peer = rpc(server.contactAddress);
        const stream = other.createStream();
        for (const phase of ["dialling", "connected"]) {
          const x = await DeviceBuffer.from(Uint8Array.of(9));
          const calls = [peer.call("first", { x })];
          for (const value of [1, 2, 3]) {
            other.fillLater(stream, x, value, 5);
            x.recordStream(stream);
            calls.push(peer.call("first", { x }, { transfer: value === 3 }));
          }
          assert.equal(x.disposed, true, phase);
          assert.deepEqual(await Promise.all(calls), [9, 1, 2, 3], phase);
        }
        await peer.close();
        await server.close();
      },
      { env },
    );
  });

  test("a result and a stream item take a buffer's values at once", async () => {
    await inChild(
      async ({ assert, cuda, DeviceBuffer, load, other }) => {
        const { rpc, serve } = await load("@commyard/rpc");
        await cuda.ensureContext();
        const scratch = await DeviceBuffer.from(new Uint8Array(2 ** 20));
        const stream = other.createStream();
        const fill = ({ value }) => {
          other.fillLater(stream, scratch, value, 1);
          scratch.recordStream(stream);
          return scratch;
        };
        const values = [1, 2, 3, 4, 5];
        async function* items() {
          for (const value of values) yield fill({ value });
        }
        const lastOf = async (buffer) => (await buffer.toHost()).at(-1);
        for (const address of ["shm://", "tcp://127.0.0.1:0"]) {
          const server = await serve(address, { fill, items });
          const peer = rpc(server.contactAddress);
          const buffers = await Promise.all(values.map((value) => peer.call("fill", { value })));
          for await (const item of peer.stream("items")) buffers.push(item);
          assert.deepEqual(await Promise.all(buffers.map(lastOf)), [...values, ...values], address);
          await peer.close();
          await server.close();
        }
      },
      { env },
    );
  });

  // Only root can pass for two users.
  if (process.geteuid() === 0) {
    test("shm: another user's process neither gets nor gives a way into GPU memory", async () => {
      const { client, server } = await converse("shm", echoSizes, {
        input: { sizes: [1, 2 ** 20] },
        listenAs: 12_345,
      });
      for (const { result } of [client, server]) {
        assert.equal(result.stagedBytes, echoed([1, 2 ** 20]));
        assert.deepEqual(result.transports, ["shm"]);
      }
      assert.equal(client.result.details.cudaIpc, "off: the peer runs as another user");
      assert.deepEqual(codesOf(client), ["COMMYARD_DEVICE_STAGED"]);
    });
  }

  test("shm: no-staging fails a write that the peer cannot take on a GPU", async () => {
    await converse(
      "shm",
      async ({ assert, core, DeviceBuffer }, { address }) => {
        const comm = await core.connect(address, { config: { require: ["no-staging"] } });
        const written = comm.write({ x: DeviceBuffer.allocate(64) });
        await assert.rejects(written, { code: "ERR_TRANSPORT_REQUIRED" });
      },
      { serverEnv: { CUDA_VISIBLE_DEVICES: "" } },
    );
  });

  for (const protocol of ["ucxx", "ucx-old"]) {
    test(`${protocol}: Dask's plain wire carries GPU frames directly too`, async () => {
      const both = { COMMYARD_UCX__FAST_WIRE: "false", COMMYARD_UCX__SHARED_MEMORY: "false" };
      const { client } = await converse(protocol, echoSizes, { input: { sizes }, both });
      assert.equal(client.result.stagedBytes, 0);
    });
  }

  for (const transports of ["tcp,cuda_copy", "tcp"]) {
    test(`UCX_TLS=${transports} stages, and says so`, async () => {
      const options = { input: { sizes: [1, 2 ** 20] }, both: { UCX_TLS: transports } };
      const { client, server } = await converse("ucxx", echoSizes, options);
      for (const outcome of [client, server]) {
        assert.equal(outcome.result.stagedBytes, echoed(options.input.sizes));
      }
      assert.deepEqual(codesOf(client), ["COMMYARD_DEVICE_STAGED"]);
    });
  }

  test("memory that CUDA IPC cannot export is staged, or refused", async () => {
    for (const require of [[], ["no-staging"]]) {
      const { client } = await converse(
        "ucxx",
        async (
          { assert, core, cuda, checksum, DeviceBuffer, other, MIB },
          { address, require },
        ) => {
          await cuda.ensureContext();
          const comm = await core.connect(address, { config: { require } });
          const stream = other.createStream();
          const pointer = other.allocateUnshareable(MIB, stream);
          other.fillLater(stream, { pointer, byteLength: MIB }, 3, 0);
          const x = DeviceBuffer.wrap({ pointer, shape: [MIB], stream });
          const written = comm.write({ op: "inspect", x });
          if (require.length > 0) {
            await assert.rejects(written, { code: "ERR_TRANSPORT_REQUIRED", message: /CUDA IPC/ });
            await comm.write({ op: "inspect", x: await DeviceBuffer.from(await x.toHost()) });
          }
          assert.equal((await comm.read()).sum, checksum(new Uint8Array(MIB).fill(3)));
          await comm.close();
          return comm.info.stagedBytes;
        },
        { input: { require } },
      );
      assert.equal(client.result, require.length > 0 ? 0 : 2 ** 20);
    }
  });

  for (const foreign of [false, true]) {
    test(`all backends give ${foreign ? "one warning of a foreign context" : "no warning of their own context"}`, async () => {
      const outcome = await inChild(
        async ({ assert, core, cuda, other }, { foreign, protocols }) => {
          if (foreign) other.makeContext();
          for (const protocol of protocols) await core.initialize({ protocol });
          const creators = cuda.listContexts().map(({ creator }) => creator);
          assert.deepEqual(creators, [foreign ? "foreign" : "commyard"]);
        },
        {
          env: { ...env, UCX_TLS: "tcp,cuda_copy,cuda_ipc" },
          input: { foreign, protocols: PROTOCOLS },
        },
      );
      assert.deepEqual(codesOf(outcome), foreign ? ["COMMYARD_CUDA_FOREIGN_CONTEXT"] : []);
    });
  }
}

/** Streams large buffers until the peer is lost, then checks that the GPU still works. */
async function streamUntilLost(tools, { protocol, sends, largeBytes }) {
  const { assert, core, checksum, DeviceBuffer, patternOf, receive, report } = tools;
  const data = patternOf(largeBytes, 1);
  const x = await DeviceBuffer.from(data);
  let last;
  let code;
  try {
    if (sends) {
      const comm = await core.connect(await receive());
      for (;;) await comm.write({ x });
    }
    const comm = await tools.acceptOne(protocol);
    for (let count = 1; ; count++) {
      const message = await comm.read();
      core.release(last);
      last = message;
      if (count === 3) report("streaming");
    }
  } catch (error) {
    ({ code } = error);
  }
  assert.equal(checksum(await (last?.x ?? x).toHost()), checksum(data));
  return code;
}
