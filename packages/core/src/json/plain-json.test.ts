import { expect, test } from "vitest";
import { toPlainJson } from "./plain-json.ts";

const array = (data: ArrayBufferView, shape: number[], dtype: string) => ({ data, shape, dtype });
const DAY_ONE = "1970-01-02T00:00:00.000Z";

test.each<[string, unknown, unknown]>([
  ["bigints", BigInt64Array.of(2n, 2n ** 53n), [2, "9007199254740992"]],
  ["an embedding", Float32Array.of(0.5, Number.NaN), [0.5, null]],
  [
    "a Map",
    new Map<unknown, unknown>([
      [0, 0.25],
      [[1n, "a"], new Set([1])],
    ]),
    { 0: 0.25, '[1,"a"]': [1] },
  ],
  [
    "a Map whose keys look alike",
    new Map<unknown, number>([
      [1, 1],
      ["1", 2],
    ]),
    [
      [1, 1],
      ["1", 2],
    ],
  ],
  [
    "bytes",
    [Buffer.from("a"), Uint8Array.of(97).buffer, Uint8Array.of(97)],
    ["YQ==", "YQ==", [97]],
  ],
  ["what is missing", { a: undefined, b: [undefined, new Date(Number.NaN)] }, { b: [null, null] }],
  ["a Date", new Date(86_400_000), DAY_ONE],
  ["an Error", new RangeError("far"), { name: "RangeError", message: "far" }],
  [
    "a matrix",
    array(Int16Array.of(1, 2, 3, 4), [2, 2], "<i2"),
    [
      [1, 2],
      [3, 4],
    ],
  ],
  ["an empty matrix", array(new Float32Array(0), [2, 0], "float32"), [[], []]],
  ["a mask", array(Uint8Array.of(0, 1), [2], "|b1"), [false, true]],
  ["float16", array(Uint16Array.of(0x3e00), [], "<f2"), 1.5],
  ["bfloat16", array(Uint16Array.of(0xbf80), [1], "bfloat16"), [-1]],
  ["complex numbers", array(Float32Array.of(1, 2), [1], "<c8"), [{ real: 1, imag: 2 }]],
  ["datetime64", array(BigInt64Array.of(1n, -(2n ** 63n)), [2], "<M8[D]"), [DAY_ONE, null]],
  ["timedelta64", array(BigInt64Array.of(150n), [1], "<m8[10us]"), [1.5]],
  ["code points", array(Uint32Array.of(97, 0, 98, 99), [2], "<U2"), ["a", "bc"]],
  ["floats given as bytes", array(Uint8Array.of(9, 0, 0, 128, 63).subarray(1), [1], "<f4"), [1]],
])("makes plain JSON of %s", (_, value, expected) => {
  expect(toPlainJson({ value })).toStrictEqual({ value: expected });
});

test("a key named __proto__ stays a key", () => {
  expect(JSON.stringify(toPlainJson(new Map([["__proto__", 1]])))).toBe('{"__proto__":1}');
});

test("refuses what JSON cannot hold, and takes a value that occurs twice", () => {
  const cycle: unknown[] = [];
  expect(toPlainJson([cycle, cycle])).toEqual([[], []]);
  cycle.push(cycle);
  for (const value of [cycle, () => {}, array(new Uint8Array(16), [1], "<f16")]) {
    expect(() => toPlainJson(value)).toThrow(expect.objectContaining({ code: "ERR_BAD_ARGUMENT" }));
  }
});
