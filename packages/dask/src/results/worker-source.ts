import { OP, PickleWriter } from "../tasks/pickle-writer.ts";
import { CONVERSIONS } from "./conversions.generated.ts";

/**
 * The only Python source that is ever sent. It is constant: keys and names reach it as arguments.
 * It starts with the Python peer's table of conversions, which the build copies here.
 */
const SOURCE = `${CONVERSIONS}
import asyncio, traceback
import dask, distributed
from distributed.protocol import Serialized, serialize

READABLE = {type(None), bool, int, float, str, bytes}
LARGE_BYTES = 2**16


def simplifier(set_aside):
    """Gives a function that rebuilds a value of types that Node reads, and sets aside the rest."""

    def simplify(value):
        cls = type(value)
        if cls in READABLE:
            return value
        if cls is list:
            return [item if type(item) in READABLE else simplify(item) for item in value]
        if cls is dict:
            return {hashable(key): simplify(item) for key, item in value.items()}
        if isinstance(value, (set, frozenset)):
            return {hashable(item) for item in value}
        # These two must agree with how Node reads a pickle by itself.
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return simplify(dict(zip(value._fields, value)))
        if cls is datetime.datetime and value.tzinfo is None:
            return value
        conversion = conversion_for(cls)
        if conversion is None:
            return set_aside(value)
        simpler = conversion(value)
        if simpler is not value:
            return simplify(simpler)
        if is_subclass(cls, "numpy.ndarray") and (value.nbytes >= LARGE_BYTES or value.dtype.isbuiltin != 1):
            return set_aside(value)
        return value

    def hashable(value):
        if isinstance(value, (tuple, frozenset)):
            return tuple(map(hashable, value))
        simple = simplify(value)
        return simple if isinstance(simple, collections.abc.Hashable) else str(value)

    return simplify


async def fetch(keys, token, convert, dask_worker):
    """Gives a pair for each key, and then what was set aside. Dask pickles each pair whole."""
    values = {key: dask_worker.data[key] for key in keys if key in dask_worker.data}
    aside = []

    # A WebSocket needs its shards, and compression works on them.
    keeps_whole = not dask_worker.address.startswith("ws") and not dask.config.get("distributed.comm.compression")

    def set_aside(value):
        if keeps_whole and is_subclass(type(value), "numpy.ndarray"):
            # Dask does not cut a frame whose compression is settled.
            header, frames = serialize(value)
            value = Serialized({**header, "compression": [False] * len(frames)}, frames)
        aside.append(value)
        return {token: len(aside) - 1}

    def outcome(key, simplify=simplifier(set_aside)):
        try:
            if key not in values:
                return ("missing", None)
            return ("value", simplify(values[key]) if convert else values[key])
        except Exception as error:
            return ("error", (repr(error)[:1000], traceback.format_exc(20)))

    return await asyncio.to_thread(lambda: [outcome(key) for key in keys] + aside)


def read_dataset(name):
    with distributed.worker_client() as client:
        dataset = client.get_dataset(tuple(name) if isinstance(name, list) else name)
        return client.gather(dask.compute(dataset, scheduler=client)[0])
`;

/** The opcodes that define those functions in a namespace of their own, and push one of them. */
export function workerFunction(name: "fetch" | "read_dataset"): Uint8Array {
  const writer = new PickleWriter();
  writer.global("builtins", "exec").call(() => writer.text(SOURCE).op(OP.EMPTY_DICT, OP.BINPUT, 0));
  writer.op(OP.POP).global("operator", "getitem");
  return writer.call(() => writer.op(OP.BINGET, 0).text(name)).written;
}
