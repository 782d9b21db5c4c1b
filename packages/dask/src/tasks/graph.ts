// All that this package knows of Dask's task classes and of `update-graph`.
import { Opaque } from "@commyard/core";
import type { StreamMessage } from "../client-stream.ts";
import type { Key } from "../keys.ts";
import type { Fragment } from "./arguments.ts";
import { OP, PickleWriter, wholePickle } from "./pickle-writer.ts";

export interface Task {
  readonly key: Key;
  /** Its key and its `Task`, as an entry of the graph's dict. */
  readonly entry: Uint8Array;
}

/** Under Dask's names. */
export type Annotations = Readonly<Record<string, unknown>>;

/** What every entry uses. The graph's pickle looks these up once, and keeps them in its memo. */
const SHARED = [
  ["dask._task_spec", "Task"],
  ["pickle", "loads"],
  ["dask._task_spec", "TaskRef"],
  ["dask._task_spec", "List"],
] as const;
const [TASK, LOADS, TASK_REF, LIST] = [0, 1, 2, 3];

/**
 * Makes a task that is `pickle.loads` of a call. So the function is looked up, and the arguments
 * are built, on the worker alone: the scheduler sees only bytes, and needs none of their modules.
 */
export function taskOf(key: Key, callee: Uint8Array, args: Fragment, kwargs?: Fragment): Task {
  // `args` is a list, and a call needs a tuple, with the function first if there are keywords.
  const call = new PickleWriter();
  const asTuple = () => call.global("builtins", "tuple").call(() => call.raw(args.bytes));
  if (kwargs === undefined) {
    call.raw(callee);
    asTuple().op(OP.REDUCE);
  } else {
    call
      .global("functools", "partial")
      .global("operator", "add")
      .call(() => {
        call.tuple(() => call.raw(callee));
        asTuple();
      });
    call.raw(kwargs.bytes).op(OP.NEWOBJ_EX, OP.EMPTY_TUPLE, OP.REDUCE);
  }

  const inputs = [...args.keys, ...(kwargs?.keys ?? [])];
  const entry = new PickleWriter().key(key);
  const writeArgs = () => entry.key(key).op(OP.BINGET, LOADS).bytes(wholePickle(call.written));
  const writeRefs = () => {
    for (const input of inputs) entry.op(OP.BINGET, TASK_REF).call(() => entry.key(input));
  };
  if (inputs.length === 0) entry.op(OP.BINGET, TASK).call(writeArgs);
  else {
    entry.callWithKeywords(
      () => [entry.op(OP.BINGET, TASK), writeArgs()],
      () => entry.dict(() => entry.text("buffers").op(OP.BINGET, LIST).call(writeRefs)),
    );
  }
  return { key, entry: entry.written };
}

export function updateGraph(
  tasks: readonly Task[],
  annotations: Annotations,
  takesExpressions: boolean,
): StreamMessage {
  const writer = new PickleWriter();
  for (const [slot, [module, name]] of SHARED.entries()) {
    writer.global(module, name).op(OP.BINPUT, slot, OP.POP);
  }
  const writeTasks = () => writer.dict(() => tasks.forEach(({ entry }) => writer.raw(entry)));
  return {
    op: "update-graph",
    ...(takesExpressions ? asExpression(writer, writeTasks) : asLayers(writer, writeTasks)),
    keys: new Set(tasks.map(({ key }) => key)),
    internal_priority: new Map(tasks.map(({ key }, index) => [key, index])),
    annotations,
    span_metadata: null,
    submitting_task: null,
  };
}

const PICKLE_HEADER = { serializer: "pickle", writeable: [] };

/** The scheduler asks an expression for two things. A real `Expr` would also hash every task. */
function asExpression(writer: PickleWriter, writeTasks: () => unknown): StreamMessage {
  writer.callWithKeywords(
    () => writer.global("types", "SimpleNamespace"),
    () =>
      writer.dict(() => {
        writer.text("__dask_annotations__").global("builtins", "dict");
        writer.text("__dask_graph__").global("builtins", "getattr");
        writer.call(() => {
          writeTasks();
          writer.text("copy");
        });
      }),
  );
  const frames = [wholePickle(writer.written)];
  return { expr_ser: new Opaque({ marker: "__Serialized__", header: PICKLE_HEADER, frames }) };
}

function asLayers(writer: PickleWriter, writeTasks: () => unknown): StreamMessage {
  writer.global("distributed.protocol.serialize", "ToPickle").call(() => {
    writer.global("dask.highlevelgraph", "HighLevelGraph").call(() => {
      writer.dict(() => [writer.text("tasks"), writeTasks()]);
      writer.dict(() => writer.text("tasks").op(OP.EMPTY_SET));
    });
  });
  // The scheduler opens this marker as it reads, and so gets the list of bytes that it expects.
  const list = new PickleWriter();
  const header = { "pickled-obj": wholePickle(list.list(() => list.op(OP.NEXT_BUFFER)).written) };
  const frames = [wholePickle(writer.written)];
  return {
    graph_header: PICKLE_HEADER,
    graph_frames: new Opaque({ marker: "__Pickled__", header, frames }),
  };
}
