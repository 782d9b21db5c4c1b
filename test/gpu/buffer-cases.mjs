// DeviceBuffer, the pool and the context, on one device. CI runs these on the fake driver.
import assert from "node:assert/strict";
import { codesOf, inChild } from "./children.mjs";

export function bufferCases(test, env) {
  const quietly = (name, body) =>
    test(name, async () => assert.deepEqual((await inChild(body, { env })).warnings, []));

  quietly("importing loads no native code", ({ assert, isLoaded }) => {
    assert.deepEqual(["commyard_cuda", "libcuda", "libnvidia-ml"].filter(isLoaded), []);
  });

  quietly("listing devices makes no context", ({ assert, cuda, other }) => {
    assert.match(cuda.visibleDevices()[0].gpu.uuid, /^GPU-/);
    assert.deepEqual(cuda.listContexts(), []);
    assert.equal(other.isDriverStarted(), false);
  });

  quietly("our own context is recorded and draws no warning", async ({ assert, cuda, other }) => {
    other.startDriver();
    const [device] = await Promise.all([cuda.ensureContext(), cuda.ensureContext()]);
    const [{ gpu, mig }] = cuda.visibleDevices();
    assert.equal(device.uuid, (mig ?? gpu).uuid);
    assert.deepEqual(cuda.listContexts(), [{ device, creator: "commyard" }]);
    assert.notEqual(other.currentContext(), 0n);
  });

  test("a foreign context draws one warning, with the pid and the device", async () => {
    const outcome = await inChild(
      async ({ assert, cuda, other, DeviceBuffer }) => {
        other.makeContext();
        const device = await cuda.ensureContext();
        await cuda.ensureContext();
        DeviceBuffer.allocate(1).dispose();
        assert.deepEqual(cuda.listContexts(), [{ device, creator: "foreign" }]);
        return device.uuid;
      },
      { env },
    );
    assert.deepEqual(codesOf(outcome), ["COMMYARD_CUDA_FOREIGN_CONTEXT"]);
    assert.match(outcome.warnings[0].message, new RegExp(`${outcome.pid}.*${outcome.result}`));
  });

  quietly("every typed array comes back as it went", async (tools) => {
    const { assert, DeviceBuffer, patternOf, checksum, MIB } = tools;
    const signed = [Int8Array, Int16Array, Int32Array, BigInt64Array, Float32Array, Float64Array];
    for (const Host of [...signed, Uint8Array, Uint16Array, Uint32Array, BigUint64Array]) {
      for (const bytes of [0, 8, 3 * MIB]) {
        const data = new Host(patternOf(bytes + 16, 1).buffer, 8, bytes / Host.BYTES_PER_ELEMENT);
        const buffer = await DeviceBuffer.from(data);
        assert.deepEqual([buffer.shape, buffer.byteLength], [[data.length], bytes]);
        const copy = await buffer.toHost();
        assert.deepEqual([copy.constructor, checksum(copy)], [Host, checksum(data)]);
        buffer.dispose();
      }
    }
    const half = await DeviceBuffer.from(new Uint16Array(6), { dtype: "<f2", shape: [2, 3] });
    assert.deepEqual([half.dtype, half.shape], ["<f2", [2, 3]]);
  });

  quietly("bad arguments are refused by name", async ({ assert, DeviceBuffer, devicePool }) => {
    const { pointer } = DeviceBuffer.allocate(256);
    const cases = [
      [() => DeviceBuffer.allocate(-1), /shape must be/],
      [() => DeviceBuffer.allocate(1.5), /shape must be/],
      [() => DeviceBuffer.allocate({ shape: [2 ** 40, 2 ** 40] }), /shape must be/],
      [() => DeviceBuffer.allocate({ dtype: "float32", shape: [1] }), /<f4.*not "float32"/],
      [() => DeviceBuffer.from([1, 2]), /typed array/],
      [() => DeviceBuffer.from(new Float32Array(5), { shape: [2, 3] }), /24 bytes.* 20/],
      [() => DeviceBuffer.wrap({ pointer: 4096, shape: [1] }), /bigint/],
      [() => DeviceBuffer.wrap({ pointer: 4096n, shape: [1] }), /not GPU memory/],
      [() => DeviceBuffer.wrap({ pointer, shape: [2 ** 40] }), /allocation ends/],
      [() => DeviceBuffer.wrap({ pointer, shape: [1], steam: 0n }), /not "steam"/],
      [() => devicePool.configure({ initialSize: 1 }), /100%/],
      [() => new DeviceBuffer(8), /DeviceBuffer.allocate/],
    ];
    for (const [attempt, message] of cases) {
      await assert.rejects(async () => attempt(), { code: "ERR_BAD_ARGUMENT", message });
    }
  });

  quietly("dispose is repeatable, final and safe during a copy", async (tools) => {
    const { assert, DeviceBuffer, devicePool, patternOf, checksum, MIB } = tools;
    const data = patternOf(8 * MIB, 2);
    const buffer = await DeviceBuffer.from(data);
    const copying = buffer.toHost();
    buffer.dispose();
    buffer[Symbol.dispose]();
    assert.equal(devicePool.statistics().liveBuffers, 1);
    assert.equal(checksum(await copying), checksum(data));
    assert.equal(devicePool.statistics().liveBuffers, 0);
    assert.throws(() => buffer.pointer, /disposed/);
    assert.throws(() => buffer.recordStream(0n), /disposed/);
    await assert.rejects(buffer.toHost(), /disposed/);
  });

  quietly("a copy waits for recorded work, off the event loop", async (tools) => {
    const { assert, DeviceBuffer, other, sleep } = tools;
    const buffer = await DeviceBuffer.from(new Uint8Array(1024));
    const stream = (await tools.cuda.ensureContext(), other.createStream());
    other.fillLater(stream, buffer, 7, 500);
    buffer.recordStream(stream);
    const copying = buffer.toHost();
    assert.equal(await Promise.race([copying, sleep(1, "timer")]), "timer");
    await assert.rejects(buffer.ready({ signal: AbortSignal.abort() }), { code: "ERR_ABORTED" });
    assert.deepEqual(await copying, new Uint8Array(1024).fill(7));
  });

  quietly("another stream can be ordered after recorded work", async (tools) => {
    const { assert, cuda, DeviceBuffer, other } = tools;
    await cuda.ensureContext();
    const [source, target] = [DeviceBuffer.allocate(64), DeviceBuffer.allocate(64)];
    const [producer, consumer] = [other.createStream(), other.createStream()];
    other.fillLater(producer, source, 9, 100);
    source.recordStream(producer);
    source.orderStream(consumer);
    other.copy(consumer, target, source);
    target.recordStream(consumer);
    assert.deepEqual(await target.toHost(), new Uint8Array(64).fill(9));
  });

  quietly("memory with work pending is not reused", async (tools) => {
    const { assert, cuda, DeviceBuffer, devicePool, other, MIB } = tools;
    await cuda.ensureContext();
    await devicePool.configure({ initialSize: "2MiB", maximumSize: "2MiB" });
    const stream = other.createStream();
    const old = DeviceBuffer.allocate(2 * MIB);
    other.fillLater(stream, old, 0xee, 500);
    old.recordStream(stream);
    old.dispose();
    assert.throws(() => DeviceBuffer.allocate(1), /wait for GPU work/);
    const fresh = await DeviceBuffer.from(new Uint8Array(16).fill(1));
    other.synchronize(stream);
    assert.deepEqual(await fresh.toHost(), new Uint8Array(16).fill(1));
  });

  quietly("a wrapped pointer is released once nothing uses it", async (tools) => {
    const { assert, cuda, DeviceBuffer, other, sleep } = tools;
    await cuda.ensureContext();
    const memory = { pointer: other.allocate(400), byteLength: 400 };
    const stream = other.createStream();
    other.fillLater(stream, memory, 1, 100);
    let releases = 0;
    const onRelease = () => releases++;
    const { pointer } = memory;
    const buffer = DeviceBuffer.wrap({ pointer, dtype: "<u4", shape: [100], stream, onRelease });
    const copying = buffer.toHost();
    buffer.dispose();
    await new Promise((resolve) => process.nextTick(resolve));
    assert.equal(releases, 0);
    assert.deepEqual(await copying, new Uint32Array(100).fill(0x01010101));
    buffer.dispose();
    await sleep(1);
    assert.equal(releases, 1);
  });

  quietly("a wrapped pointer is released only after its recorded work", async (tools) => {
    const { assert, cuda, DeviceBuffer, other } = tools;
    await cuda.ensureContext();
    const memory = { pointer: other.allocate(400), byteLength: 400 };
    const layout = { pointer: memory.pointer, shape: [400] };
    const stream = other.createStream();
    other.fillLater(stream, memory, 7, 200);
    await new Promise((onRelease) => DeviceBuffer.wrap({ ...layout, stream, onRelease }).dispose());
    assert.deepEqual(await DeviceBuffer.wrap(layout).toHost(), new Uint8Array(400).fill(7));
  });

  quietly("a message may be released while its buffer goes to the GPU", async (tools) => {
    const { assert, core, DeviceBuffer, MIB } = tools;
    const sent = new Uint8Array(MIB).fill(3);
    const listener = await core.listen("inproc://", (comm) => comm.write(sent));
    const comm = await core.connect(listener.contactAddress);
    const received = await comm.read();
    const copying = DeviceBuffer.from(received);
    core.release(received);
    assert.deepEqual(await (await copying).toHost(), sent);
    assert.equal(received.length, 0);
    await assert.rejects(DeviceBuffer.from(received), {
      code: "ERR_BAD_ARGUMENT",
      message: /detached/,
    });
    await Promise.all([comm.close(), listener.close()]);
  });

  quietly("a full pool names its live buffers, and recovers", async (tools) => {
    const { assert, DeviceBuffer, devicePool, MIB } = tools;
    await devicePool.configure({ initialSize: "64MiB", maximumSize: "64MiB" });
    for (let i = 0; i < 1000; i++) DeviceBuffer.allocate(MIB, { zero: false }).dispose();
    assert.equal(devicePool.statistics().peakUsedBytes, MIB);
    const forget = () => {
      for (let i = 0; i < 1000; i++) DeviceBuffer.allocate(MIB, { zero: false });
    };
    assert.throws(forget, { code: "ERR_OUT_OF_MEMORY", message: /64 live buffers.*64 MiB/ });
    // Nothing is disposed here either: only the garbage collector can make room.
    const data = new Uint8Array(16 * MIB);
    for (let i = 0; i < 12; i++) await DeviceBuffer.from(data);
    assert.equal(devicePool.statistics().reservedBytes, 64 * MIB);
  });

  quietly("forgotten buffers do not make the pool grow without end", async (tools) => {
    const { assert, DeviceBuffer, devicePool, sleep, MIB } = tools;
    for (let i = 0; i < 200; i++) {
      DeviceBuffer.allocate(64 * MIB, { zero: false });
      await sleep(1);
    }
    assert.ok(devicePool.statistics().peakUsedBytes < 100 * 64 * MIB);
  });

  quietly("pool blocks never overlap, and merge again when freed", async (tools) => {
    const { assert, DeviceBuffer, devicePool, patternOf, MIB } = tools;
    await devicePool.configure({ initialSize: "4MiB" });
    const live = new Map();
    for (const word of new Uint32Array(patternOf(8000, 3).buffer)) {
      live.get(word % 61)?.dispose();
      live.delete(word % 61);
      const buffer = DeviceBuffer.allocate(1 + (word % (2 * MIB)));
      const endOf = ({ pointer, byteLength }) => pointer + BigInt(byteLength);
      assert.equal(buffer.pointer % 256n, 0n);
      for (const old of live.values()) {
        assert.ok(endOf(old) <= buffer.pointer || endOf(buffer) <= old.pointer);
      }
      live.set(word % 61, buffer);
    }
    for (const buffer of live.values()) buffer.dispose();
    const grown = devicePool.statistics().reservedBytes;
    await devicePool.trim();
    const { usedBytes, reservedBytes, largestFreeBytes } = devicePool.statistics();
    assert.deepEqual([usedBytes, largestFreeBytes], [0, reservedBytes]);
    assert.ok(reservedBytes >= 4 * MIB && reservedBytes < grown);
  });

  quietly("idle slabs make way for one large buffer", async (tools) => {
    const { assert, DeviceBuffer, devicePool, MIB } = tools;
    await devicePool.configure({ initialSize: "64MiB", maximumSize: "128MiB" });
    DeviceBuffer.allocate(100 * MIB).dispose();
    assert.throws(() => DeviceBuffer.allocate(129 * MIB), { code: "ERR_OUT_OF_MEMORY" });
    assert.equal(devicePool.statistics().reservedBytes, 100 * MIB);
  });

  quietly("more than the device has is refused with both sizes", async (tools) => {
    const { assert, cuda, DeviceBuffer, devicePool } = tools;
    const { totalBytes } = await cuda.ensureContext();
    const message = new RegExp(`${totalBytes * 2} bytes.* ${totalBytes} bytes`);
    const initialSize = totalBytes * 2;
    await assert.rejects(devicePool.configure({ initialSize }), {
      code: "ERR_BAD_CONFIG",
      message,
    });
    assert.throws(() => DeviceBuffer.allocate(initialSize), { code: "ERR_OUT_OF_MEMORY", message });
  });

  quietly("worker threads share the context and the pool, and may be terminated", async (tools) => {
    const { assert, cuda, devicePool, inWorker } = tools;
    const worker = inWorker(async ({ DeviceBuffer, ensureContext }) => {
      const kept = await DeviceBuffer.from(new Uint8Array(1 << 24));
      const copyForEver = () => kept.toHost().then(copyForEver);
      void copyForEver();
      return ensureContext();
    });
    const device = await new Promise((resolve) => worker.once("message", resolve));
    assert.deepEqual(await cuda.ensureContext(), device);
    assert.deepEqual(cuda.listContexts(), [{ device, creator: "commyard" }]);
    assert.equal(devicePool.statistics().liveBuffers, 1);
    await worker.terminate();
    assert.equal(devicePool.statistics().liveBuffers, 0);
  });

  quietly(
    "an exception just after a copy reaches the program",
    async ({ assert, DeviceBuffer }) => {
      const buffer = await DeviceBuffer.from(Uint8Array.of(7));
      const uncaught = new Promise((resolve) => process.once("uncaughtException", resolve));
      process.nextTick(() => assert.fail("own bug"));
      assert.equal((await uncaught).message, "own bug");
      assert.deepEqual(await buffer.toHost(), Uint8Array.of(7));
    },
  );

  quietly("allocate gives zeros where an earlier buffer lay, unless told not to", async (tools) => {
    const { assert, DeviceBuffer } = tools;
    const sevens = new Uint8Array(4099).fill(7);
    for (const [options, expected] of [
      [undefined, new Uint8Array(4099)],
      [{ zero: false }, sevens],
    ]) {
      (await DeviceBuffer.from(sevens)).dispose();
      const buffer = DeviceBuffer.allocate(4099, options);
      assert.deepEqual(await buffer.toHost(), expected);
      buffer.dispose();
    }
    assert.throws(() => DeviceBuffer.allocate(1, { zero: "no" }), /zero must be true or false/);
  });

  quietly("a terminated thread's memory is not reused under a queued copy", async (tools) => {
    const { assert, DeviceBuffer, inWorker, other } = tools;
    const worker = inWorker(({ DeviceBuffer: Own }) => {
      setInterval(() => {}, 1000);
      return (globalThis.kept = Own.allocate(4096)).pointer;
    });
    const pointer = await new Promise((resolve) => worker.once("message", resolve));
    await tools.cuda.ensureContext();
    const stream = other.createStream();
    other.fillLater(stream, { pointer, byteLength: 4096 }, 9, 300);
    await worker.terminate();
    const successor = await DeviceBuffer.from(new Uint8Array(4096));
    other.synchronize(stream);
    assert.equal(successor.pointer, pointer);
    assert.deepEqual(await successor.toHost(), new Uint8Array(4096));
  });
}
