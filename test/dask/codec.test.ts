import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { deflateSync } from "node:zlib";
import { connect, listen, Opaque } from "@commyard/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pack, plainPeer, unpack } from "./plain-peer.ts";

const bytesOf = (array: ArrayBufferView) => new Uint8Array(array.buffer);
const BYTES = { type: "bytes", "sub-header": {} };
const array = (dtype: string, shape: number[], rest = {}) => ({
  type: "numpy.ndarray",
  "sub-header": { dtype: [0, dtype], shape, strides: null, ...rest },
});
const zeros = (count: number) => Buffer.alloc(count);

describe("arrays", () => {
  test("any order of axes, with any of them broadcast, arrives in C order", async () => {
    const { deliver } = await plainPeer();
    const axis = fc.record({
      length: fc.integer({ min: 1, max: 4 }),
      rank: fc.nat(),
      broadcast: fc.boolean(),
    });
    const property = fc.asyncProperty(
      fc.array(axis, { minLength: 2, maxLength: 4 }),
      fc.constantFrom(1, 2, 3, 8),
      async (axes, size) => {
        const shape = axes.map(({ length, broadcast }) => (broadcast ? 1 : length));
        const strides = axes.map(() => 0);
        let bytes = size;
        for (const each of axes.toSorted((a, b) => a.rank - b.rank).filter((a) => !a.broadcast)) {
          strides[axes.indexOf(each)] = bytes;
          bytes *= each.length;
        }
        const source = randomBytes(bytes);
        const offsets = axes.reduce(
          (starts, { length }, index) =>
            starts.flatMap((start) =>
              Array.from({ length }, (_, at) => start + at * strides[index]),
            ),
          [0],
        );
        const full = axes.map(({ length }) => length);
        const dtype = `|V${size}`;
        const data = new Uint8Array(
          Buffer.concat(offsets.map((at) => source.subarray(at, at + size))),
        );
        const header = array(dtype, shape, { strides, broadcast_to: full });
        expect(await deliver(header, source)).toEqual({ data, shape: full, dtype });
      },
    );
    await fc.assert(property);
  });

  test("a big-endian complex number is swapped part by part", async () => {
    const { deliver } = await plainPeer();
    const bytes = Buffer.from(Float32Array.of(1, 2).buffer).swap32();
    const value = { data: Float32Array.of(1, 2), shape: [1], dtype: "<c8" };
    expect(await deliver(array(">c8", [1]), bytes)).toEqual(value);
  });

  test("a dtype that contradicts its data is refused, and the comm goes on", async () => {
    const { comm } = await plainPeer();
    const sent = comm.write({ data: Float32Array.of(1), shape: [1], dtype: "<i4" });
    await expect(sent).rejects.toThrow("use Int32Array");
    expect(comm.closed).toBe(false);
  });
});

test.for([
  ["strides that lead outside", array("<f4", [2, 2], { strides: [8, 8] }), [zeros(16)]],
  ["negative strides", array("<f4", [2], { strides: [-4] }), [zeros(8)]],
  ["a shape that cannot broadcast", array("<f4", [2], { broadcast_to: [3] }), [zeros(8)]],
  ["a shape too large for its data", array("<f4", [3]), [zeros(8)]],
  [
    "a shard used twice",
    { ...BYTES, "split-num-sub-frames": [1, 1], "split-offsets": [0, 0] },
    [zeros(1), zeros(1)],
  ],
  ["too few compression names", { ...BYTES, compression: ["zlib"] }, [zeros(1), zeros(1)]],
  [
    "a collection short of frames",
    { "is-collection": true, "sub-headers": [BYTES], "frame-lengths": [2] },
    [zeros(1)],
  ],
  ...["lz4", "snappy", "zlib", "zstd"].map((name) => [
    `a damaged ${name} frame`,
    { ...BYTES, compression: [name] },
    [Buffer.from("40000000ffffffff", "hex")],
  ]),
] as [string, object, Buffer[]][])("%s is a protocol error", async ([, header, frames]) => {
  const { deliver } = await plainPeer();
  await expect(deliver(header, ...frames)).rejects.toMatchObject({ code: "ERR_PROTOCOL" });
});

const halfTheLimit = deflateSync(zeros(600_000));
test.for([
  ["a broadcast", array("<f8", [1], { strides: [0], broadcast_to: [2 ** 30] }), [zeros(8)]],
  ["an lz4 frame", { ...BYTES, compression: ["lz4"] }, [Buffer.from("ffffff7f00", "hex")]],
  ["a snappy frame", { ...BYTES, compression: ["snappy"] }, [Buffer.from("ffffffff0700", "hex")]],
  ["a zstd frame", { ...BYTES, compression: ["zstd"] }, [Buffer.from("28b52ffda0ffffff7f", "hex")]],
  ["a zlib frame", { ...BYTES, compression: ["zlib"] }, [deflateSync(zeros(2 ** 21))]],
  ["a pair of frames", { ...BYTES, compression: ["zlib", "zlib"] }, [halfTheLimit, halfTheLimit]],
] as [string, object, Buffer[]][])(
  "%s may not expand past the limit",
  async ([, header, frames]) => {
    const { deliver } = await plainPeer({ limits: { messageSize: "1MiB" } });
    await expect(deliver(header, ...frames)).rejects.toMatchObject({
      code: "ERR_MESSAGE_TOO_LARGE",
    });
  },
);

