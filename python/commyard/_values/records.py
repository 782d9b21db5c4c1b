"""The fields of dataclasses, TypedDicts and pydantic models, as Node sends and gets them."""

from __future__ import annotations

import dataclasses
import inspect
from typing import Any, NamedTuple

from .hints import (
    dataclass_fields,
    field_hints,
    is_typed_dict,
    or_none,
    return_hint,
    typed_dict_keys,
)


class Field(NamedTuple):
    name: str
    hint: Any
    is_optional: bool = False
    doc: str | None = None


def is_record(cls: type) -> bool:
    return is_typed_dict(cls) or dataclasses.is_dataclass(cls) or hasattr(cls, "model_fields")


def fields_of(cls: Any, is_result: bool) -> list[Field]:
    if is_typed_dict(cls):
        return [Field(name, hint, not needed) for name, hint, needed in typed_dict_keys(cls)]
    if not hasattr(cls, "__dataclass_fields__"):
        return _dumped_fields(cls) if is_result else _validated_fields(cls)
    if is_result:
        hints = field_hints(cls)
        return [
            Field(each.name, _or_none(hints.get(each.name, Any), each.default))
            for each in dataclasses.fields(cls)
        ]
    return [
        Field(each.name, _or_none(hint, each.default), not needed)
        for each, hint, needed in dataclass_fields(cls)
    ]


def takes_other_fields(cls: Any) -> bool:
    return bool(getattr(cls, "model_config", {}).get("extra") == "allow")


def has_own_serializer(cls: Any) -> bool:
    return bool(getattr(getattr(cls, "__pydantic_decorators__", None), "model_serializers", None))


def doc_of(cls: type) -> str | None:
    """A class with no docstring of its own may have been given its signature, or a stock one."""
    doc = vars(cls).get("__doc__")
    is_own = isinstance(doc, str) and not doc.startswith((f"{cls.__name__}(", "An enumeration."))
    return inspect.cleandoc(str(doc)) if is_own else None


def _or_none(hint: Any, default: object) -> Any:
    return or_none(hint) if default is None else hint


def _validated_fields(model: Any) -> list[Field]:
    return [
        Field(
            info.validation_alias if isinstance(info.validation_alias, str) else _first(info, name),
            info.annotation,
            not info.is_required(),
            info.description,
        )
        for name, info in model.model_fields.items()
    ]


def _first(info: Any, name: str) -> str:
    """The first plain name among a field's choices of alias."""
    choices = getattr(info.validation_alias, "choices", ())
    return next((each for each in choices if isinstance(each, str)), name)


def _dumped_fields(model: Any) -> list[Field]:
    serializers = model.__pydantic_decorators__.field_serializers.values()
    rewritten = {name for each in serializers for name in each.info.fields}
    fields = []
    for name, info in model.model_fields.items():
        is_rewritten = rewritten & {name, "*"} or any(map(is_serializer, info.metadata))
        hint = Any if is_rewritten else _or_none(info.annotation, info.default)
        may_lack = getattr(info, "exclude_if", None) is not None
        if not info.exclude:
            fields.append(Field(info.serialization_alias or name, hint, may_lack, info.description))
    for name, info in model.model_computed_fields.items():
        getter = getattr(info.wrapped_property, "fget", None) or info.wrapped_property.func
        hint = Any if name in rewritten else return_hint(getter)
        fields.append(Field(info.alias or name, hint, False, info.description))
    return fields


def is_serializer(metadata: object) -> bool:
    return type(metadata).__name__ in ("PlainSerializer", "WrapSerializer")
