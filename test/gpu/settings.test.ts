import { describe, expect, test } from "vitest";
import { fakeCudaEnv } from "../support/fake-cuda.ts";
import { codesOf, inChild } from "./children.mjs";

const GIB = 2 ** 30;
const twoGpus = fakeCudaEnv({ gpus: [{ gib: 16 }, { gib: 80 }] });
const noGpu = fakeCudaEnv({ gpus: [] });

/** Starts two backends in two registries, and passes a host message over each. */
const start = (env, options = {}) =>
  inChild(
    async ({ assert, core, devicePool, isLoaded }, options) => {
      try {
        for (const address of ["tcp://127.0.0.1:0", "inproc://"]) {
          const registry = core.createRegistry(options);
          const listener = await registry.listen(address, (comm) => comm.write("hello"));
          const comm = await registry.connect(listener.contactAddress);
          assert.equal(await comm.read(), "hello");
          await Promise.all([comm.close(), listener.close()]);
        }
      } catch ({ code, message }) {
        return { code, message };
      }
      return isLoaded("commyard_cuda") ? devicePool.statistics() : "nothing loaded";
    },
    { env, input: options },
  );

test("with no CUDA setting nothing is loaded", async () => {
  expect(await start(twoGpus)).toMatchObject({ result: "nothing loaded", warnings: [] });
});

describe("the pool's size", () => {
  test("as a fraction is of the assigned device", async () => {
    const env = { ...twoGpus, CUDA_VISIBLE_DEVICES: "1", COMMYARD_CUDA__POOL_SIZE: "0.5" };
    expect(await start(env)).toMatchObject({ result: { reservedBytes: 40 * GIB }, warnings: [] });
  });

  test("can come from Dask's setting", async () => {
    const { result } = await start({ ...twoGpus, DASK_DISTRIBUTED__RMM__POOL_SIZE: "1GiB" });
    expect(result).toMatchObject({ initialBytes: GIB, reservedBytes: GIB });
  });

  test.each([
    [{ poolSize: "100GB" }, /cuda.pool-size.* 100000000000 bytes.* 17179869184 bytes/],
    [{ maximumPoolSize: "17GiB" }, /cuda.maximum-pool-size.*17 GiB.*16 GiB/],
    [{ poolSize: 0.5, maximumPoolSize: "1GiB" }, /8 GiB.*maximum-pool-size.*1 GiB/],
  ])("%j stops the start, with both sizes", async (cuda, message) => {
    const { result } = await start(twoGpus, { config: { cuda } });
    expect(result).toEqual({ code: "ERR_BAD_CONFIG", message: expect.stringMatching(message) });
  });

  test("is refused when other code holds the memory", async () => {
    await inChild(
      async ({ assert, cuda, devicePool, other }) => {
        await cuda.ensureContext();
        other.allocate(10 * 2 ** 30);
        await assert.rejects(devicePool.configure({ initialSize: "50%" }), /8 GiB.*6 GiB\) free/);
      },
      { env: twoGpus },
    );
  });

  test("warns when registries disagree, or buffers came before the maximum", async () => {
    const outcome = await inChild(
      async ({ core, DeviceBuffer }) => {
        const sized = (cuda) =>
          core.createRegistry({ config: { cuda } }).initialize({ protocol: "tcp" });
        await sized({ poolSize: "64MiB" });
        const buffer = DeviceBuffer.allocate(2 ** 26);
        await sized({ maximumPoolSize: "32MiB" });
        buffer.dispose();
      },
      { env: twoGpus },
    );
    expect(codesOf(outcome)).toEqual([
      "COMMYARD_CUDA_POOL_OVER_MAXIMUM",
      "COMMYARD_CUDA_POOL_RESIZED",
    ]);
  });
});

