// GPU arrays and tensors between Node and python/. The Python needs torch and CuPy.
import assert from "node:assert/strict";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { DeviceBuffer, devicePool } from "@commyard/cuda";
import { serve, spawnServer } from "@commyard/rpc";

const MIB = 2 ** 20;
const floats = (length, start = 0) => Float32Array.from({ length }, (_, index) => start + index);
const ndarray = (data, shape, dtype) => ({ data, shape, dtype });

function startPython(variables) {
  const paths = [join(import.meta.dirname, "../../python"), process.env.PYTHONPATH ?? []].flat();
  const env = { ...process.env, PYTHONPATH: paths.join(delimiter) };
  const program = join(import.meta.dirname, "python_peer.py");
  return spawnServer(process.env.COMMYARD_TEST_PYTHON ?? "python3", [program], {
    env: { ...env, ...variables },
  });
}

async function fetched(buffer) {
  assert.ok(buffer instanceof DeviceBuffer);
  const host = await buffer.toHost();
  buffer.dispose();
  return host;
}

async function checkDoubles(child, op, length, start = 0) {
  const x = await DeviceBuffer.from(floats(length, start));
  const doubled = await fetched(await child.call(op, { x }, { transfer: true }));
  assert.equal(doubled.length, length);
  assert.ok(doubled.every((value, index) => value === 2 * Math.fround(start + index)));
}

