"""The TypeScript type of an annotation: what its converter takes, or what the encoder gives."""

from __future__ import annotations

import collections
import enum
import re
import types
import typing
from collections.abc import Callable
from typing import Any, Literal

from .._values import records
from .._values.conversions import is_subclass
from .._values.hints import KEY_QUALIFIERS, field_hints, with_arguments, without_alias
from .._values.leaves import array_layout
from .._values.registry import registered
from .._values.results import is_never_text
from .._values.schemas import DICTS, LISTS, SETS, is_constraint, is_model
from .arrays import HELPERS, array_type, scalar_type
from .syntax import UNKNOWN, Property, array_of, block, comment, literal, union

# pydantic's own rules take fewer forms of an argument than commyard's.
Role = Literal["result", "argument", "pydantic"]

_HOST_ARRAY = "TypedArray | NDArray"
_ANY_ARRAY = f"{_HOST_ARRAY} | OnDevice | readonly unknown[]"
_TABLE = 'import("apache-arrow").Table'
_DEVICE_BUFFER = 'import("@commyard/cuda").DeviceBuffer'
_COLUMNS = "ArrowTable | readonly object[] | Record<string, ArrayLike<unknown>>"

# A class, what an argument of it may be, and what a result is. The first row that matches is used.
_LEAVES: list[tuple[type | str, str, str]] = [
    (type(None), "null", "null"),
    (bool, "boolean", "boolean"),
    (int, "number | bigint", "number"),
    (float, "number", "number"),
    (str, "string", "string"),
    (bytes, "Uint8Array", "Buffer"),
    (bytearray, UNKNOWN, "Buffer"),
    (complex, UNKNOWN, "{ real: number; imag: number }"),
    ("pandas.Timestamp", "Date", "Date"),
    ("datetime.date", "Date | string", "Date"),
    ("datetime.time", "string", "string"),
    ("datetime.timedelta", "number", "number"),
    ("decimal.Decimal", "string | number", "string"),
    ("uuid.UUID", "string", "string"),
    ("os.PathLike", "string", "string"),
    (BaseException, "Error", "Error"),
    (types.SimpleNamespace, UNKNOWN, "Record<string, unknown>"),
    (range, UNKNOWN, "number[]"),
    ("array.array", UNKNOWN, "number[]"),
    ("torch.Tensor", _ANY_ARRAY, f"{_HOST_ARRAY} | OnDevice"),
    ("cupy.ndarray", _ANY_ARRAY, _DEVICE_BUFFER),
    ("commyard.DeviceArray", "OnDevice", _DEVICE_BUFFER),
    ("pandas.DataFrame", _COLUMNS, _TABLE),
    ("pandas.Series", UNKNOWN, _TABLE),
    ("pandas.Index", UNKNOWN, "unknown[]"),
    ("pandas.api.extensions.ExtensionArray", UNKNOWN, "unknown[]"),
    ("pyarrow.Table", "ArrowTable", _TABLE),
    ("pyarrow.RecordBatch", "ArrowTable", 'import("apache-arrow").RecordBatch'),
    ("pydantic.AnyUrl", "string", UNKNOWN),
    ("pydantic.SecretStr", "string", UNKNOWN),
    ("pydantic.EmailStr", "string", "string"),
]
_OTHER_DICTS = (collections.OrderedDict, collections.defaultdict, collections.Counter)
_TEXT_KEYS = re.compile(r'string|".*"')
# A class of the program's must not hide what the file names.
_TAKEN = re.compile(
    r"Handlers|Date|Error|Buffer|Record|AsyncIterable|ArrayLike|(Readonly)?(Map|Set)|Promise"
    r"|(\w+\d)?Array|[a-z]+"
)