describe("without CUDA", () => {
  const causes = [
    ["a GPU", noGpu, {}, /found no GPU/],
    ["the package", twoGpus, { root: "/" }, /@commyard\/cuda is not installed/],
  ] as const;

  test.each(causes)("a pool size warns once for want of %s", async (_, env, options, reason) => {
    const outcome = await inChild(
      async ({ assert, core }, options) => {
        for (let i = 0; i < 2; i++) {
          const registry = core.createRegistry(options);
          const listener = await registry.listen("inproc://", (comm) => comm.write("hello"));
          assert.equal(await (await registry.connect(listener.contactAddress)).read(), "hello");
          await listener.close();
        }
      },
      { env: { ...env, COMMYARD_CUDA__POOL_SIZE: "1GB" }, input: options },
    );
    expect(codesOf(outcome)).toEqual(["COMMYARD_CUDA_POOL_UNAVAILABLE"]);
    expect(outcome.warnings[0].message).toMatch(/cuda.pool-size.*COMMYARD_CUDA__POOL_SIZE/);
    expect(outcome.warnings[0].message).toMatch(reason);
  });

  test("a pool size warns once for want of a driver", async () => {
    // An empty list stands in for the missing driver on a machine that has one.
    const env = { ...twoGpus, LD_LIBRARY_PATH: "", CUDA_VISIBLE_DEVICES: "" };
    const outcome = await start(env, { config: { cuda: { poolSize: "1GB" } } });
    expect(outcome.result).toMatchObject({ reservedBytes: 0 });
    expect(codesOf(outcome)).toEqual(["COMMYARD_CUDA_POOL_UNAVAILABLE"]);
    expect(outcome.warnings[0].message).toMatch(/libcuda.so.1|found no GPU/);
  });

  test("cuda.create-context is an error", async () => {
    const { result } = await start({ ...noGpu, COMMYARD_CUDA__CREATE_CONTEXT: "true" });
    expect(result.code).toBe("ERR_CUDA");
    expect(result.message).toMatch(/CREATE_CONTEXT.*found no GPU/);
  });

  test("Dask's create-cuda-context only warns on backends for which Dask does not read it", async () => {
    const outcome = await start({ ...noGpu, DASK_DISTRIBUTED_UCXX__CREATE_CUDA_CONTEXT: "True" });
    expect(outcome.result.code).toBeUndefined();
    expect(codesOf(outcome)).toEqual(["COMMYARD_DASK_SETTING_IGNORED"]);
    expect(outcome.warnings[0].message).toMatch(/CREATE_CUDA_CONTEXT.*found no GPU/);
  });
});

test("NVLink without a pool warns", async () => {
  const startUcx = (cuda) =>
    inChild(({ core }, config) => core.createRegistry({ config }).initialize({ protocol: "ucx" }), {
      env: { ...twoGpus, UCX_NET_DEVICES: "lo" },
      input: { ucx: { nvlink: true }, cuda },
    });
  const [unpooled, pooled] = await Promise.all([startUcx({}), startUcx({ poolSize: "1GB" })]);
  expect(codesOf(unpooled)).toContain("COMMYARD_NVLINK_WITHOUT_POOL");
  expect(codesOf(pooled)).not.toContain("COMMYARD_NVLINK_WITHOUT_POOL");
});

test("each backend records the context that it found or made", async () => {
  const { result } = await inChild(
    async ({ core, cuda }) => {
      const recordOf = async (registry, protocol) => {
        const { declaration } = await registry.judge(protocol);
        return (await registry.cudaContextsOf(declaration)).map(({ origin }) => origin);
      };
      const registry = core.createRegistry();
      const commyard = { name: "gpu", contract: "^1.0.0", protocols: ["gpu"] };
      registry.register(commyard, {
        initialize: async () => (await cuda.ensureContext(), { dial() {}, listen() {} }),
      });
      const records = [];
      for (const name of ["inproc", "gpu", "tcp", "inproc"]) {
        records.push(await recordOf(registry, name));
      }
      return records;
    },
    { env: twoGpus },
  );
  expect(result).toEqual([[], ["made"], ["found"], []]);
});
