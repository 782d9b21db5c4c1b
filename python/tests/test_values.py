import collections
import dataclasses
import enum
import time
import uuid
from datetime import date, datetime, timedelta, timezone
from datetime import time as clock
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import msgpack
import numpy as np
import pandas as pd
import pyarrow as pa
import pydantic
import pytest

import commyard
from commyard._values import encoder, packing, registry
from commyard._values.decoder import Decoder, Undecodable

NOON = datetime(2024, 1, 15, 12, tzinfo=timezone.utc)


@pytest.fixture(autouse=True, params=["the quick libraries", "msgpack alone"])
def libraries(request, monkeypatch):
    if request.param == "msgpack alone":
        monkeypatch.setattr(encoder, "QUICK_WRITER", None)
        monkeypatch.setattr(packing, "msgspec", None)


@pytest.fixture(autouse=True)
def new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture(autouse=True)
def forget_types():
    yield
    registry.registered.clear()


def decode(body, frames=()):
    return Decoder(SimpleNamespace(staged_bytes=0)).decode(body, [body, *frames])


def sent(value):
    return decode_frames(encoder.Encoder(set(registry.type_names())).encode(value))


def decode_frames(frames):
    return decode(frames[0], frames[1:])


def tag(name, data):
    return msgpack.ExtType(1, msgpack.packb(name) + msgpack.packb(data))


class Colour(enum.Enum):
    RED = "red"


class Level(enum.IntEnum):
    HIGH = 2


@dataclasses.dataclass
class Verdict:
    colour: Colour
    detail: object = None


class User(pydantic.BaseModel):
    joined: date = pydantic.Field(alias="joinedOn")


MIDNIGHT = NOON.replace(hour=0)
CONVERSIONS = {
    "dataclass": (Verdict(Colour.RED, [Level.HIGH]), {"colour": "red", "detail": [2]}),
    "pydantic model": (User(joinedOn=NOON.date()), {"joinedOn": MIDNIGHT}),
    "date": (NOON.date(), MIDNIGHT),
    "time": (clock(1, 2), "01:02:00"),
    "timedelta": (timedelta(seconds=1, microseconds=500), 1000.5),
    "timedelta64": (np.timedelta64(2, "s"), 2000.0),
    "Timedelta": (pd.Timedelta("1500us"), 1.5),
    "Decimal": (Decimal("0.10"), "0.10"),
    "UUID": (uuid.UUID(int=1), "00000000-0000-0000-0000-000000000001"),
    "Path": (Path("/a b"), "/a b"),
    "complex": ([1j, np.complex64(2)], [{"real": 0, "imag": 1}, {"real": 2, "imag": 0}]),
    "missing values": (
        [pd.NaT, pd.NA, np.datetime64("NaT", "s"), np.timedelta64("NaT", "s")],
        [None] * 4,
    ),
    "array of strings": (np.array([["a", "é"], ["", "cc"]]), [["a", "é"], ["", "cc"]]),
    "NumPy scalars": ([np.float64(1.5), np.int8(1), np.True_, np.str_("a")], [1.5, 1, True, "a"]),
    "Index": (pd.Index(["a"]), ["a"]),
    "nullable array": (pd.array([1, None]), [1, None]),
    "other containers": ([range(1), collections.deque([1]), (2,)], [[0], [1], [2]]),
    "named tuple": (collections.namedtuple("Pair", "a b")(1, 2), [1, 2]),
    "keys": ({np.int64(1): 1, Colour.RED: 2, NOON.date(): 3}, {1: 1, "red": 2, MIDNIGHT: 3}),
    "wide integers": ([2**64, -(2**63) - 1, 2**63], [2**64, -(2**63) - 1, 2**63]),
}


@pytest.mark.parametrize("name", CONVERSIONS)
def test_converts(name):
    value, expected = CONVERSIONS[name]
    assert sent(value) == expected


def test_structured_and_masked_arrays_become_objects_of_arrays():
    fields = sent(np.array([(1, "a")], [("n", "i4"), ("s", "U1")]))
    assert (fields["n"].tolist(), fields["s"]) == ([1], ["a"])
    masked = sent(np.ma.array([1, 2], mask=[0, 1]))
    assert (masked["data"].tolist(), masked["mask"].tolist()) == ([1, 2], [False, True])