test("a collection keeps what Node can read, and an opaque item can be sent on alone", async () => {
  const { comm, deliver, readFrames } = await plainPeer();
  const headers = [
    { serializer: "msgpack", key: ["x", 0] },
    { serializer: "pickle", writeable: [], key: 1 },
  ];
  const header = {
    "is-collection": true,
    "type-serialized": "dict",
    "sub-headers": headers,
    "frame-lengths": [1, 1],
  };
  const map = (await deliver(header, pack(null), Buffer.from("N."))) as Map<unknown, unknown>;
  expect([...map]).toEqual([
    [["x", 0], null],
    [1, expect.any(Opaque)],
  ]);
  await comm.write(map.get(1));
  const [, sentHeader, pickle] = await readFrames();
  expect(unpack(sentHeader)).toEqual({ serializer: "pickle", writeable: [], "num-sub-frames": 1 });
  expect(String(pickle)).toBe("N.");
});

test("a buffer for a Dask peer is cut at the shard setting", async () => {
  const { comm, deliver, readFrames } = await plainPeer({ shard: 32 });
  const sent = Float64Array.from({ length: 10 }, (_, index) => index);
  await comm.write(sent);
  const [, header, ...shards] = await readFrames();
  expect(shards.map((shard) => shard.length)).toEqual([32, 32, 16]);
  expect(await deliver(unpack(header), ...shards)).toEqual(sent);
});

describe("compression", () => {
  test.for(["lz4", "snappy", "zlib", "auto"] as const)(
    "%s shrinks only the shards that gain",
    async (setting) => {
      const name = setting === "auto" ? "lz4" : setting;
      const config = { compression: setting, shard: 200_000 };
      const { comm, deliver, greeting, readFrames } = await plainPeer(config, {
        compression: name,
      });
      const sent = Buffer.concat([zeros(200_000), randomBytes(200_000), zeros(100)]);
      await comm.write(sent);
      const [, header, ...shards] = await readFrames();
      expect(greeting.compression).toBe(name);
      expect(unpack(header).compression).toEqual([name, null, null]);
      expect(shards[0].length).toBeLessThan(20_000);
      expect(sent.equals((await deliver(unpack(header), ...shards)) as Buffer)).toBe(true);
    },
  );

  test("Node peers that agree keep their exact types", async () => {
    const config = { compression: "lz4" } as const;
    await using listener = await listen(
      "tcp://127.0.0.1:0",
      async (comm) => comm.write(await comm.read()),
      { config },
    );
    await using comm = await connect(listener.contactAddress, { config });
    const sent = [new Uint8ClampedArray(20_000).fill(7), new Float32Array(5000).fill(1.5)];
    await comm.write(sent);
    expect(await comm.read()).toStrictEqual(sent);
  });

  test("a peer that does not agree gets plain frames, and there is a warning", async () => {
    const { comm, readFrames } = await plainPeer({ compression: "zlib" }, { compression: "lz4" });
    const warning = once(process, "warning");
    await comm.write(zeros(50_000));
    expect((await readFrames())[2].length).toBe(50_000);
    expect((await warning)[0].code).toBe("COMMYARD_COMPRESSION_UNUSED");
  });
});

describe("a relay checks frames against the next hop", () => {
  const pickle = (compression: string) => ({ serializer: "pickle", compression: [compression] });

  test("a compression that it has is undone", async () => {
    const [a, c] = [
      await plainPeer({ compression: "zlib" }, { compression: "zlib" }),
      await plainPeer(),
    ];
    await c.comm.write(await a.deliver(pickle("zlib"), deflateSync(bytesOf(new Int32Array(5000)))));
    const [, header, frame] = await c.readFrames();
    expect(unpack(header).compression).toBeUndefined();
    expect(frame).toEqual(zeros(20_000));
  });

  test("one that it lacks goes only to a peer that named it", async () => {
    const [a, c] = [await plainPeer({}, { compression: "mock" }), await plainPeer()];
    const value = await a.deliver(pickle("mock"), Buffer.from("squeezed"));
    await expect(c.comm.write({ value })).rejects.toMatchObject({
      code: "ERR_UNSENDABLE",
      message: expect.stringMatching(/message\.value.*"mock"/),
    });
    await a.comm.write(value);
    const [, header, frame] = await a.readFrames();
    expect([unpack(header).compression, String(frame)]).toEqual([["mock"], "squeezed"]);
  });

  test("a handshake that lacks a field is refused, naming it and both versions", async () => {
    await expect(plainPeer({}, { "pickle-protocol": undefined })).rejects.toThrow(
      /lacks "pickle-protocol" \(wire version \d+ here, plain Dask there\)/,
    );
  });

  test("a commyard peer that lacks a required feature is refused in the handshake", async () => {
    await expect(plainPeer({}, { commyard: { version: 1 } })).rejects.toMatchObject({
      code: "ERR_PROTOCOL",
      message: expect.stringMatching(/without the features .* Update it/),
    });
  });
});
