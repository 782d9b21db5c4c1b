// Reads the values that core keeps as an `Opaque`: pickles, and some of Dask's own serializations.
import type { Budget, Host, Reading } from "./host.ts";
import { currentName } from "./known-types.ts";
import { isNode, PickleNode } from "./node.ts";
import { checkLengths, readItems, scalarName } from "./numpy.ts";
import { parsePickle } from "./parse.ts";
import { type PickleOptions, startReading } from "./values.ts";

type Header = Readonly<Record<string, unknown>>;
type Frames = readonly Uint8Array[];

/** The functions that make an instance of the class that is their first argument. */
const MAKERS = new Set([
  "copyreg._reconstructor",
  "numpy._core.multiarray._reconstruct",
  "numpy.ma.core._mareconstruct",
]);

/** The nodes of a payload that is one pickle. */
export function parsePayload(header: Header, frames: Frames, budget: Budget): unknown {
  const inHeader = header["pickled-obj"];
  const [pickle, ...buffers] = inHeader instanceof Uint8Array ? [inHeader, ...frames] : frames;
  if (pickle === undefined) throw budget.undecodable("it has no data");
  return parsePickle(pickle, buffers, budget);
}

/** The Python class of a parsed value, as Dask would name it. */
export function classNameOf(value: unknown): string {
  if (!(value instanceof PickleNode)) {
    if (typeof value === "number") return Number.isInteger(value) ? "int" : "float";
    const names: Record<string, string> = { string: "str", boolean: "bool", bigint: "int" };
    return names[typeof value] ?? (value === null ? "None" : "bytes");
  }
  if (value.kind !== "call") return value.kind === "global" ? "type" : value.kind;
  const name = currentName(value.name);
  if (name === "numpy._core.multiarray.scalar") return scalarName(value);
  if (name === "numpy._core.numeric._frombuffer") return "numpy.ndarray";
  const [first] = value.args;
  const made = MAKERS.has(name) && isNode(first, "global", "call") ? first.className : name;
  return made.replace(/^builtins\./, "");
}

export function readPayload(
  header: Header,
  frames: Frames,
  host: Host,
  options: PickleOptions,
): unknown {
  const reading = startReading(host, options);
  const { serializer = "pickle", type } = header;
  if (serializer === "pickle") return reading.value(parsePayload(header, frames, host));
  if (serializer !== "dask" || reading.plain) throw host.undecodable("only Python can read it");
  if (type === "pyarrow.lib.Table" || type === "pyarrow.lib.RecordBatch") {
    return host.arrow(type, reading.value(frames[0] ?? new Uint8Array()) as Uint8Array);
  }
  return readArray(header, frames, reading);
}

function partOf(header: Header, key: string): Header | undefined {
  const part = header[key];
  return typeof part === "object" && part !== null ? (part as Header) : undefined;
}

/** Dask wraps a NumPy array's sub-header for a torch tensor, and that for a torch parameter. */
function readArray(header: Header, frames: Frames, reading: Reading): unknown {
  const inner = partOf(header, "sub-header");
  if (inner !== undefined && ("serializer" in header || "requires_grad" in header)) {
    return readArray(inner, frames, reading);
  }
  const [dataHeader, maskHeader] = [partOf(header, "data-header"), partOf(header, "mask-header")];
  if (dataHeader !== undefined) {
    const count = Number(header.nframes);
    return {
      data: readArray(dataHeader, frames.slice(0, count), reading),
      mask: maskHeader === undefined ? null : readArray(maskHeader, frames.slice(count), reading),
    };
  }
  if (header.pickle === true) return reading.value(parsePayload({}, frames, reading));
  const [bytes] = frames;
  if (!Array.isArray(header.dtype) || bytes === undefined)
    throw reading.undecodable("only Python can read it");
  const [isPickled, dtype] = header.dtype as unknown[];
  if (isPickled !== 1 || !(dtype instanceof Uint8Array)) return reading.array(header, bytes);

  const shape = checkLengths(header.broadcast_to ?? header.shape, reading);
  const count = shape.reduce((product, length) => product * length, 1);
  const steps = checkLengths(header.strides, reading).map((stride) =>
    bytes.length === 0 ? 0 : stride / (bytes.length / count),
  );
  return readItems(bytes, parsePickle(dtype, [], reading), { shape, steps }, reading);
}
