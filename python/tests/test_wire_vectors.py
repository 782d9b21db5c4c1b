from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from support import by_name, fails, framed, pair, receiving, vectors

import commyard

WIRE = vectors("wire.json")
MAKERS = {
    "$undefined": lambda _: None,
    "$Buffer": bytes,
    "$TypedArray": lambda data: np.array(data[1], data[0].removeprefix("Big")[:-5].lower()),
    "$BigInt": int,
    "$Date": lambda ms: datetime.fromtimestamp(0, timezone.utc) + timedelta(milliseconds=ms),
    "$Map": dict,
    "$Set": set,
    "$Error": lambda fields: commyard.RemoteError(**fields),
    "$NDArray": lambda fields: fields["data"].view(fields["dtype"]).reshape(fields["shape"]),
}


def make(described):
    if isinstance(described, list):
        return [*map(make, described)]
    if not isinstance(described, dict):
        return described
    made = {key: make(data) for key, data in described.items()}
    key = next(iter(made))
    return MAKERS[key](made[key]) if key in MAKERS else made


def comparable(value):
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tolist(), value.flags.writeable
    return value.args if isinstance(value, Exception) else value


def receiving_one(frames):
    first, *rest = frames
    return receiving(framed(*map(bytes.fromhex, [WIRE["firstEnvelope"] + first, *rest])))


@pytest.mark.parametrize("case", by_name(WIRE["values"]))
async def test_reads_and_writes(case):
    value = make(case["value"])
    async with receiving_one(case["frames"]) as comm, pair() as (one, other):
        assert comparable(await comm.read()) == comparable(value)
        await one.write(value)
        assert comparable(await other.read()) == comparable(value)


@pytest.mark.parametrize("name", WIRE["malformed"])
async def test_refuses(name):
    async with receiving_one(WIRE["malformed"][name]) as comm:
        with fails("ERR_PROTOCOL"):
            await comm.read()


@pytest.mark.parametrize("case", by_name(WIRE["envelopes"]))
async def test_envelopes(case):
    messages, ending = [], "clean"
    async with receiving(b"".join(framed(bytes.fromhex(each)) for each in case["frames"])) as comm:
        try:
            async for message in comm:
                messages.append(message)
        except commyard.CommError as error:
            ending = error.code
    assert (messages, ending) == (case["messages"], case["ending"])
