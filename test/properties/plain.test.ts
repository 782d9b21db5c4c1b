// The one-pass codec for short, plain messages must agree with the general one, or stand aside.
import assert from "node:assert/strict";
import fc from "fast-check";
import { test } from "vitest";
import { packMsgpack, unpackMsgpack } from "../../packages/core/src/codec/msgpack.ts";
import { packPlain } from "../../packages/core/src/codec/plain-pack.ts";
import { unpackPlain } from "../../packages/core/src/codec/plain-unpack.ts";
import { bytes, edited, edits, runs } from "./support.ts";

const edges = [5, 7, 8, 15, 16, 31].flatMap((bits) =>
  [-1, 0, 1].flatMap((step) => [2 ** bits + step, Math.max(-(2 ** 31), step - 2 ** bits)]),
);
const word = fc.stringMatching(/^[a-c][a-c_]{0,3}$/);
const plain = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, false, Number.NaN, Infinity, 2 ** 32 - 1, "", "_", ...edges),
    fc.integer(),
    fc.double().filter((number) => !Object.is(number, -0)),
    word,
    fc.string({ maxLength: 40, size: "max" }),
    fc.array(fc.nat(300), { maxLength: 20, size: "max" }),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(word, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  ),
})).value;

test("a plain message has the library's bytes, and the same value and cost when it is read", () => {
  fc.assert(
    fc.property(plain, (value) => {
      const packed = Buffer.from(packPlain(value, 64, true)!);
      assert.deepEqual(packed, packMsgpack(value));
      const [own, general] = [{}, {}];
      assert.deepEqual(unpackPlain(packed, 64, own), value);
      unpackMsgpack(packed, { maxDepth: 64, partOf: general });
      assert.deepEqual(own, general);
    }),
    runs(4000),
  );
});

test.each([
  ["a large integer for Python", 2 ** 32],
  ["text beyond ASCII", "\u0141"],
  ["long text beyond ASCII", `${"a".repeat(38)}\u{1f600}`],
  ["a lone surrogate", `${"a".repeat(39)}\ud800`],
  ["a marker", { __Set__: true }],
  ["an undefined member", { a: undefined }],
  ["a hole", Array.from({ length: 1 })],
  ["sixteen keys", Object.fromEntries(Array.from({ length: 16 }, (_, key) => [key, 0]))],
  ["a long message", Array.from({ length: 600 }, () => 200)],
  ["a Map", new Map()],
  ["nesting beyond the limit", [[[0]]]],
])("%s is left to the general codec", (_name, value) => {
  assert.equal(packPlain(value, 2, false), undefined);
});

test("messages stay intact while later ones are packed, from a getter too", () => {
  const inner: Uint8Array[] = [];
  const outer = Array.from({ length: 20_000 }, (_, id) =>
    packPlain(
      {
        id,
        get note() {
          return inner.push(packPlain([id], 9, true)!);
        },
      },
      9,
      true,
    ),
  );
  outer.forEach((packed, id) => {
    assert.deepEqual(unpackPlain(packed!, 9, {}), { id, note: id + 1 });
    assert.deepEqual(unpackPlain(inner[id], 9, {}), [id]);
  });
});

test("fuzz: whatever is read in one pass, the general codec reads alike", () => {
  const input = fc.oneof(
    bytes(6),
    bytes(300).map((inline) => packMsgpack([inline, "after"])),
    fc.tuple(plain, edits).map(([value, changes]) => edited(packMsgpack(value), changes)),
  );
  fc.assert(
    fc.property(input, (frame) => {
      const value = unpackPlain(frame, 3, {});
      if (value !== undefined) assert.deepEqual(value, unpackMsgpack(frame, { maxDepth: 3 }));
    }),
    runs(8000),
  );
});
