import { createRequire } from "node:module";
import { toPlainJson } from "@commyard/core";
import * as arrow from "apache-arrow";
import { describe, expect, test } from "vitest";
import { types, typesFor } from "../dist/index.js";

const require = createRequire(import.meta.url);
const [tableType, batchType] = types;
const across = (value, type = tableType) =>
  type.decode(type.encode(value).map((chunk) => chunk.slice()));
const streamOf = (table) => new Uint8Array(Buffer.concat(tableType.encode(table)));

const ROWS = 21;
const plain = (value) =>
  typeof value !== "object" || value === null
    ? value
    : Array.from(value instanceof Date ? [+value] : value, plain);
const contents = (table) =>
  table.schema.fields.map((field, index) => [
    String(field),
    Array.from({ length: table.numRows }, (_, row) => plain(table.getChildAt(index).get(row))),
  ]);

/** A table of the given copy of the library, with a column of each layout and nulls in each. */
function sample(a = arrow) {
  const field = (name, type) => new a.Field(name, type, true);
  const word = (row) => `värde ${"x".repeat(row)}`;
  const entries = new a.Struct([new a.Field("key", new a.Utf8()), field("value", new a.Int32())]);
  const columns = {
    int: [new a.Int16(), (row) => row],
    big: [new a.Int64(), (row) => BigInt(row) << 40n],
    float: [new a.Float64(), (row) => row / 7],
    flag: [new a.Bool(), (row) => row % 3 === 0],
    text: [new a.Utf8(), word],
    bytes: [new a.Binary(), (row) => new Uint8Array(row).fill(row)],
    time: [new a.TimestampMillisecond(), (row) => 1_700_000_000_000 + row],
    day: [new a.DateDay(), (row) => new Date(row * 86_400_000)],
    nothing: [new a.Null(), () => null],
    category: [new a.Dictionary(new a.Utf8(), new a.Int8()), (row) => word(row % 3)],
    list: [new a.List(field("item", new a.Int32())), (row) => [row, null, -row].slice(row % 4)],
    pair: [new a.FixedSizeList(2, field("item", new a.Float32())), (row) => [row, row + 0.5]],
    struct: [
      new a.Struct([
        field("n", new a.Int32()),
        field("tag", new a.Dictionary(new a.Utf8(), new a.Int32())),
      ]),
      (row) => ({ n: row, tag: word(row % 2) }),
    ],
    map: [new a.Map_(new a.Field("entries", entries)), (row) => new Map([[word(row), row]])],
    ...(a.Utf8View && {
      view: [new a.Utf8View(), word],
      views: [new a.List(field("item", new a.Utf8View())), (row) => [word(row), "a"]],
    }),
  };
  const vectors = Object.entries(columns).map(([name, [type, make]], column) => {
    const values = Array.from({ length: ROWS }, (_, row) =>
      (row + column) % 5 ? make(row) : null,
    );
    return [name, a.vectorFromArray(values, type)];
  });
  return new a.Table(Object.fromEntries(vectors));
}

describe.each([
  ["this copy", () => arrow],
  ["the CommonJS build", () => require("apache-arrow")],
  ["version 15", () => require("apache-arrow-15")],
])("from %s of apache-arrow", (title, load) => {
  const table = sample(load());
  // Version 15 gives a Date where later ones give its number.
  const expected = (value) =>
    contents(value).map(([name, values]) =>
      title === "version 15" && name.startsWith("day") ? [name, values.flat()] : [name, values],
    );

  test("a table arrives with its nulls, dictionaries and nested types", () => {
    expect(types.map((type) => type.test(table))).toEqual([true, false]);
    expect(contents(across(table))).toEqual(expected(table));
    expect(contents(across(table.concat(table)))).toEqual(expected(table.concat(table)));
  });

  test("typesFor gives tables that the copy's own writer takes", () => {
    const a = load();
    const received = across(table, typesFor(a)[0]);
    expect(received.constructor).toBe(a.Table);
    expect(contents(a.tableFromIPC(a.tableToIPC(received)))).toEqual(contents(table));
  });

  test("a record batch arrives as one", () => {
    const [batch] = table.batches;
    expect(types.map((type) => type.test(batch))).toEqual([false, true]);
    expect(across(batch, batchType)).toBeInstanceOf(arrow.RecordBatch);
    expect(contents(across(batch, batchType))).toEqual(expected(batch));
  });

  test("every slice arrives as its own rows", () => {
    const whole = expected(table);
    for (const [start, end] of [
      [0, 3],
      [1, 9],
      [3, 21],
      [8, 16],
      [9, 10],
      [13, 20],
      [5, 5],
    ]) {
      const rows = whole.map(([name, values]) => [name, values.slice(start, end)]);
      expect(contents(across(table.slice(start, end)))).toEqual(rows);
    }
  });

  test("an empty table keeps its schema, with the metadata", () => {
    const a = load();
    const fields = [
      new a.Field("x", new a.Int32(), false, new Map([["unit", "µs"]])),
      new a.Field("category", new a.Dictionary(new a.Utf8(), new a.Int8()), true),
    ];
    const empty = new a.Table(new a.Schema(fields, new Map([["source", "東京"]])));
    for (const received of [across(empty), across(a.tableFromIPC(a.tableToIPC(empty)))]) {
      expect([received.numRows, received.numCols]).toEqual([0, 2]);
      expect(across(received).slice(0, 10).toArray()).toEqual([]);
      expect([...received.schema.metadata]).toEqual([["source", "東京"]]);
      expect(received.schema.fields[0]).toMatchObject({
        nullable: false,
        metadata: fields[0].metadata,
      });
    }
    expect(across(new a.Table()).numCols).toBe(0);
  });
});

