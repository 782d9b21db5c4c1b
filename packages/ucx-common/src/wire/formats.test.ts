import { expect, test } from "vitest";
import { descriptorLayout } from "./dask-layout.ts";
import { decodeRecord, encodeRecord } from "./peer-info.ts";

test.each([
  [[0n], "00000000000000009f7f62b15609dd22"],
  [[81985529216486895n], "efcdab89674523010dc0b2132a4d3a97"],
  [[2n ** 64n - 1n], "ffffffffffffffff98cb4217738fca81"],
  [[1n, 2n], "01000000000000000200000000000000ef7b59d8ffbfcd90"],
])("the opening record of %s is Python's", (tags, hex) => {
  expect(encodeRecord(tags).toString("hex")).toBe(hex);
  expect(decodeRecord(Buffer.from(hex, "hex"))).toEqual(tags);
});

test("the start of UCX-Py's record is not a UCXX record", () => {
  expect(decodeRecord(encodeRecord([1n, 2n]).subarray(0, 16))).toBeUndefined();
});

const plans = (count) =>
  Array.from({ length: count }, (_, index) => ({
    byteLength: index * 2 ** 30,
    onDevice: index % 3 === 1,
  }));

test.each([
  [1, 16],
  [8, 72],
  [9, 88],
  [17, 160],
])("a descriptor of %i frames has %i bytes", (count, bytes) => {
  expect(descriptorLayout.announce(plans(count)).map(({ length }) => length)).toEqual([16, bytes]);
});
