// The whole list of what a pickle may name. Each entry is JavaScript that builds a value from data.
import type { Reading } from "./host.ts";
import { isNode, type PickleNode } from "./node.ts";
import { readFromBuffer, readMasked, readReconstructed, readScalar } from "./numpy.ts";

type TypeReader = (node: PickleNode, reading: Reading) => unknown;

const DAY_MS = 86_400_000;

/** An object if every key is a string, and otherwise a Map. */
export function readEntries({ entries }: PickleNode, reading: Reading): unknown {
  reading.takeHeap(50 * entries.length);
  let hasOnlyTextKeys = true;
  for (let at = 0; at < entries.length; at += 2)
    hasOnlyTextKeys &&= typeof entries[at] === "string";
  if (!hasOnlyTextKeys) {
    const map = new Map();
    for (let at = 0; at < entries.length; at += 2) {
      map.set(reading.value(entries[at]), reading.value(entries[at + 1]));
    }
    return map;
  }
  const record: Record<string, unknown> = {};
  for (let at = 0; at < entries.length; at += 2) {
    const key = entries[at] as string;
    const value = reading.value(entries[at + 1]);
    if (key !== "__proto__") record[key] = value;
    else
      Object.defineProperty(record, key, {
        value,
        enumerable: true,
        writable: true,
        configurable: true,
      });
  }
  return record;
}

export function readList({ items }: PickleNode, reading: Reading): unknown[] {
  const list = items.slice();
  for (let at = 0; at < list.length; at++) {
    if (typeof list[at] === "object") list[at] = reading.value(list[at]);
  }
  return list;
}

function packedFields(
  { args: [fields], name }: PickleNode,
  length: number,
  reading: Reading,
): Buffer {
  if (Buffer.isBuffer(fields) && fields.length === length) return fields;
  throw reading.undecodable(`a ${name} is malformed`);
}

function utcMidnight(fields: Buffer): number {
  // The month's top bit is a datetime's `fold`. Date.UTC would take the year 99 for 1999.
  return new Date(0).setUTCFullYear(fields.readUInt16BE(0), (fields[2]! & 0x7f) - 1, fields[3]);
}

function millisecondsOf([days, seconds, microseconds]: readonly unknown[]): number {
  return Number(days) * DAY_MS + Number(seconds) * 1000 + Number(microseconds) / 1000;
}

/** A naive datetime is taken as UTC. */
function readDatetime(node: PickleNode, reading: Reading): Date {
  const fields = packedFields(node, 10, reading);
  const seconds = 3600 * fields[4]! + 60 * fields[5]! + fields[6]!;
  const clock = Math.floor(millisecondsOf([0, seconds, fields.readUIntBE(7, 3)]));
  const [, zone] = node.args;
  if (zone === undefined) return new Date(utcMidnight(fields) + clock);
  const offset =
    isNode(zone, "call") && zone.name === "datetime.timezone" ? zone.args[0] : undefined;
  if (isNode(offset, "call"))
    return new Date(utcMidnight(fields) + clock - millisecondsOf(offset.args));
  throw reading.undecodable("it holds a datetime whose time zone is not a fixed offset");
}

const firstArgument: TypeReader = ({ args }, reading) => reading.value(args[0] ?? null);

/** A pickle has a named tuple's values, and not the names of its fields. */
function namedTuple(...fields: string[]): TypeReader {
  return ({ args }, reading) =>
    Object.fromEntries(fields.map((field, index) => [field, reading.value(args[index] ?? null)]));
}

const PLAIN_TYPES: Readonly<Record<string, TypeReader>> = {
  "builtins.bytearray": ({ args }, reading) => reading.value(args[0] ?? Buffer.alloc(0)),
  "collections.Counter": firstArgument,
  "collections.OrderedDict": readEntries,
  "collections.defaultdict": readEntries,
  "numpy._core.multiarray._reconstruct": readReconstructed,
  "numpy._core.multiarray.scalar": readScalar,
  "numpy._core.numeric._frombuffer": readFromBuffer,
};

const OTHER_TYPES: Readonly<Record<string, TypeReader>> = {
  "builtins.complex": namedTuple("real", "imag"),
  "collections.deque": readList,
  "datetime.date": (node, reading) => new Date(utcMidnight(packedFields(node, 4, reading))),
  "datetime.datetime": readDatetime,
  "datetime.timedelta": ({ args }) => millisecondsOf(args),
  "decimal.Decimal": firstArgument,
  "numpy.linalg._linalg.EigResult": namedTuple("eigenvalues", "eigenvectors"),
  "numpy.linalg._linalg.EighResult": namedTuple("eigenvalues", "eigenvectors"),
  "numpy.linalg._linalg.QRResult": namedTuple("Q", "R"),
  "numpy.linalg._linalg.SVDResult": namedTuple("U", "S", "Vh"),
  "numpy.linalg._linalg.SlogdetResult": namedTuple("sign", "logabsdet"),
  "numpy.ma.core._mareconstruct": readMasked,
  "types.SimpleNamespace": ({ state }, reading) =>
    state === undefined ? {} : reading.value(state),
};

/** The name that NumPy 2 has for what NumPy 1 named. */
export function currentName(name: string): string {
  if (!name.startsWith("numpy.")) return name;
  return name.replace("numpy.core.", "numpy._core.").replace(".linalg.linalg.", ".linalg._linalg.");
}

/** Every name has a dot or a space, so none is a property of all objects. */
export function readerOf(name: string, plain: boolean): TypeReader | undefined {
  const current = currentName(name);
  return PLAIN_TYPES[current] ?? (plain ? undefined : OTHER_TYPES[current]);
}
