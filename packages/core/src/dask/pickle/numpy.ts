import type { Reading } from "./host.ts";
import { isNode, itemsOf, narrowInteger, type PickleNode } from "./node.ts";

/** Where an array's items lie. */
export interface Layout {
  readonly shape: readonly number[];
  /** Strides, counted in items. */
  readonly steps: readonly number[];
}

const OBJECT_BYTES = 256;
const MS_PER_UNIT: Readonly<Record<string, number>> = {
  W: 604_800_000,
  D: 86_400_000,
  h: 3_600_000,
  m: 60_000,
  s: 1000,
  ms: 1,
};
const UNITS_PER_MS: Readonly<Record<string, number>> = {
  us: 1e3,
  ns: 1e6,
  ps: 1e9,
  fs: 1e12,
  as: 1e15,
};

function countOf(shape: readonly number[]): number {
  return shape.includes(0) ? 0 : shape.reduce((count, length) => count * length, 1);
}

export function checkLengths(lengths: unknown, reading: Reading): number[] {
  const isValid =
    Array.isArray(lengths) &&
    lengths.length <= 64 &&
    lengths.every((length) => Number.isSafeInteger(length) && length >= 0);
  if (isValid) return lengths as number[];
  throw reading.undecodable("an array has no valid shape");
}

function contiguous(shape: readonly number[], fortran: boolean): Layout {
  const stepOf = (axis: number) => countOf(fortran ? shape.slice(0, axis) : shape.slice(axis + 1));
  return { shape, steps: shape.map((_, axis) => stepOf(axis)) };
}

/** A pickled `numpy.dtype`, whose state is a tuple of these parts. */
function dtypeParts(dtype: unknown, reading: Reading) {
  const code = isNode(dtype, "call") && dtype.name === "numpy.dtype" ? dtype.args[0] : undefined;
  const [, order, subarray, names, fields, itemBytes, , , meta] = itemsOf(
    (dtype as PickleNode | null)?.state,
  );
  if (typeof code !== "string" || typeof order !== "string") {
    throw reading.undecodable("an array has a dtype that only Python can read");
  }
  const [unit, multiple] = itemsOf(itemsOf(meta)[1]);
  const unitName = Buffer.isBuffer(unit) ? unit.toString("latin1", 0, 8) : "generic";
  const span =
    unitName === "generic" ? "" : `[${multiple === 1 ? "" : Number(multiple)}${unitName}]`;
  const size = Number(itemBytes) >= 0 ? Number(itemBytes) : Number(code.slice(1));
  const kind = code.charAt(0);
  return { kind, text: order + code + span, size, subarray, names, fields, unitName, multiple };
}

/** An array of numbers, or for a structured dtype an object with such an array for each field. */
export function readItems(
  bytes: unknown,
  dtype: unknown,
  { shape, steps }: Layout,
  reading: Reading,
  depth = 0,
): unknown {
  const { text, size, subarray, names, fields } = dtypeParts(dtype, reading);
  const count = countOf(shape);
  if (!(bytes instanceof Uint8Array) || bytes.length !== count * size) {
    throw reading.undecodable("an array's shape and dtype do not match its data");
  }
  if (depth > reading.maxDepth) throw reading.tooLarge("a dtype nested beyond limits.depth");
  reading.takeHeap(OBJECT_BYTES);
  if (subarray !== null) {
    const [base, lengths] = itemsOf(subarray);
    const inner = contiguous(checkLengths(itemsOf(lengths), reading), false);
    const outerSteps = steps.map((step) => step * countOf(inner.shape));
    const whole = {
      shape: checkLengths([...shape, ...inner.shape], reading),
      steps: [...outerSteps, ...inner.steps],
    };
    return readItems(bytes, base, whole, reading, depth + 1);
  }
  if (names === null) {
    const strides = steps.map((step) => step * size);
    return reading.array({ dtype: [0, text], shape, strides }, bytes);
  }
  if (reading.plain) throw reading.undecodable("it is a structured array");

  const entries = isNode(fields, "dict") ? fields.entries : [];
  reading.takeHeap((entries.length + itemsOf(names).length) * OBJECT_BYTES);
  const wanted = new Set(itemsOf(names));
  const columns: [string, unknown][] = [];
  for (let at = 0; at < entries.length; at += 2) {
    const name = entries[at];
    // A field with a title is listed under that too.
    if (typeof name !== "string" || !wanted.has(name)) continue;
    const [type, offset] = itemsOf(entries[at + 1]);
    const width = dtypeParts(type, reading).size;
    const [start = 0] = checkLengths([offset, width], reading);
    if (start + width > size) throw reading.undecodable("a field lies outside its record");
    const column = reading.allocate(count * width);
    for (let from = start, to = 0; to < column.length; from += size) {
      for (let byte = 0; byte < width; byte++) column[to++] = bytes[from + byte]!;
    }
    columns.push([name, readItems(column, type, { shape, steps }, reading, depth + 1)]);
  }
  return Object.fromEntries(columns);
}

