import { describe, expect, test } from "vitest";
import { fakeCudaEnv, fakeUuid } from "../support/fake-cuda.ts";
import { codesOf, inChild } from "./children.mjs";

const machine = fakeCudaEnv({
  gpus: [
    { gib: 16, cpus: [0, 70] },
    { gib: 80, cpus: [1] },
    { gib: 40, migInstances: 2 },
  ],
});
const run = (body, env = {}, input?) => inChild(body, { env: { ...machine, ...env }, input });

describe("devices", () => {
  test("are listed with their CPUs and MIG instances", async () => {
    const { result } = await run(({ cuda }) => cuda.listGpus());
    expect(result).toMatchObject([
      { nvmlIndex: 0, uuid: fakeUuid(0), totalBytes: 16 * 2 ** 30, cpus: [0, 70] },
      { nvmlIndex: 1, uuid: fakeUuid(1), name: "Fake 80GB", migInstances: [] },
      { cpus: [], migInstances: [{ uuid: fakeUuid(2, 0) }, { uuid: fakeUuid(2, 1) }] },
    ]);
  });

  test.each([
    [undefined, fakeUuid(0)],
    ["1,0", fakeUuid(1)],
    ["0,-1,1", fakeUuid(0)],
    [fakeUuid(1).slice(0, 12), fakeUuid(1)],
    [fakeUuid(2, 1), fakeUuid(2, 1)],
    [`MIG-${fakeUuid(2)}/1/0`, fakeUuid(2, 0)],
  ])("CUDA_VISIBLE_DEVICES=%s puts the context on %s", async (list, uuid) => {
    const outcome = await run(
      async ({ cuda, other }) => {
        // As UCX does. It makes the check compare the devices instead of trusting the driver.
        other.startDriver();
        return (await cuda.ensureContext()).uuid;
      },
      { CUDA_VISIBLE_DEVICES: list },
    );
    expect(outcome).toMatchObject({ result: uuid, warnings: [] });
  });

  test.each(["", "-1"])("CUDA_VISIBLE_DEVICES=%j leaves none", async (list) => {
    await run(
      async ({ assert, cuda }) => {
        assert.deepEqual(cuda.visibleDevices(), []);
        const message = /no GPU that CUDA_VISIBLE_DEVICES allows/;
        await assert.rejects(cuda.ensureContext(), {
          name: "CommError",
          code: "ERR_CUDA",
          message,
        });
      },
      { CUDA_VISIBLE_DEVICES: list },
    );
  });

  test("pinning keeps to the allowed CPUs, and only warns otherwise", async () => {
    const outcome = await run(({ assert, cuda }) => {
      const [first] = cuda.pinToCpus(Array.from({ length: 1024 }, (_, cpu) => cpu));
      assert.deepEqual(cuda.pinToCpus([first, 5000]), [first]);
      assert.deepEqual(cuda.pinToCpus([first + 1]), [first]);
    });
    expect(codesOf(outcome)).toEqual(["COMMYARD_CPU_AFFINITY"]);
  });
});

describe("the check for a CUDA context that already exists", () => {
  const naming = (outcome, ...parts) => {
    for (const part of [outcome.pid, ...parts]) {
      expect(outcome.warnings[0].message).toContain(String(part));
    }
  };

  test("names a foreign context's device and the assigned one", async () => {
    const outcome = await run(({ cuda, other }) => (other.makeContext(1), cuda.ensureContext()), {
      CUDA_VISIBLE_DEVICES: "1,0",
    });
    expect(codesOf(outcome)).toEqual(["COMMYARD_CUDA_FOREIGN_CONTEXT"]);
    naming(outcome, fakeUuid(0), fakeUuid(1));
  });

  test.each(["startDriver", "makeContext"])("sees a list changed after %s", async (early) => {
    const outcome = await run(
      ({ cuda, other }, early) => {
        other[early]();
        process.env.CUDA_VISIBLE_DEVICES = "1";
        return cuda.ensureContext();
      },
      {},
      early,
    );
    expect(codesOf(outcome)).toEqual(["COMMYARD_CUDA_WRONG_DEVICE"]);
    naming(outcome, fakeUuid(0), fakeUuid(1));
  });

  test("sees a changed list without NVML too", async () => {
    const outcome = await run(
      ({ cuda, other }) => {
        other.startDriver();
        process.env.CUDA_VISIBLE_DEVICES = "1";
        return cuda.ensureContext();
      },
      { FAKE_NVML_BROKEN: "1" },
    );
    expect(codesOf(outcome)).toEqual(["COMMYARD_CUDA_WRONG_DEVICE"]);
  });

  test("sees a list that only a worker thread has", async () => {
    const outcome = await run(async ({ inWorker }) => {
      const worker = inWorker(
        async ({ ensureContext }) => {
          const warning = new Promise((resolve) => process.once("warning", resolve));
          await ensureContext();
          return (await warning).code;
        },
        { env: { CUDA_VISIBLE_DEVICES: "1" } },
      );
      return new Promise((resolve) => worker.once("message", resolve));
    });
    expect(outcome.result).toBe("COMMYARD_CUDA_WRONG_DEVICE");
  });

  test("is quiet where CUDA and NVML number the GPUs differently", async () => {
    const outcome = await run(
      async ({ cuda, other }) => (other.startDriver(), (await cuda.ensureContext()).uuid),
      { CUDA_VISIBLE_DEVICES: "0", FAKE_CUDA_REVERSED: "1" },
    );
    expect(outcome).toMatchObject({ result: fakeUuid(2), warnings: [] });
  });
});

test("a pointer on another device is refused", async () => {
  await run(async ({ assert, cuda, other, DeviceBuffer }) => {
    await cuda.ensureContext();
    other.makeContext(1);
    const pointer = other.allocate(8);
    assert.throws(() => DeviceBuffer.wrap({ pointer, shape: [8] }), /on CUDA device 1/);
    const theirs = other.currentContext();
    await (await DeviceBuffer.from(new Uint8Array(8))).toHost();
    assert.equal(other.currentContext(), theirs);
  });
});
