import { arrayItems } from "../../codec/array-items.ts";
import type { NDArray } from "../../codec/ndarray.ts";
import type { Reading } from "./host.ts";
import { isNode, itemsOf, narrowInteger, type PickleNode } from "./node.ts";

/** Where an array's items lie. */
export interface Layout {
  readonly shape: readonly number[];
  /** Strides, counted in items. */
  readonly steps: readonly number[];
}

const OBJECT_BYTES = 256;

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
  return { kind, text: order + code + span, size, subarray, names, fields };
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
  const { kind, size, subarray, names } = dtypeParts(dtype, reading);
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
  if (kind === "S" && bytes instanceof Uint8Array) return reading.value(bytes);
  if (kind === "U") reading.takeHeap(16 * size);
  const items = arrayItems(readItems(bytes, dtype, contiguous([], false), reading) as NDArray);
  if (items === undefined) throw reading.undecodable(`it holds a ${name} that JavaScript cannot`);
  return typeof items[0] === "bigint" ? narrowInteger(items[0]) : items[0];
}