class Translator:
    def __init__(self) -> None:
        # By name, in the order in which they were met.
        self.declarations: dict[str, str] = {}
        self._meanings: dict[str, str] = {}
        self._names: dict[tuple[Any, Role], str] = {}

    def type_of(self, hint: Any, role: Role) -> str:
        if type(typing.get_origin(hint) or hint).__name__ == "TypeAliasType":
            return self._named(hint, role, lambda name: self._alias(name, hint, role))
        hint = without_alias(type(None) if hint is None else hint)
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if origin is typing.Annotated:
            if role == "result" and any(map(records.is_serializer, arguments[1:])):
                return UNKNOWN
            is_pydantics = role == "argument" and any(map(is_constraint, arguments[1:]))
            return self.type_of(arguments[0], "pydantic" if is_pydantics else role)
        if origin in (typing.Union, types.UnionType):
            return union(self.type_of(each, role) for each in arguments)
        if origin is typing.Literal:
            return union(map(literal, arguments))
        if getattr(origin, "_name", None) in (*KEY_QUALIFIERS, "Final"):
            return self.type_of(arguments[0], role)
        if getattr(hint, "_name", None) in ("NoReturn", "Never"):
            return "never"
        cls = origin or hint
        if not isinstance(cls, type) or _is_registered(cls):
            return UNKNOWN
        return self._container(cls, arguments, role) or self._instance(cls, hint, role)

    def _container(self, cls: type, arguments: tuple[Any, ...], role: Role) -> str | None:
        first, second = (*arguments, Any, Any)[:2]
        is_result = role == "result"
        if cls in DICTS or (is_result and cls in _OTHER_DICTS):
            value = self.type_of(int if cls is collections.Counter else second, role)
            return self._mapping(first, value, role)
        if cls is tuple and arguments and second is not Ellipsis:
            items = ", ".join(self.type_of(each, role) for each in arguments if each != ())
            return f"{'readonly ' * (not is_result)}[{items}]"
        if cls not in (*LISTS, *SETS, tuple, *[collections.deque] * is_result):
            return None
        item = self.type_of(first, role)
        if is_result:
            return f"Set<{item}>" if cls in SETS else array_of(item)
        takes_typed = role == "argument" and item in ("number", "number | bigint", UNKNOWN)
        sets = [f"ReadonlySet<{item}>"] * (cls in SETS)
        return union([*sets, array_of(item, True), *["TypedArray"] * takes_typed])

    def _mapping(self, key_hint: Any, value: str, role: Role) -> str:
        """A result is a Map if a key is not text, or if its annotation says that none can be."""
        key, is_result = self.type_of(key_hint, role), role == "result"
        # The names of enums and aliases hide what they stand for.
        spelled = self._meanings.get(key, key)
        kinds = getattr(spelled, "members", [spelled])
        texts = [each for each in kinds if _TEXT_KEYS.fullmatch(each)]
        forms = []
        if "string" in texts or key == UNKNOWN:
            forms.append(f"{{ [key: string]: {value} }}")
        elif texts:
            forms.append(f"{{ [key in {key if texts == kinds else union(texts)}]?: {value} }}")
        elif is_result and not is_never_text(key_hint):
            forms.append("Record<string, undefined>")
        if texts != kinds or not is_result:
            forms.append(f"{'Readonly' * (not is_result)}Map<{key}, {value}>")
        return union(forms)

    def _instance(self, cls: type, hint: Any, role: Role) -> str:
        is_result = role == "result"
        if issubclass(cls, enum.Flag):
            return "number"
        if issubclass(cls, enum.Enum):
            return self._named(cls, "result", lambda name: self._define(name, _values_of(cls)))
        if records.is_record(cls):
            role = "pydantic" if is_model(cls) and not is_result else role
            return self._named(hint, role, lambda name: self._record(name, hint, role))
        if is_subclass(cls, "numpy.ma.MaskedArray"):
            return f"{{ data: {_HOST_ARRAY}; mask: NDArray<Uint8Array> }}" if is_result else UNKNOWN
        if is_subclass(cls, "numpy.ndarray"):
            return array_type(*array_layout(hint), is_cast=role == "argument")
        if is_subclass(cls, "numpy.generic"):
            return scalar_type(cls) if is_result else UNKNOWN
        if issubclass(cls, tuple) and hasattr(cls, "_fields"):
            return self._named(cls, role, lambda name: self._named_tuple(name, cls, role))
        if cls is bytes and role == "pydantic":
            return "Buffer"
        row = next((row for row in _LEAVES if is_subclass(cls, row[0])), None)
        return UNKNOWN if row is None else union((row[2] if is_result else row[1]).split(" | "))

    def _named(self, thing: Any, role: Role, declare: Callable[[str], str]) -> str:
        """Its name is known before its declaration is made, which may use it."""
        if (thing, role) not in self._names:
            stem = "_".join(re.findall(r"\w+", thing.__name__)) + "Input" * (role != "result")
            name, count = stem, 1
            while name in self.declarations or name in HELPERS or _TAKEN.fullmatch(name):
                count += 1
                name = f"{stem}{count}"
            self._names[thing, role], self.declarations[name] = name, ""
            cls = typing.get_origin(thing) or thing
            doc = records.doc_of(cls) if isinstance(cls, type) else None
            self.declarations[name] = f"{comment(doc)}export {declare(name)}"
        return self._names[thing, role]

    def _alias(self, name: str, alias: Any, role: Role) -> str:
        return self._define(name, self.type_of(without_alias(alias), role))

    def _define(self, name: str, meaning: str) -> str:
        self._meanings[name] = meaning
        return f"type {name} = {meaning};"

    def _named_tuple(self, name: str, cls: Any, role: Role) -> str:
        hints = field_hints(cls)
        items = ", ".join(self.type_of(hints.get(each, Any), role) for each in cls._fields)
        return f"type {name} = [{items}];"

    def _record(self, name: str, generic: Any, role: Role) -> str:
        cls = typing.get_origin(generic) or generic
        if role == "result" and records.has_own_serializer(cls):
            return f"type {name} = {UNKNOWN};"
        properties = [
            Property(key, self.type_of(with_arguments(hint, generic), role), is_optional, doc)
            for key, hint, is_optional, doc in records.fields_of(cls, role == "result")
        ]
        if is_subclass(cls, "pydantic.RootModel"):
            return f"type {name} = {properties[0].type};"
        others = UNKNOWN if records.takes_other_fields(cls) else None
        return f"interface {name} {block(properties, others=others)}"


def _is_registered(cls: type) -> bool:
    return any(each.test in cls.__mro__ for each in registered.values())


def _values_of(cls: type[enum.Enum]) -> str:
    return union(map(literal, cls))
