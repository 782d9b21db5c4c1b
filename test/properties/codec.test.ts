import assert from "node:assert/strict";
import fc from "fast-check";
import { test } from "vitest";
import { packedDialect, taggedDialect } from "../../packages/core/src/codec/dialects/tagged.ts";
import { packMsgpack } from "../../packages/core/src/codec/msgpack/plain.ts";
import { defaultConfig } from "../support/default-config.ts";
import { daskDialect } from "../../packages/core/src/dask/dialect.ts";
import { decodeGreeting, encodeGreeting } from "../../packages/core/src/session/greeting.ts";
import {
  nativeProtocol,
  offeredFeatures,
} from "../../packages/core/src/session/native-protocol.ts";
import {
  bytes,
  codecFor,
  edited,
  edits,
  mayRefuse,
  message,
  runs,
  WIRE_REFUSALS,
} from "./support.ts";

const dask = codecFor(daskDialect);
const exact = {
  tagged: codecFor(taggedDialect),
  packed: codecFor(packedDialect),
};

/** Lists of records that share some of their keys, as shapes need. */
const records = fc.array(
  fc.record(
    { id: fc.nat(), 7: message, ["__proto__"]: fc.string(), more: fc.constant([{ id: 1 }]) },
    { requiredKeys: [], noNullPrototype: true },
  ),
  { minLength: 4, maxLength: 12 },
);
const value = fc.oneof({ arbitrary: message, weight: 4 }, records);

test.each(Object.keys(exact))("in the %s dialect every value arrives as it was sent", (name) => {
  const { encode, decode } = exact[name];
  fc.assert(
    fc.property(value, (sent) => assert.deepEqual(decode(encode(sent)), sent)),
    runs(600),
  );
});

test("records arrive alike before and after their shape is compiled, and with keys that no shape may have", () => {
  const { encode, decode } = exact.packed;
  const awkward = (id) => ({ id, constructor: [id], '"); throw 1; //': null, 3: "x", "": 0 });
  const unfit = [{ ["__proto__"]: [1] }, { "a\0b": 1 }, { ["k".repeat(5000)]: 1 }, {}];
  const sent = [
    ...unfit,
    ...unfit,
    ...Array.from({ length: 1200 }, (_, id) => awkward(id)),
    ...Array.from({ length: 80 }, (_, id) => ({ [`key${id % 40}`]: id })),
  ];
  assert.deepEqual(decode(encode(sent)), sent);
  const sparse = Array.from({ length: 1200 }, (_, id) => ({
    id,
    gone: id % 2 ? undefined : [undefined],
  }));
  assert.deepEqual(
    decode(encode(sparse)),
    sparse.map(({ id, gone }) => (gone ? { id, gone } : { id })),
  );
});

test("a peer cannot set a record's prototype through a shape", () => {
  const frame = Buffer.concat([Buffer.of(0xd4, 5, 0), packMsgpack("__proto__"), Buffer.of(0x80)]);
  assert.throws(() => exact.packed.decode([frame]), { code: "ERR_PROTOCOL", message: /unfit/ });
});

test("a shape that the peer never spelled is a protocol error", () => {
  const refusal = { code: "ERR_PROTOCOL", message: /not spelled/ };
  assert.throws(() => codecFor(packedDialect).decode([Buffer.of(0xd4, 4, 0, 1)]), refusal);
});

test("a message that waits for GPU memory is read with the shapes that it came with", async () => {
  const { decode } = codecFor(packedDialect);
  const spell = (key) => Buffer.concat([Buffer.of(0xd4, 5, 0), packMsgpack(key), Buffer.of(1)]);
  const array = Buffer.concat([packMsgpack("DeviceArray"), packMsgpack([1, "|u1", [4]])]);
  const parts = [Buffer.of(0x93, 0xd4, 4, 0, 1), spell("second"), Buffer.of(0xc7, array.length, 1)];
  decode([spell("first")]);
  const waiting = decode([Buffer.concat([...parts, array]), new Uint8Array(4)]);
  assert.ok(waiting instanceof Promise);
  decode([spell("third")]);
  assert.deepEqual((await waiting).slice(0, 2), [{ first: 1 }, { second: 1 }]);
  assert.deepEqual(decode([Buffer.of(0xd4, 4, 0, 1)]), { third: 1 });
});

