import { CommError, Opaque } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import { parsePickle, type PickleNode } from "@commyard/core/internal";
import type { RemoteFailure } from "@commyard/rpc";
import type { HeldKey } from "../held-keys.ts";
import { describeKey } from "../keys.ts";
import { attributeOf, classNameOf, isNode } from "./pickle-nodes.ts";

/** The `cause` of the `ERR_REMOTE` for a failed task. */
export interface TaskFailure extends RemoteFailure {
  /** The exception's class, such as `KeyError` or `numpy.linalg.LinAlgError`. */
  readonly type: string;
}

const MOST_FRAMES = 1000;
const MOST_CAUSES = 5;
const MOST_TEXT = 10_000;

/** A scheduler reports an exception only as pickles, which are read here as data. */
export function taskError({ key, report }: HeldKey): CommError {
  const exception = readException(parseOrNull(report?.exception));
  const { type, args } = exception;
  // Dask leaves its own frames out of this one, but drops it if it is long.
  const frames = framesOf(parseOrNull(report?.traceback)) || exception.frames;
  const cause: TaskFailure = {
    type,
    exception: `${type.split(".").at(-1)}(${args.map((arg) => reprOf(arg)).join(", ")})`,
    traceback: tracebackOf({ ...exception, frames }, MOST_CAUSES),
  };
  const message = `The task ${describeKey(key)} failed on the cluster: ${quote(summaryOf(exception))}`;
  return new CommError("ERR_REMOTE", message, { cause });
}

interface PythonException {
  readonly type: string;
  readonly args: readonly unknown[];
  /** As Python prints them, without the source lines. */
  readonly frames: string;
  readonly cause?: unknown;
}

function parseOrNull(pickle: unknown): unknown {
  try {
    return pickle instanceof Uint8Array || pickle instanceof Opaque ? parsePickle(pickle) : null;
  } catch {
    return null;
  }
}

function readException(node: unknown): PythonException {
  if (!isNode(node)) return { type: "an exception", args: [], frames: "" };
  // tblib wraps an exception in a call of its own, to carry the traceback and the cause.
  if (!node.name.startsWith("tblib."))
    return { type: classNameOf(node), args: node.args, frames: "" };
  const [type, details, cause, traceback] = node.args;
  const args = isNode(details) && details.kind === "dict" ? attributeOf(details, "args") : details;
  return {
    type: isNode(type) ? classNameOf(type) : "an exception",
    args: isNode(args) ? args.items : [],
    frames: framesOf(traceback),
    cause,
  };
}

function summaryOf({ type, args }: PythonException): string {
  if (type.endsWith(".KilledWorker")) {
    return `${type}: the workers that ran ${reprOf(args[0])} died, as when they run out of memory. See their logs.`;
  }
  const [only] = args;
  if (args.length === 0) return type;
  const isMessage = args.length === 1 && typeof only === "string" && type !== "KeyError";
  return `${type}: ${isMessage ? only : args.map((arg) => reprOf(arg)).join(", ")}`;
}

function tracebackOf(exception: PythonException, causes: number): string {
  const own = `Traceback (most recent call last):\n${exception.frames}${summaryOf(exception)}\n`;
  if (causes === 0 || !isNode(exception.cause)) return own;
  const earlier = tracebackOf(readException(exception.cause), causes - 1);
  return `${earlier}\nThe above exception was the direct cause of the following exception:\n\n${own}`;
}

/** tblib pickles the first entry of a traceback as a call, and the later ones as objects. */
function framesOf(traceback: unknown): string {
  // Dask sends the text in place of a traceback that it cannot pickle.
  if (typeof traceback === "string") return traceback;
  let text = "";
  let entry = traceback;
  for (let count = 0; isNode(entry) && count < MOST_FRAMES; count++) {
    const node: PickleNode = entry;
    const [frame, line, next] =
      node.args.length > 0
        ? node.args
        : ["tb_frame", "tb_lineno", "tb_next"].map((name) => attributeOf(node, name));
    const code = attributeOf(frame, "f_code");
    const [file, name] = ["co_filename", "co_name"].map((part) => String(attributeOf(code, part)));
    text += `  File "${file}", line ${Number(line)}, in ${name}\n`;
    entry = next;
  }
  return text;
}

/** Near enough to Python's `repr` for an error message. */
function reprOf(value: unknown, depth = 0): string {
  if (typeof value === "string") {
    const mark = value.includes("'") ? '"' : "'";
    return mark + value.slice(0, MOST_TEXT) + mark;
  }
  if (typeof value === "number" || typeof value === "bigint") return `${value}`;
  if (typeof value === "boolean") return value ? "True" : "False";
  if (!isNode(value)) return value instanceof Uint8Array ? `<${value.length} bytes>` : "None";
  if (depth > 1 || (value.kind !== "list" && value.kind !== "tuple"))
    return `<${classNameOf(value)}>`;
  const items = value.items
    .slice(0, 10)
    .map((item) => reprOf(item, depth + 1))
    .join(", ");
  return value.kind === "list" ? `[${items}]` : `(${items})`;
}
