"""A handler for each annotation in the file of cases, and some that are written out."""

import array
import dataclasses
import enum
import json
import sys
from collections import Counter, deque
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Annotated, Any, Generic, Literal, NamedTuple, NewType, NoReturn, TypeVar
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pydantic
from numpy.typing import NDArray
from typing_extensions import NotRequired, TypeAliasType, TypedDict

import commyard

# Only the names of these two libraries' classes matter here.
torch, cupy = sys.modules["torch"], sys.modules["cupy"] = ModuleType("torch"), ModuleType("cupy")
torch.Tensor = type("Tensor", (), {"__module__": "torch"})
cupy.ndarray = type("ndarray", (), {"__module__": "cupy"})

Metres = NewType("Metres", float)
Pair = TypeAliasType("Pair", tuple[float, float])
Matrix = np.ndarray[tuple[int, int], np.dtype[np.float64]]
Colour = enum.Enum("Colour", {"RED": "red", "ONE": 1})
Access = enum.Flag("Access", "READ WRITE")
Item = TypeVar("Item")


@dataclasses.dataclass
class Box:
    """It may hold others."""

    width: float
    colour: Colour = Colour.RED
    inside: list["Box"] = dataclasses.field(default_factory=list)
    note: str = None


@dataclasses.dataclass
class Date:
    at: datetime


@dataclasses.dataclass
class Verdict:
    label: str
    score: float


@dataclasses.dataclass
class Ranked(Generic[Item]):
    best: Item
    others: list[Item]


class Point(NamedTuple):
    x: int
    name: str


class Settings(TypedDict):
    gain: float
    where: NotRequired[Path]


class User(pydantic.BaseModel):
    user_name: str = pydantic.Field(alias="userName", description="What others see")
    age: int | None = None
    photo: bytes = b""
    password: str = pydantic.Field("", exclude=True)

    @pydantic.computed_field
    def initial(self) -> str:
        return self.user_name[0]


class Page(pydantic.BaseModel, Generic[Item], extra="allow"):
    items: list[Item]


class Names(pydantic.RootModel[list[str]]):
    pass


class Counts(pydantic.RootModel[dict[int, int]]):
    pass


class Tally(pydantic.BaseModel):
    counts: dict[int, int] = pydantic.Field(serialization_alias="byId")
    parts: list["Tally"] = []


def tallies() -> Iterator[dict[int, str]]:
    yield {}


@commyard.batched
async def tally(n: list[int]) -> list[dict[int, str] | KeyError]:
    return [{} for _ in n]


def classify(image: NDArray[np.uint8], gain: float = 1.0, label: str = None) -> Verdict:
    """Names a picture.

    A */ in here ends nothing.
    """


def verdicts(count: int) -> Iterator[Verdict]:
    yield from [Verdict("cat", 1)] * count


async def words(text: str = "") -> AsyncIterator[str]:
    yield text


def bare():
    yield 1


async def total(numbers: Iterable[float], more: AsyncIterator[float] | None = None) -> float: ...


def scores(**by_name: float) -> NoReturn: ...


@commyard.batched
def embed(text: list[str], gain: Sequence[float] = (1.0,)) -> list[NDArray[np.float32] | KeyError]:
    return np.zeros((len(text), 2), "f4")


@commyard.batched
def rows(n: list[int]) -> Matrix:
    return np.zeros((len(n), 2))


handlers = {each.__name__: each for each in (classify, verdicts, words, bare, total, scores)}
handlers |= {"embed": embed, "rows": rows, "not a name": lambda: None}
handlers |= {"tally": tally, "tallies": tallies}
cases = json.loads(Path(sys.argv[1]).read_text())
for index, hint in enumerate(cases["echoed"]):
    exec(f"def echo(x: {hint}) -> {hint}: return x\nhandlers['echo{index}'] = echo")
for index, (hint, value) in enumerate(cases["returned"]):
    exec(f"def give() -> {hint}: return {value}\nhandlers['give{index}'] = give")
commyard.serve_parent(handlers)
