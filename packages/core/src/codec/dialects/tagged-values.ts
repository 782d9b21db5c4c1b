// Values that travel as a name and data: the built-in types, and those that a program registers.
import { types } from "node:util";
import { messageOf, quote } from "../../errors.ts";
import { lendThrough } from "../../memory/release.ts";
import type { Decoding, Encoding } from "../context.ts";
import { looksLikeNDArray } from "../dask/ndarray.ts";
import { Opaque } from "../dask/opaque.ts";
import { addPayload, readPayload } from "../dask/payload.ts";
import { addDeviceFrame, isDeviceArray, readDeviceArray } from "../device.ts";
import { malformed, Unsendable, within } from "../errors.ts";
import { charge, HEAP_COST } from "../heap-budget.ts";
import * as output from "../msgpack/output.ts";
import { readValue } from "../msgpack/reader.ts";
import {
  writeEntries,
  writeList,
  writeNested,
  writeRecord,
  writeValue,
} from "../msgpack/writer.ts";
import { typeNamed, type ValueType } from "../value-types.ts";
import {
  bigIntOf,
  dateOf,
  ERROR_CLASSES,
  errorOf,
  fieldsOf,
  isError,
  pairsOf,
  setOf,
} from "./built-in-types.ts";
import { isBigInt, isMap, isSet, type Row, row } from "./table.ts";

export const TAGGED_EXTENSION = 1;

/** A built-in type: how its data is written after its name, and how it is restored from that. */
interface BuiltIn extends Row {
  readonly name: string;
  read(data: unknown, decoding: Decoding): unknown;
}

function builtIn(name: string, data: Row, read: BuiltIn["read"]): BuiltIn {
  const write = (value: never, out: Encoding) => writeTagged(name, data, value, out);
  return { ...data, name, write, read };
}

export const PAYLOAD = builtIn(
  "Payload",
  row(
    (value) => value instanceof Opaque,
    (value, out) => writeList(addPayload(value, out), out),
    [Opaque],
  ),
  (data, decoding) => {
    const [marker, index] = Array.isArray(data) ? (data as unknown[]) : [];
    if (marker === "__Serialized__" || marker === "__Pickled__") {
      return readPayload(marker, index, decoding);
    }
    throw malformed("a payload has no marker");
  },
);

export const BUILT_INS: readonly BuiltIn[] = [
  builtIn(
    "BigInt",
    row(isBigInt, (value, out) => writeValue(value.toString(16), out)),
    bigIntOf,
  ),
  builtIn(
    "Date",
    row(types.isDate, (date, out) => writeValue(date.getTime(), out), [Date]),
    (data, { heap }) => dateOf(data, heap),
  ),
  builtIn("Map", row(isMap, writeMap, [Map]), (data, { heap }) => new Map(pairsOf(data, heap))),
  builtIn(
    "Set",
    row(isSet, (set, out) => writeList([...set], out), [Set]),
    (data, { heap }) => setOf(data, heap),
  ),
  builtIn(
    "Error",
    row(isError, (error, out) => writeValue(fieldsOf(error), out), ERROR_CLASSES),
    (data, { heap }) => errorOf(data, heap),
  ),
  builtIn(
    "DeviceArray",
    row(isDeviceArray, (array, out) => {
      writeList([addDeviceFrame(array, out), array.dtype, array.shape], out);
    }),
    (data, decoding) => {
      const [frame, dtype, shape] = Array.isArray(data) ? (data as unknown[]) : [];
      return readDeviceArray(frame, { dtype, shape }, decoding);
    },
  ),
  // To Node it is a plain object. The tag tells Python to make an array of it.
  builtIn(
    "NDArray",
    row(looksLikeNDArray, (array, out) => writeRecord({ ...array }, Object.keys(array), out)),
    (data) => data,
  ),
  PAYLOAD,
];
const BUILT_IN_BY_NAME = new Map<unknown, BuiltIn>(BUILT_INS.map((type) => [type.name, type]));

function writeMap(map: ReadonlyMap<unknown, unknown>, out: Encoding): void {
  output.arrayHeader(2 * map.size);
  writeEntries([...map], out);
}

function writeTagged<Value>(
  name: string,
  data: Pick<Row<Value>, "write">,
  value: Value,
  out: Encoding,
): void {
  output.extension(TAGGED_EXTENSION, () => {
    output.text(name);
    data.write(value, out);
  });
}

const ANY_VALUE = { write: (value: unknown, out: Encoding) => writeNested(value, out) };

export function writeRegistered(type: ValueType, value: object, out: Encoding): void {
  try {
    const data = type.encode(value);
    if (data === value || data instanceof Promise) {
      throw new Unsendable("its type's encode must give other data, and at once");
    }
    writeTagged(type.name, ANY_VALUE, data, out);
  } catch (error) {
    throw within(`<${type.name}>`, error);
  }
}

export function readTagged(decoding: Decoding): unknown {
  const name = readValue(decoding);
  const claimedBefore = decoding.claimedCount;
  const data = readValue(decoding);
  const known = BUILT_IN_BY_NAME.get(name);
  if (known !== undefined) return known.read(data, decoding);
  if (typeof name !== "string") throw malformed("a tagged value has no name");
  const type = typeNamed(name, decoding.context.typePackages);
  if (type === undefined) throw malformed(`it has a value of the unknown type ${quote(name)}`);
  // The data may hold promises, and the second reading will give the type their values.
  if (decoding.incomplete) return null;
  charge(decoding.heap, HEAP_COST.collection);
  let value: unknown;
  try {
    value = type.decode(data);
  } catch (cause) {
    throw malformed(`decoding its ${type.name} threw ${quote(messageOf(cause))}`, cause);
  }
  if (decoding.claimedCount > claimedBefore) lendThrough(value, data);
  return value;
}
