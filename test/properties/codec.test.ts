import assert from "node:assert/strict";
import fc from "fast-check";
import { test } from "vitest";
import { decodeMessage } from "../../packages/core/src/codec/decode.ts";
import { encodeMessage } from "../../packages/core/src/codec/encode.ts";
import { packMsgpack, unpackMsgpack } from "../../packages/core/src/codec/msgpack.ts";
import { decodeGreeting, encodeGreeting } from "../../packages/core/src/comm/greeting.ts";
import { defaultConfig } from "../../packages/core/src/config/index.ts";
import {
  bytes,
  codecSession,
  edited,
  edits,
  mayRefuse,
  message,
  runs,
  WIRE_REFUSALS,
} from "./support.ts";

/** Each frame in memory of its own, as a link hands it over. */
const encode = (value: unknown, exact: boolean) =>
  encodeMessage(value, codecSession(exact)).frames.map(
    (frame) => new Uint8Array(frame as Uint8Array),
  );

const decode = (frames: Uint8Array[], exact: boolean) =>
  decodeMessage(frames, { session: codecSession(exact), byteLength: 0 });

test("between commyard peers every value arrives as it was sent", () => {
  fc.assert(
    fc.property(message, (value) => assert.deepEqual(decode(encode(value, true), true), value)),
    runs(1500),
  );
});

test("for a Dask peer a value is refused, or survives a second trip unchanged", async () => {
  const trip = (value: unknown) => decode(encode(value, false), false);
  await fc.assert(
    fc.asyncProperty(message, (value) =>
      mayRefuse(["ERR_UNSENDABLE"], () => assert.deepEqual(trip(trip(value)), trip(value))),
    ),
    runs(1000),
  );
});

test("a buffer that shrinks after the write is sent as it was", () => {
  const memory = new ArrayBuffer(2 ** 20, { maxByteLength: 2 ** 20 });
  const { frames } = encodeMessage(new Uint8Array(memory).fill(5), codecSession(true));
  memory.resize(0);
  assert.deepEqual(frames[1], new Uint8Array(2 ** 20).fill(5));
});

test("fuzz: a damaged message is data or a protocol error", async () => {
  await fc.assert(
    fc.asyncProperty(message, fc.nat(), edits, fc.boolean(), (value, which, changes, exact) => {
      const frames = encode(value, true);
      frames[which % frames.length] = new Uint8Array(
        edited(frames[which % frames.length], changes),
      );
      return mayRefuse(WIRE_REFUSALS, () => decode(frames, exact));
    }),
    runs(3000),
  );
  assert.deepEqual(Object.keys(Object.prototype), []);
});

test("fuzz: a payload's header may hold anything", async () => {
  const odd = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.array(fc.integer({ min: -9, max: 9 })),
    fc.nat(9),
  );
  const field = (...usual: unknown[]) =>
    fc.oneof({ arbitrary: fc.constantFrom(...usual), weight: 4 }, odd);
  const array = fc.record({
    dtype: field([0, "<f4"], [0, "|u1"], [0, ">i2"], [0, "<U1"], [0, "<c8"], [1, [["a", "<f4"]]]),
    shape: field([], [2], [2, 2], [0], [2 ** 40]),
    strides: field([], [4], [4, 8], [0], [-4], null),
  });
  const header = fc.record(
    {
      serializer: field("dask", "dask", "dask", "msgpack", "pickle", "error"),
      type: field("numpy.ndarray", "numpy.ndarray", "bytes"),
      "sub-header": fc.oneof({ arbitrary: array, weight: 8 }, odd),
      compression: field([null], [null], ["zlib"], ["lz4"], ["snappy"], ["zstd"], null),
      "js-type": field(null, null, "ArrayBuffer", "DataView"),
      "is-collection": field(false, false, true),
      "sub-headers": field([{}], []),
      "frame-lengths": field([1], []),
    },
    { requiredKeys: ["serializer", "type", "sub-header"], noNullPrototype: true },
  );
  await fc.assert(
    fc.asyncProperty(header, fc.oneof(bytes(32), fc.constant(Buffer.alloc(16))), (fields, data) => {
      const frames = [{ __Serialized__: 1 }, { ...fields, "num-sub-frames": 1 }].map(packMsgpack);
      return mayRefuse(WIRE_REFUSALS, () => decode([...frames, new Uint8Array(data)], false));
    }),
    runs(3000),
  );
});

test("fuzz: whatever the msgpack scan lets through, the library can read", () => {
  const input = fc.oneof(
    bytes(12),
    fc.tuple(message, edits).map(([value, changes]) => edited(encode(value, true)[0], changes)),
  );
  fc.assert(
    fc.property(input, (frame) => {
      try {
        unpackMsgpack(frame, { maxDepth: 8 });
      } catch (error) {
        assert.equal((error as { code?: string }).code, "ERR_PROTOCOL");
        assert.equal((error as Error).cause, undefined);
      }
    }),
    runs(4000),
  );
});

test("fuzz: a damaged handshake is refused, or gives usable terms", async () => {
  const greeting = Buffer.from(encodeGreeting(defaultConfig, { cap: 1 }));
  await fc.assert(
    fc.asyncProperty(edits, (changes) =>
      mayRefuse(WIRE_REFUSALS, () => {
        const terms = decodeGreeting([edited(greeting, changes)]).commyard;
        if (terms === undefined) return;
        assert.ok(terms.messageSize > 0 && terms.frames > 0);
        assert.ok(terms.heartbeatMs === 0 || terms.heartbeatMs >= 5);
      }),
    ),
    runs(2000),
  );
});