test("the strings of a list arrive alike in bundles of any alphabet", () => {
  const { encode, decode } = exact.packed;
  const unit = fc.constantFrom("binary", "binary-ascii", fc.constantFrom("é", "a", "ÿ"));
  const texts = unit.chain((it) => fc.array(fc.string({ unit: it, maxLength: 300, size: "max" })));
  fc.assert(
    fc.property(fc.array(texts, { minLength: 6 }), (sent) =>
      assert.deepEqual(decode(encode(sent)), sent),
    ),
    runs(60),
  );
  assert.throws(
    () => encode(["a", "b", "\ud83d", "\ude00", "c", "d"]),
    /message\[2\]: its text has a lone/,
  );
});

test("for a Dask peer a value is refused, or survives a second trip unchanged", async () => {
  const trip = (sent: unknown) => dask.decode(dask.encode(sent));
  await fc.assert(
    fc.asyncProperty(message, (sent) =>
      mayRefuse(["ERR_UNSENDABLE"], () => assert.deepEqual(trip(trip(sent)), trip(sent))),
    ),
    runs(1000),
  );
});

test("a buffer that shrinks after the write is sent as it was", () => {
  const memory = new ArrayBuffer(2 ** 20, { maxByteLength: 2 ** 20 });
  const frames = exact.packed.framesOf(new Uint8Array(memory).fill(5));
  memory.resize(0);
  assert.deepEqual(frames[1], new Uint8Array(2 ** 20).fill(5));
});

test("messages stay intact while later ones are encoded, from a getter too", () => {
  const { framesOf, decode } = exact.packed;
  const inner = [];
  const outer = Array.from({ length: 3000 }, (_, id) => {
    const sent = {
      id,
      get note() {
        return inner.push(framesOf([id]));
      },
    };
    return framesOf(sent);
  });
  outer.forEach((frames, id) => {
    assert.deepEqual(decode(frames), { id, note: id + 1 });
    assert.deepEqual(decode(inner[id]), [id]);
  });
});

test("a value that repeats its members without end is refused at the size limit", () => {
  let doubling: unknown = "x".repeat(1000);
  for (let level = 0; level < 60; level++) doubling = [doubling, doubling];
  assert.throws(() => exact.packed.encode(doubling), { code: "ERR_MESSAGE_TOO_LARGE" });
});

test("fuzz: a damaged message is data or a protocol error", async () => {
  const codecs = fc.constantFrom(...Object.values(exact));
  await fc.assert(
    fc.asyncProperty(
      value,
      fc.nat(),
      edits,
      codecs,
      fc.boolean(),
      (sent, which, changes, codec, own) => {
        const frames = codec.encode(sent);
        frames[which % frames.length] = new Uint8Array(
          edited(frames[which % frames.length], changes),
        );
        return mayRefuse(WIRE_REFUSALS, () => (own ? codec : dask).decode(frames));
      },
    ),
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
      return mayRefuse(WIRE_REFUSALS, () => dask.decode([...frames, new Uint8Array(data)]));
    }),
    runs(3000),
  );
});

test("fuzz: a damaged handshake is refused, or gives usable terms", async () => {
  const greeting = Buffer.from(
    encodeGreeting(defaultConfig, { cap: 1 }, offeredFeatures({}, ["a.B"])),
  );
  await fc.assert(
    fc.asyncProperty(edits, (changes) =>
      mayRefuse(WIRE_REFUSALS, async () => {
        const damaged = decodeGreeting(edited(greeting, changes));
        if (!nativeProtocol.recognises(damaged)) return;
        const terms = await nativeProtocol.agree(damaged, {}, defaultConfig);
        assert.deepEqual(terms.features, {});
        assert.ok(terms.peerLimits.messageSize > 0 && terms.peerLimits.frames > 0);
        assert.ok(terms.heartbeatMs === 0 || terms.heartbeatMs >= 5);
      }),
    ),
    runs(2000),
  );
});