test.each([
  ["dense", arrow.DenseUnion],
  ["sparse", arrow.SparseUnion],
])("a slice of a %s union arrives as its own rows", (_, Union) => {
  const fields = [new arrow.Field("n", new arrow.Int32()), new arrow.Field("s", new arrow.Utf8())];
  const builder = arrow.makeBuilder({
    type: new Union([0, 1], fields),
    valueToChildTypeId: (_builder, value) => Number(typeof value === "string"),
  });
  const values = [1, 2, 3, "a", 4, "b", "c", 5];
  for (const value of values) builder.append(value);
  const table = new arrow.Table({ either: builder.finish().toVector() });
  for (const [start, end] of [
    [0, 8],
    [1, 3],
    [2, 7],
  ]) {
    expect([...across(table.slice(start, end)).getChild("either")]).toEqual(
      values.slice(start, end),
    );
  }
});

test("batches may extend or replace a dictionary", () => {
  const type = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8());
  const builder = arrow.makeBuilder({ type });
  const extended = ["a", "b"].map((word) => builder.append(word).append("a").flush());
  const replaced = arrow.vectorFromArray(["z"], type).data;
  const table = new arrow.Table({ word: new arrow.Vector([...extended, ...replaced]) });
  expect([...across(table).getChild("word")]).toEqual(["a", "a", "b", "a", "z"]);
});

test("large buffers are copied at neither end, whatever their length", () => {
  const columns = { odd: new Int8Array(100_003), wide: new Float64Array(100_003) };
  const chunks = tableType.encode(arrow.makeTable(columns));
  const received = tableType.decode(chunks);
  for (const [name, values] of Object.entries(columns)) {
    expect(received.getChild(name).data[0].values.buffer).toBe(values.buffer);
  }
  const whole = new Uint8Array(Buffer.concat(chunks));
  expect(tableType.decode([whole]).getChild("wide").data[0].values.buffer).toBe(whole.buffer);
});

test("the chunks join into a stream that the library reads, and any cut of one decodes", () => {
  const table = sample();
  const stream = streamOf(table);
  expect(contents(arrow.tableFromIPC(stream))).toEqual(contents(table));
  for (const size of [1, 3, 8, 61, 1000, stream.length]) {
    const chunks = [];
    for (let at = 0; at < stream.length; at += size) {
      chunks.push(
        Uint8Array.of(0, ...stream.subarray(at, at + size)).subarray(1),
        new Uint8Array(),
      );
    }
    expect(contents(tableType.decode(chunks))).toEqual(contents(table));
  }
});

test("what is not one whole stream is refused with the reason", () => {
  const table = arrow.makeTable({ x: new Int32Array(100) });
  const stream = streamOf(table);
  const decoding = (chunks) => () => tableType.decode(chunks);
  expect(decoding(stream)).toThrow("list of byte arrays");
  expect(decoding([])).toThrow("does not start with a schema");
  expect(decoding([arrow.tableToIPC(table, "file")])).toThrow("not an Arrow IPC stream");
  expect(decoding([stream.subarray(0, -20)])).toThrow("cut short");
  expect(decoding([stream, stream])).toThrow("follow the end");
  expect(() => batchType.decode([streamOf(table.concat(table))])).toThrow("2 batches");
});

test("columns of different types under one name are refused, and not read as one type", () => {
  const stream = Buffer.from(
    streamOf(arrow.makeTable({ same1: Int32Array.of(1), same2: Float32Array.of(1) })),
  );
  stream.write("same1", stream.indexOf("same2"));
  for (const type of types) expect(() => type.decode([stream])).toThrow("named same1");
});

test("toPlainJson gives a table's rows, with what each type of column means", () => {
  const [row] = toPlainJson(across(sample().slice(1, 2))) as object[];
  expect(row).toMatchObject({
    int: 1,
    big: 2 ** 40,
    text: null,
    bytes: "AQ==",
    time: "2023-11-14T22:13:20.001Z",
    day: "1970-01-02T00:00:00.000Z",
    list: [null, -1],
    pair: [1, 1.5],
    struct: { n: 1, tag: "värde x" },
    map: { "värde x": 1 },
  });
  const minusFive = Uint32Array.of(2 ** 32 - 5, 2 ** 32 - 1, 2 ** 32 - 1, 2 ** 32 - 1);
  const price = arrow.vectorFromArray([minusFive], new arrow.Decimal(2, 9));
  const took = arrow.vectorFromArray([1500n], new arrow.DurationMicrosecond());
  expect(toPlainJson(new arrow.Table({ price, took }))).toEqual([{ price: "-0.05", took: 1.5 }]);
});

test("toPlainJson refuses a table whose rows would lose a column", () => {
  const stream = Buffer.from(
    streamOf(arrow.makeTable({ same1: Int32Array.of(1), same2: Int32Array.of(2) })),
  );
  stream.write("same1", stream.indexOf("same2"));
  expect(() => toPlainJson(types[0]!.decode([stream]))).toThrow('two columns named "same1"');
});