export function pythonCases(test) {
  let started;
  const shared = () => (started ??= startPython());
  const evaluate = async (source, value) => (await shared()).call("evaluate", { source, value });
  test.after(async () => (await started)?.close());

  test("torch and CuPy take a DeviceBuffer in place, and their results come back by IPC", async () => {
    for (const op of ["torch_double", "cupy_double"]) {
      for (const length of [1, 1000, 4 * MIB]) await checkDoubles(await shared(), op, length);
    }
    assert.equal(await (await shared()).call("staged_bytes"), 0);
  });

  test("GPU tensors of any layout come back in C order", async () => {
    const matrix = "torch.arange(6., device='cuda').reshape(2, 3)";
    for (const [source, shape, dtype, items] of [
      [`${matrix}.T`, [3, 2], "<f4", [0, 3, 1, 4, 2, 5]],
      [`${matrix}[1].requires_grad_()`, [3], "<f4", [3, 4, 5]],
      [`${matrix}.sum()`, [], "<f4", [15]],
      [`${matrix}[:0]`, [0, 3], "<f4", []],
      [`${matrix}[0] > 0`, [3], "|b1", [0, 1, 1]],
      [`${matrix}[0].bfloat16()`, [3], "<f4", [0, 1, 2]],
      [`${matrix}[0].to(torch.uint8)`, [3], "|u1", [0, 1, 2]],
      ["cupy.arange(6, dtype='i4')[::-2]", [3], "<i4", [5, 3, 1]],
    ]) {
      const got = await evaluate(source);
      assert.deepEqual([got.shape, got.dtype, [...(await fetched(got))]], [shape, dtype, items]);
    }
  });

  test("host tensors travel as arrays, and bfloat16 keeps its bits both ways", async () => {
    assert.deepEqual(await evaluate("torch.ones(2, requires_grad=True)"), Float32Array.of(1, 1));
    const transposed = await evaluate("torch.arange(4, dtype=torch.int16).reshape(2, 2).T");
    assert.deepEqual(transposed, ndarray(Int16Array.of(0, 2, 1, 3), [2, 2], "<i2"));
    const one = ndarray(Uint16Array.of(0x3f80), [1], "bfloat16");
    assert.deepEqual(await evaluate("value * 2", one), { ...one, data: Uint16Array.of(0x4000) });
    assert.deepEqual(await evaluate("torch.ones(1).to_sparse()"), Float32Array.of(1));
  });

  test("annotations give torch and CuPy their own arrays", async () => {
    const [x, y] = [await DeviceBuffer.from(floats(2, 1)), await DeviceBuffer.from(floats(2, 3))];
    const [tensor, array, host] = await (
      await shared()
    ).call("annotated", { x, y, host: floats(2, 5) });
    assert.deepEqual(
      [...(await fetched(tensor)), ...(await fetched(array)), ...host],
      [2, 4, 6, 8, 10, 12],
    );
  });

  test("DLPack goes both ways with torch and CuPy", async () => {
    for (const [data, shape, dtype] of [
      [floats(6), [2, 3], "<f4"],
      [floats(1, 7), [], "<f4"],
      [floats(0), [0, 3], "<f4"],
      [Uint8Array.of(0, 1), [2], "|b1"],
    ]) {
      const x = await DeviceBuffer.from(data, { shape, dtype });
      for (const got of await (await shared()).call("through_dlpack", { x })) {
        assert.deepEqual([got.shape, got.dtype, await fetched(got)], [shape, dtype, data]);
      }
    }
  });

  test("a stream item takes its values at once", async () => {
    for (const library of ["torch", "cupy"]) {
      let expected = 0;
      for await (const item of (await shared()).stream("refills", { library })) {
        const values = await fetched(item);
        assert.deepEqual([values[0], values.at(-1)], [expected, expected++]);
      }
      assert.equal(expected, 50);
    }
  });

  test("idle mappings close", async () => {
    const child = await shared();
    await checkDoubles(child, "torch_double", 1000);
    const counts = [await child.call("mapping_count")];
    while (counts.at(-1) > 0 && counts.length < 300) {
      counts.push(await setTimeout(100).then(() => child.call("mapping_count")));
    }
    assert.deepEqual([counts[0] > 0, counts.at(-1)], [true, 0]);
  });

  // It follows that case, since a mapping that closed meanwhile would wait for the kernel.
  test("a long kernel on another stream holds no array up", async () => {
    const child = await shared();
    const doubles = async () => {
      for (let count = 0; count < 80; count++) await checkDoubles(child, "torch_double", 1000);
    };
    await doubles();
    await child.call("start_long_kernel");
    await doubles();
    assert.equal(await child.call("long_kernel_runs"), true);
  });

  test("a new allocation in the place of a freed one is mapped afresh", async () => {
    for (const length of [16 * MIB, 40 * MIB, 16 * MIB, 1000]) {
      await devicePool.trim();
      await checkDoubles(await shared(), "torch_double", length, length % 7);
    }
    assert.equal(await (await shared()).call("staged_bytes"), 0);
  });

  test("an array is refused while its stream captures a graph, and the comm goes on", async () => {
    const child = await shared();
    for (const library of ["torch", "cupy"]) {
      const items = child.stream("send_while_capturing", { library })[Symbol.asyncIterator]();
      await assert.rejects(items.next(), /no values while a CUDA graph is being captured/);
    }
    await checkDoubles(child, "cupy_double", 1000);
  });

  test("a call from Python takes its values at once, also while it dials", async () => {
    const server = await serve("shm://", { first: async ({ x }) => (await fetched(x))[0] });
    const calling = (await shared()).call("refill_and_call", { address: server.contactAddress });
    assert.deepEqual(await calling.finally(() => server.close()), [0, 1, 2, 3, 4, 0, 1, 2, 3, 4]);
  });

  test("a CuPy result takes its values at once from a stream that is no longer current", async () => {
    const child = await shared();
    const values = [0, 1, 2, 3, 4, 5];
    for (const transposed of [false, true]) {
      const results = values.map((value) => child.call("late_fill", { value, transposed }));
      for (const [value, result] of (await Promise.all(results)).entries()) {
        assert.deepEqual([...new Set(await fetched(result))], [value]);
      }
    }
  });

  test("arrays that arrive, and mappings that close, spoil no graph that is being captured", async () => {
    const child = await shared();
    await checkDoubles(child, "torch_double", 1000);
    const capturing = child.call("capture", { seconds: 12 });
    await setTimeout(500);
    const others = [3, 5 * MIB, 20 * MIB].map((length) =>
      checkDoubles(child, "torch_double", length),
    );
    const [total] = await Promise.all([capturing, ...others]);
    assert.deepEqual(await fetched(total), Float32Array.of(2));
  });

  test("a result waits for a kernel on a side stream", async () => {
    for (const start of [1, 2]) await checkDoubles(await shared(), "late_double", MIB, start);
  });

  test("an argument's memory is not reused while a kernel still reads it", async () => {
    // Together they are more than is ever kept for reuse.
    const starts = Array.from({ length: 24 }, (_, index) => index);
    const data = new Float32Array(16 * MIB);
    const arrays = [];
    for (const start of starts) arrays.push(await DeviceBuffer.from(data.fill(start, 0, 1)));
    for (const x of arrays) await (await shared()).call("late_keep", { x }, { transfer: true });
    const kept = await Promise.all((await evaluate("kept")).map(fetched));
    assert.deepEqual(
      kept.map(([first]) => first / 2),
      starts,
    );
  });

  test("memory stays flat over 10,000 calls", async (context) => {
    const child = await shared();
    const x = await DeviceBuffer.from(floats(MIB / 4));
    const usageAfter = async (calls) => {
      for (let count = 0; count < calls; count++)
        (await child.call("torch_double", { x })).dispose();
      return { ...(await child.call("usage")), node: process.memoryUsage.rss() };
    };
    const [before, after] = [await usageAfter(1000), await usageAfter(10_000)];
    x.dispose();
    for (const [name, bytes] of Object.entries(after)) {
      const growth = (bytes - before[name]) / MIB;
      context.diagnostic(`${name}: ${growth.toFixed(1)} MiB more`);
      assert.ok(growth < 32, `${name} grew by ${growth} MiB`);
    }
  });

  test("a killed Python fails its calls, leaves its results whole, and starts again", async () => {
    const child = await shared();
    const x = await DeviceBuffer.from(floats(4 * MIB));
    const held = await child.call("torch_double", { x });
    const busy = async () => {
      for (let count = 0; count < 100_000; count++) {
        (await child.call("torch_double", { x })).dispose();
        if (count === 20) process.kill(pid, "SIGKILL");
      }
    };
    const { pid } = child;
    await assert.rejects(Promise.all([busy(), busy(), busy()]), { code: "ERR_COMM_CLOSED" });
    assert.equal((await fetched(held)).at(-1), 2 * (4 * MIB - 1));
    await checkDoubles(child, "torch_double", 1000);
    x.dispose();
  });

  test("tensors in torch's expandable segments come back too", async () => {
    const child = await startPython({ PYTORCH_CUDA_ALLOC_CONF: "expandable_segments:True" });
    await checkDoubles(child, "torch_double", MIB).finally(() => child.close());
  });
}
