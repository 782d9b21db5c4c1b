import { readFileSync } from "node:fs";
import { Opaque } from "@commyard/core";
import { expect, test } from "vitest";
import { plainPeer } from "./plain-peer.ts";

const { messages } = JSON.parse(
  readFileSync(new URL("../vectors/tcp-messages.json", import.meta.url), "utf8"),
);

const NUMERIC = {
  "|i1": Int8Array,
  "|u1": Uint8Array,
  "<i2": Int16Array,
  "<u2": Uint16Array,
  "<i4": Int32Array,
  ">i4": Int32Array,
  "<u4": Uint32Array,
  "<i8": BigInt64Array,
  "<u8": BigUint64Array,
  "<f4": Float32Array,
  "<f8": Float64Array,
};
const OTHERS = {
  "|b1": (items) => Uint8Array.from(items, Number),
  "<f2": (items) => Uint16Array.from(items, (item: number) => ({ 1.5: 0x3e00 })[item]!),
  "<c16": (items) => Float64Array.from(items.flat()),
  "<M8[s]": (items) => BigInt64Array.from(items, BigInt),
  "<U2": (items) =>
    Uint32Array.from(items.map((text) => text.padEnd(2, "\0")).join(""), (letter: string) =>
      letter.charCodeAt(0),
    ),
};

function expectedArray({ dtype, shape, data, fill }) {
  const items = data ?? Array.from({ length: shape[0] }, () => fill);
  if (dtype in OTHERS) return { data: OTHERS[dtype](items), shape, dtype };
  const array = NUMERIC[dtype].from(items);
  return shape.length === 1 ? array : { data: array, shape, dtype };
}

/** Reads the notation of the vectors file. */
function expected(value) {
  if (Array.isArray(value)) return value.map(expected);
  if (typeof value !== "object" || value === null) return value;
  if ("$int" in value) return BigInt(value.$int);
  if ("$float" in value) return Number(value.$float);
  if ("$bytes" in value) return Buffer.from(value.$bytes.repeat(value.repeat ?? 1), "hex");
  if ("$set" in value) return new Set(expected(value.$set));
  if ("$map" in value) return new Map(expected(value.$map));
  if ("$ndarray" in value) return expectedArray(value.$ndarray);
  if ("$opaque" in value || "$pickled" in value) return expect.any(Opaque);
  if ("$error" in value) return expect.objectContaining({ error: value.$error });
  if ("$serialized" in value) {
    // Under the default serializers Python pickles even a float.
    return "$float" in value.$serialized ? expect.any(Opaque) : expected(value.$serialized);
  }
  if ("$enum" in value) {
    const [__module__, __name__, name] = value.$enum;
    return { __Enum__: true, __module__, __name__, name };
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expected(item)]));
}

test.for(messages)("what Dask wrote decodes to its value: $name", async ({ hex, value }) => {
  const { comm, socket } = await plainPeer();
  socket.write(Buffer.from(hex, "hex"));
  expect(await comm.read()).toStrictEqual(expected(value));
});
