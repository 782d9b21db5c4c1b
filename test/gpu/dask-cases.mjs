// Results from a real Dask worker. Its Python needs distributed, CuPy, numba-cuda and torch.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { DeviceBuffer } from "@commyard/cuda";
import { connectClient } from "@commyard/dask";

const COMMAND = fileURLToPath(new URL("../support/python/dask_command.py", import.meta.url));
const TIMEOUT = { timeoutMs: 90_000 };

export function daskCases() {
  const folder = mkdtempSync(join(tmpdir(), "commyard-dask-"));
  const schedulerFile = join(folder, "scheduler.json");
  const children = [];
  let client;

  before(async () => {
    const flags = [
      "--host=127.0.0.1",
      "--no-dashboard",
      "--dashboard-address=127.0.0.1:0",
      `--scheduler-file=${schedulerFile}`,
    ];
    const env = {
      ...process.env,
      DASK_TEMPORARY_DIRECTORY: folder,
      DASK_LOGGING__DISTRIBUTED: "error",
    };
    for (const command of [
      ["scheduler", "--port=0"],
      ["worker", "--no-nanny", "--nthreads=2"],
    ]) {
      const args = [COMMAND, ...command, ...flags];
      children.push(
        spawn(env.COMMYARD_TEST_PYTHON ?? "python3", args, {
          env,
          stdio: ["pipe", "inherit", "inherit"],
        }),
      );
    }
    client = await connectClient({ schedulerFile }, TIMEOUT);
  });
  after(async () => {
    await client?.close();
    for (const child of children) child.kill("SIGKILL");
    rmSync(folder, { recursive: true, force: true });
  });

  const evaluate = (expression, kwargs) =>
    client.submit("sample_tasks.evaluate", [expression], { kwargs });
  async function onGpu(buffer) {
    assert.ok(buffer instanceof DeviceBuffer);
    return [buffer.shape, await buffer.toHost()];
  }

  void test("a CuPy result is a DeviceBuffer, from gather and from result", async () => {
    const count = 2 ** 24;
    const future = await client.submit("cupy.arange", [count], { kwargs: { dtype: "float32" } });
    const expected = [[count], new Float32Array(count).map((_, index) => index)];
    assert.deepEqual(await onGpu(await client.gather(future, TIMEOUT)), expected);
    assert.deepEqual(await onGpu(await future.result(TIMEOUT)), expected);
  });

  void test("so is one deep in a named tuple, in any order of axes", async () => {
    const future = await evaluate("Point(1, [0, cupy.arange(4, dtype='f4').reshape(2, 2).T])");
    const { x, y } = await future.result(TIMEOUT);
    assert.deepEqual([x, await onGpu(y[1])], [1, [[2, 2], Float32Array.of(0, 2, 1, 3)]]);
  });

  void test("a DeviceBuffer argument is a CuPy array", async () => {
    const x = await DeviceBuffer.from(Float32Array.of(1, 2));
    const future = await evaluate("(isinstance(x, cupy.ndarray), float(x.sum()))", { x });
    assert.deepEqual(await future.result(TIMEOUT), [true, 3]);
  });

  void test("a torch tensor on the GPU gives its numbers", async () => {
    const future = await evaluate(
      "{'logits': torch.ones(2, device='cuda', dtype=torch.bfloat16), 'on host': torch.ones(1)}",
    );
    assert.deepEqual(await future.result(TIMEOUT), {
      logits: Float32Array.of(1, 1),
      "on host": Float32Array.of(1),
    });
  });
}