/** `numpy.ndarray` and its subclasses, as protocol 4 pickles them. */
export function readReconstructed({ state }: PickleNode, reading: Reading): unknown {
  const [, lengths, dtype, fortran, data] = itemsOf(state);
  const shape = checkLengths(isNode(lengths, "tuple") && lengths.items, reading);
  if (!isNode(data, "list"))
    return readItems(data, dtype, contiguous(shape, fortran === true), reading);
  if (reading.plain) throw reading.undecodable("it is an array of objects");

  const items = reading.value(data) as unknown[];
  if (items.length !== countOf(shape))
    throw reading.undecodable("an array's shape does not match its items");
  let next = 0;
  const nest = (axis: number): unknown => {
    const length = shape[axis];
    if (length === undefined) return items[next++];
    reading.takeHeap(OBJECT_BYTES + 8 * length);
    return Array.from({ length }, () => nest(axis + 1));
  };
  return nest(0);
}

/** As protocol 5 pickles them. With order K the axes are permuted after the data is shaped. */
export function readFromBuffer({ args }: PickleNode, reading: Reading): unknown {
  const [bytes, dtype, lengths, order, axes] = args;
  const stored = contiguous(checkLengths(itemsOf(lengths), reading), order === "F");
  if (order !== "K" || !isNode(axes, "tuple")) return readItems(bytes, dtype, stored, reading);
  const permute = (values: readonly number[]) =>
    checkLengths(
      checkLengths(axes.items, reading).map((axis) => values[axis]),
      reading,
    );
  return readItems(
    bytes,
    dtype,
    { shape: permute(stored.shape), steps: permute(stored.steps) },
    reading,
  );
}

export function readMasked(node: PickleNode, reading: Reading): unknown {
  const [, lengths, , fortran, , mask] = itemsOf(node.state);
  const data = readReconstructed(node, reading);
  if (!(mask instanceof Uint8Array)) throw reading.undecodable("a masked array has no mask");
  const { shape, steps } = contiguous(checkLengths(itemsOf(lengths), reading), fortran === true);
  return { data, mask: reading.array({ dtype: [0, "|b1"], shape, strides: steps }, mask) };
}

const SCALAR_NAMES: Readonly<Record<string, string>> = {
  b: "bool",
  i: "int",
  u: "uint",
  f: "float",
  c: "complex",
  M: "datetime64",
  m: "timedelta64",
  U: "str_",
  S: "bytes_",
};

/** Such as `numpy.int64`. */
export function scalarName({ args: [dtype] }: PickleNode): string {
  const code = isNode(dtype, "call") && typeof dtype.args[0] === "string" ? dtype.args[0] : "";
  const bits = /^[iufc]\d\d?$/.test(code) ? 8 * Number(code.slice(1)) : "";
  return `numpy.${SCALAR_NAMES[code.charAt(0)] ?? "void"}${bits}`;
}

export function readScalar(node: PickleNode, reading: Reading): unknown {
  const [dtype, bytes] = node.args;
  const { kind, size, subarray, names, unitName, multiple } = dtypeParts(dtype, reading);
  const name = scalarName(node);
  // These three are also a Python float, str and bytes.
  const isBuiltIn = /^numpy\.(float64|str_|bytes_)$/.test(name);
  const isWide = size > (kind === "c" ? 16 : 8) && (kind === "f" || kind === "c");
  if (
    (reading.plain && !isBuiltIn) ||
    isWide ||
    name === "numpy.void" ||
    (subarray ?? names) !== null
  ) {
    throw reading.undecodable(`it holds a ${name}`);
  }
  const array = readItems(bytes, dtype, contiguous([], false), reading);
  const { data } = array as { data: ArrayLike<number | bigint> };
  const item = data[0] ?? 0;
  if (kind === "b") return item !== 0;
  if (kind === "c") return { real: item, imag: data[1] };
  if (kind === "S") return reading.value(bytes);
  if (kind === "U") {
    reading.takeHeap(16 * size);
    return Array.from(data, (point) => String.fromCodePoint(Number(point))).join("");
  }
  if (kind === "f" && size === 2) return fromHalf(Number(item));
  if (kind !== "M" && kind !== "m") return typeof item === "bigint" ? narrowInteger(item) : item;

  if (item === -(2n ** 63n)) return null;
  const units = BigInt(item) * BigInt(Number(multiple ?? 1));
  const perMs = UNITS_PER_MS[unitName];
  if (kind === "M" && (unitName === "Y" || unitName === "M")) {
    return new Date(Date.UTC(1970, Number(units) * (unitName === "Y" ? 12 : 1)));
  }
  if (kind === "M" && perMs !== undefined) {
    const divisor = BigInt(perMs);
    return new Date(Number(units / divisor) - (units % divisor < 0n ? 1 : 0));
  }
  const ms = (Number(units) * (MS_PER_UNIT[unitName] ?? 1)) / (perMs ?? 1);
  if (perMs !== undefined || Object.hasOwn(MS_PER_UNIT, unitName))
    return kind === "M" ? new Date(ms) : ms;
  throw reading.undecodable(`it holds a ${name} whose unit has no fixed length`);
}

function fromHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 1024;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : Number.NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}
