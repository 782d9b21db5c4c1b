import { OP, PickleWriter } from "../tasks/pickle-writer.ts";

/** The only Python source that is ever sent. It is constant: keys and names reach it as arguments. */
const SOURCE = `
import array, asyncio, collections.abc, dataclasses, datetime, decimal, enum, os, sys, traceback, types, uuid
import dask, distributed
from distributed.protocol import Serialized, serialize

READABLE = {type(None), bool, int, float, str, bytes, bytearray, complex, datetime.date, datetime.timedelta, decimal.Decimal}
LARGE_BYTES = 2**16


def is_a(value, module, *names):
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, name) for name in names))


def simplifier(set_aside):
    """Gives a function that rebuilds a value of types that Node reads, and sets aside the rest."""

    def simplify(value):
        if type(value) in READABLE:
            return value
        if type(value) is list:
            return [item if type(item) in READABLE else simplify(item) for item in value]
        if isinstance(value, collections.abc.Mapping):
            return {hashable(key): simplify(item) for key, item in value.items()}
        if isinstance(value, enum.Enum):
            return simplify(value.value)
        if is_a(value, "numpy", "ndarray", "generic"):
            return from_numpy(value, sys.modules["numpy"])
        if is_a(value, "torch", "Tensor"):
            return from_torch(value, sys.modules["torch"])
        if is_a(value, "pandas", "DataFrame", "Series"):
            import pyarrow

            return set_aside(pyarrow.Table.from_pandas(value.to_frame() if value.ndim == 1 else value))
        if is_a(value, "pandas", "Index"):
            return simplify(value.tolist())
        if any(value is getattr(sys.modules.get("pandas"), name, None) for name in ("NA", "NaT")):
            return None
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return simplify(dict(zip(value._fields, value)))
        if isinstance(value, (list, tuple, range, array.array, collections.deque)):
            return simplify(list(value))
        if isinstance(value, (set, frozenset)):
            return {hashable(item) for item in value}
        if isinstance(value, datetime.datetime):
            utc = value if value.utcoffset() is None else value.astimezone(datetime.timezone.utc)
            return datetime.datetime(*utc.timetuple()[:6], utc.microsecond)
        if isinstance(value, datetime.timedelta):
            return datetime.timedelta(value.days, value.seconds, value.microseconds)
        if isinstance(value, (datetime.time, uuid.UUID, os.PathLike)):
            return str(value)
        if isinstance(value, types.SimpleNamespace):
            return simplify(vars(value))
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return {field.name: simplify(getattr(value, field.name)) for field in dataclasses.fields(value)}
        for base in (int, float, str, bytes):
            if isinstance(value, base):
                return base(value)
        return set_aside(value)

    def hashable(value):
        if isinstance(value, (tuple, frozenset)):
            return tuple(map(hashable, value))
        simple = simplify(value)
        return simple if isinstance(simple, collections.abc.Hashable) else str(value)

    def from_numpy(value, numpy):
        masked = sys.modules.get("numpy.ma")
        if masked and isinstance(value, masked.MaskedArray):
            if value is masked.masked:
                return None
            return {"data": simplify(value.data), "mask": simplify(masked.getmaskarray(value))}
        if value.dtype.names is not None:
            return {name: simplify(value[name]) for name in value.dtype.names}
        if value.dtype.hasobject:
            return simplify(value.tolist())
        if isinstance(value, (numpy.longdouble, numpy.clongdouble)):
            return float(value) if value.dtype.kind == "f" else complex(value)
        if isinstance(value, numpy.void):
            return value.tobytes()
        if isinstance(value, numpy.generic):
            return set_aside(value) if value.dtype.kind == "m" else value
        is_small = value.nbytes < LARGE_BYTES and value.dtype.isbuiltin == 1
        return numpy.asarray(value) if is_small else set_aside(numpy.asarray(value))

    def from_torch(value, torch):
        tensor = (value.dequantize() if value.is_quantized else value).detach().to_dense().cpu()
        # NumPy has no bfloat16 and no 8-bit floats.
        is_foreign = tensor.is_floating_point() and tensor.element_size() < 4 and tensor.dtype != torch.float16
        return simplify((tensor.float() if is_foreign else tensor).numpy(force=True))

    return simplify


async def fetch(keys, token, convert, dask_worker):
    """Gives a pair for each key, and then what was set aside. Dask pickles each pair whole."""
    values = {key: dask_worker.data[key] for key in keys if key in dask_worker.data}
    aside = []

    # A WebSocket needs its shards, and compression works on them.
    keeps_whole = not dask_worker.address.startswith("ws") and not dask.config.get("distributed.comm.compression")

    def set_aside(value):
        if keeps_whole and is_a(value, "numpy", "ndarray"):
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
