import { describe, expect, test } from "vitest";
import { decode, decodingOf, encode } from "../codec/message.ts";
import { packMsgpack, unpackMsgpack } from "../codec/msgpack/plain.ts";
import { defaultConfig } from "../../../../test/support/default-config.ts";
import { LEASE_DEVICE_ARRAY } from "../device/types.ts";
import { BufferPool } from "../memory/pool.ts";
import { daskDialect } from "./dialect.ts";

/** A stand-in for GPU memory. test/gpu runs the real thing. */
const onDevice = (values) => {
  const bytes = new Uint8Array(new Float32Array(values).buffer);
  return { pointer: 1n, byteLength: bytes.length, bytes };
};
const arrayOf = (bytes, layout) => ({
  ...layout,
  values: [...new Float32Array(bytes.slice().buffer)],
});
const memory = {
  adopt: (frame, layout) => arrayOf(frame.bytes, layout),
  upload: async (host, layout) => arrayOf(new Uint8Array(host), layout),
  download: async (frame, host) => host.set(frame.bytes),
};
const direct = { sendDevice() {}, describe: () => ({}) };

const contextOn = (link, require = []) => ({
  dialect: daskDialect,
  headroom: 0,
  config: { ...defaultConfig, require },
  scheme: "test",
  pool: BufferPool.shared(defaultConfig.limits.bufferPool),
  loadDeviceMemory: async () => memory,
  link,
  typePackages: [],
  peer: {},
  stagedBytes: 0,
});

const encodeMessage = (value, context) => encode(value, context, false);

async function receive(context, subHeader, frame, serializer = "cuda") {
  const header = { serializer, "sub-header": subHeader, "num-sub-frames": 1 };
  const frames = [packMsgpack({ __Serialized__: 1 }), packMsgpack(header), frame];
  return decode(decodingOf(frames, context));
}

class Sendable {
  dtype = "<f4";
  shape = [2, 3];
  [LEASE_DEVICE_ARRAY] = () => ({
    pointer: 1n,
    byteLength: 24,
    shareable: true,
    ready() {},
    release() {},
  });
}

test.each([
  ["device memory", direct, { serializer: "cuda", compression: [false] }],
  ["a host copy", {}, { serializer: "dask", type: "cupy.ndarray" }],
])("Python is sent a CuPy array as %s", (_, link, own) => {
  const { frames } = encodeMessage(new Sendable(), contextOn(link));
  expect(unpackMsgpack(frames[1], { maxDepth: 8 })).toEqual({
    ...own,
    "type-serialized": Buffer.from("ccupy\nndarray\n."),
    "sub-header": { typestr: "<f4", shape: [2, 3], strides: [12, 4] },
    "num-sub-frames": 1,
  });
});

describe("a CuPy array in Fortran order", () => {
  const layout = { typestr: "<f4", shape: [2, 3], strides: [4, 8] };
  const frame = onDevice([1, 4, 2, 5, 3, 6]);

  test.each([
    ["cuda", frame],
    ["dask", frame.bytes],
  ])("arrives in C order from the %s serializer, counted as staged", async (serializer, data) => {
    const context = contextOn(direct);
    const array = await receive(context, layout, data, serializer);
    expect(array).toEqual({ dtype: "<f4", shape: [2, 3], values: [1, 2, 3, 4, 5, 6] });
    expect(context.stagedBytes).toBe(24);
  });

  test("is refused where staging is forbidden", async () => {
    await expect(receive(contextOn(direct, ["no-staging"]), layout, frame)).rejects.toMatchObject({
      code: "ERR_TRANSPORT_REQUIRED",
      message: expect.stringContaining("ascontiguousarray"),
    });
  });
});

test.each([
  ["carries only host memory", {}],
  ["stages by itself", { ...direct, describe: () => ({ stagesDevice: true }) }],
])("no-staging refuses a send on a link that %s", (_, link) => {
  expect(() => encodeMessage(new Sendable(), contextOn(link, ["no-staging"]))).toThrow(
    expect.objectContaining({ code: "ERR_TRANSPORT_REQUIRED" }),
  );
});

test.each([
  { typestr: "<f4", shape: [3] },
  { typestr: "|O", shape: [1] },
  { typestr: "<f4", shape: [2], strides: [400] },
])("%j does not describe 8 bytes", async (layout) => {
  await expect(receive(contextOn(direct), layout, onDevice([1, 2]))).rejects.toMatchObject({
    code: "ERR_PROTOCOL",
  });
});