def test_a_cell_without_a_zone_is_utc_in_every_container():
    frame = pd.DataFrame({"at": pd.to_datetime(["2024-01-15 12:00"])})
    cells = [frame.to_dict("records")[0]["at"], frame["at"].max(), frame["at"].values[0]]
    assert sent(cells) == [NOON] * 3
    assert sent(frame["at"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")[0]) == NOON


def test_a_plain_datetime_without_a_zone_is_local():
    assert sent(datetime(2024, 1, 15, 7)) == NOON


@pytest.mark.parametrize(
    ("index", "columns"),
    [
        (pd.RangeIndex(3), ["x"]),
        (pd.Index([0, 1, 2]), ["x"]),
        (pd.RangeIndex(3, name="row"), ["x", "row"]),
        (pd.RangeIndex(2021, 2024, name="year"), ["x", "year"]),
        (pd.RangeIndex(0, 6, 2), ["x", "__index_level_0__"]),
        (pd.MultiIndex.from_arrays([[0, 1, 2]] * 2, names=["a", "b"]), ["x", "a", "b"]),
    ],
)
def test_every_index_arrives_but_the_unnamed_count_of_rows(index, columns):
    series = pd.Series([5, 6, 7], index, name="x")
    assert sent(series).column_names == sent(series.to_frame()).column_names == columns
    assert sent(series).to_pandas().index.tolist() == index.tolist()


@pytest.mark.parametrize("count", [1_700_000_000_000_000, 2**61])
def test_a_datetime64_that_no_date_holds_is_refused(count):
    with pytest.raises(commyard.CommError, match=r"message\.detail: .*range of a Date"):
        sent(Verdict(Colour.RED, np.datetime64(count, "s")))


def test_a_dataclass_that_contains_itself_is_refused():
    verdict = Verdict(Colour.RED)
    verdict.detail = verdict
    with pytest.raises(commyard.CommError, match=r"message\.detail: it contains itself"):
        sent(verdict)


def test_500_levels_pass():
    value = 0
    for _ in range(500):
        value = [value]
    assert msgpack.packb(sent(value)) == msgpack.packb(value)


BAD_DATE = tag("Date", 1e300)


@pytest.mark.parametrize(
    ("args", "path"),
    [
        ({"a": [1, {"b": BAD_DATE}], "c": BAD_DATE}, ("a", 1, "b")),
        ({"a": tag("Map", [1, 2, 7, [BAD_DATE]])}, ("a", 7, 0)),
        ({"a": tag("Set", [{}])}, ("a",)),
    ],
)
def test_a_value_that_cannot_be_made_has_its_path_and_the_head_of_its_message(args, path):
    with pytest.raises(Undecodable) as caught:
        decode(msgpack.packb([0, 300, "op", args, {}]))
    error = caught.value
    assert (error.code, error.path, error.head) == ("ERR_UNDECODABLE", (3, *path), [0, 300, "op"])
    assert str(error.named(("", "", "", "args"))).startswith("Cannot read args.a")


def test_a_message_that_is_too_deep_has_its_head_and_spoils_no_other():
    decoder = Decoder(SimpleNamespace(staged_bytes=0))
    with pytest.raises(Undecodable, match="too deeply") as caught:
        decoder.decode(b"\x93\x01\x07" + b"\x91" * 500_000 + b"\x00", [])
    assert caught.value.head == [1, 7]
    assert decoder.decode(b"\x01", []) == 1


@pytest.mark.parametrize("body", ["0101", "9301", "c1", "ddffffffff01", "a2c328", "c70002"])
def test_a_malformed_message_is_no_bad_value(body):
    with pytest.raises(commyard.CommError) as caught:
        decode(bytes.fromhex(body))
    assert caught.value.code == "ERR_PROTOCOL"


def register_verdict(decode=lambda detail: Verdict(Colour.RED, detail)):
    commyard.register_type("test.Verdict", Verdict, lambda verdict: verdict.detail, decode)


def test_a_registered_type_comes_before_the_table_and_copies_no_large_buffer():
    register_verdict()
    pixels = np.zeros(100_000, "u1")
    [verdict] = sent([Verdict(Colour.RED, pixels)])
    assert np.shares_memory(verdict.detail, pixels)


def test_a_registered_type_is_refused_toward_a_peer_that_lacks_it():
    register_verdict()
    with pytest.raises(commyard.CommError, match=r"message\[0\]: the peer has no test\.Verdict"):
        encoder.Encoder(set()).encode([Verdict(Colour.RED)])


def test_a_decode_that_raises_makes_its_value_undecodable():
    register_verdict(lambda detail: detail["missing"])
    with pytest.raises(Undecodable, match=r"message\.v: .*KeyError") as caught:
        sent({"v": Verdict(Colour.RED, {})})
    assert isinstance(caught.value.__cause__, KeyError)


def test_an_interrupt_during_a_conversion_is_not_swallowed():
    interrupts = [KeyboardInterrupt()]

    def encode(_):
        if interrupts:
            raise interrupts.pop()

    commyard.register_type("test.Verdict", Verdict, encode, print)
    with pytest.raises(KeyboardInterrupt):
        sent(Verdict(Colour.RED))


def test_watchers_hear_of_later_types():
    heard = []
    stop = registry.watch_types(heard.append)
    commyard.register_type("a.One", callable, str, str)
    commyard.register_type("a.One", callable, str, str)
    stop()
    commyard.register_type("a.Two", callable, str, str)
    assert (heard, registry.type_names()[-2:]) == (["a.One"], ["a.One", "a.Two"])


@pytest.mark.parametrize(
    ("name", "encode"), [("Point", str), ("a.One", repr), ("a.Two", None), ("a." + "b" * 5000, str)]
)
def test_a_bad_registration_is_refused(name, encode):
    commyard.register_type("a.One", callable, str, str)
    with pytest.raises(commyard.CommError) as caught:
        commyard.register_type(name, callable, encode, str)
    assert caught.value.code == "ERR_BAD_ARGUMENT"


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: pa.StructArray.from_arrays([x], ["at"])])
def test_a_date64_column_with_times_of_day_keeps_them(wrap):
    def dates(milliseconds):
        return wrap(pa.array([milliseconds, None]).view(pa.date64()))

    received = sent(pa.table({"days": dates(86_400_000), "times": dates(1_705_320_000_000)}))
    assert received["days"].type == dates(0).type
    assert received["times"].to_pylist() == wrap(pa.array([NOON, None])).to_pylist()


def test_a_table_whose_text_is_damaged_is_refused():
    with pytest.raises(Undecodable, match="damaged"):
        sent(pa.table({"text": pa.array([b"\xff"]).view(pa.utf8())}))
