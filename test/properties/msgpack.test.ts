// The codec reads and writes msgpack itself. msgpackr is the oracle that holds it to the format.
import assert from "node:assert/strict";
import fc from "fast-check";
import { Packr } from "msgpackr";
import { test } from "vitest";
import { packMsgpack, unpackMsgpack } from "../../packages/core/src/codec/msgpack/plain.ts";
import { bytes, edited, edits, runs } from "./support.ts";

const oracle = new Packr({ useRecords: false, variableMapSize: true, int64AsType: "auto" });
const read = (frame) => unpackMsgpack(frame, { maxDepth: 64 });

const edges = [5, 7, 8, 15, 16, 31].flatMap((bits) =>
  [-1, 0, 1].flatMap((step) => [2 ** bits + step, Math.max(-(2 ** 31), step - 2 ** bits)]),
);
const word = fc.stringMatching(/^[a-c][a-c_]{0,3}$/);
// msgpackr drops a leading byte order mark.
const text = fc
  .tuple(fc.constantFrom("binary", "binary-ascii"), fc.constantFrom(12, 40, 300))
  .chain(([unit, maxLength]) => fc.string({ unit, maxLength, size: "max" }))
  .filter((it) => !it.startsWith("\ufeff"));
const plain = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, false, Number.NaN, Infinity, 2 ** 32 - 1, "", "_", ...edges),
    fc.integer(),
    fc.double().filter((number) => !Number.isInteger(number)),
    word,
    text,
    bytes(300),
    fc.array(fc.nat(300), { maxLength: 20, size: "max" }),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(word, tie("value"), { maxKeys: 20, noNullPrototype: true }),
  ),
})).value;

test("a value has the oracle's bytes, and is read back from them", () => {
  fc.assert(
    fc.property(plain, (value) => {
      const expected = oracle.pack(value);
      assert.deepEqual(packMsgpack(value), expected);
      assert.deepEqual(read(expected), value);
    }),
    runs(3000),
  );
});

test("an integer beyond 32 bits is an int 64, and a number again where that is exact", () => {
  fc.assert(
    fc.property(fc.maxSafeInteger(), fc.bigInt(2n ** 53n + 1n, 2n ** 64n - 1n), (safe, large) => {
      const packed = packMsgpack([safe, large, -(large >> 1n) - 1n]);
      assert.notEqual(packed[1], 0xcb);
      assert.deepEqual(oracle.unpack(packed).slice(0, 2), [safe, large]);
      assert.deepEqual((read(packed) as unknown[]).slice(0, 2), [safe, large]);
      assert.equal(BigInt((read(packed) as bigint[])[2]), -(large >> 1n) - 1n);
    }),
    runs(500),
  );
});

test.each(["\ud800", `${"a".repeat(39)}\udc00`, `${"a".repeat(200)}\ud800`])(
  "a lone surrogate is refused in text of any length: %#",
  (lone) => assert.throws(() => packMsgpack(lone), /lone surrogate/),
);

test("a message that is refused part-way leaves no wrong word for the next", () => {
  const packed = packMsgpack("a-word");
  const heap = { used: Infinity, allowed: 0 };
  assert.throws(() => unpackMsgpack(packed, { maxDepth: 1, heap }), /JavaScript heap/);
  assert.equal(read(packed), "a-word");
});

test("fuzz: damaged bytes are a protocol error, or what the oracle reads too", () => {
  const numbers = fc.array(fc.oneof(fc.integer(), fc.double(), fc.array(fc.boolean())));
  const input = fc.oneof(
    bytes(6),
    fc.tuple(numbers, edits).map(([value, changes]) => edited(packMsgpack(value), changes)),
  );
  // The two differ on purpose over keys that are not strings, and over bytes that are not UTF-8.
  const comparable = (value) =>
    Array.isArray(value) ? value.every(comparable) : !["object", "string"].includes(typeof value);
  fc.assert(
    fc.property(input, (frame) => {
      let value;
      try {
        value = read(frame);
      } catch (error) {
        return assert.equal(error.code, "ERR_PROTOCOL");
      }
      if (comparable(value)) assert.deepEqual(value, oracle.unpack(frame));
    }),
    runs(8000),
  );
});
