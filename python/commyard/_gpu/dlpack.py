"""DLPack's capsules. NumPy makes ours, since a deleter written in Python could outlive Python."""

from __future__ import annotations

import ctypes
from types import SimpleNamespace
from typing import Any

CPU, CUDA, CUDA_MANAGED = 1, 2, 13
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_uint64),
        ("device_type", ctypes.c_int32),
        ("device", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


_contents_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _tensor_in(capsule: object) -> _Tensor:
    return _Tensor.from_address(_contents_of(capsule, b"dltensor"))


def capsule_of(interface: dict[str, Any], device: int, owner: object) -> object:
    """Takes a CUDA array interface in C order. `owner` lives as long as the consumer's array."""
    import numpy

    # NumPy takes the address for the host's, but never reads it.
    address = interface["data"][0]
    as_if_on_host = {**interface, "data": (address or 1, False)}
    array = numpy.asarray(SimpleNamespace(__array_interface__=as_if_on_host, owner=owner))
    capsule = array.__dlpack__()
    tensor = _tensor_in(capsule)
    tensor.data, tensor.device_type, tensor.device = address, CUDA, device
    return capsule


def interface_of(capsule: object) -> dict[str, Any]:
    """As a CUDA array interface. The memory is valid for as long as the capsule lives."""
    tensor = _tensor_in(capsule)
    size = tensor.bits // 8
    is_known = tensor.code in _KINDS and tensor.lanes == 1
    strides = [step * size for step in tensor.strides[: tensor.ndim]] if tensor.strides else None
    return {
        "data": (tensor.data + tensor.byte_offset, False),
        "typestr": f"<{_KINDS[tensor.code]}{size}"
        if is_known
        else f"of DLPack's code {tensor.code}",
        "shape": tensor.shape[: tensor.ndim] if tensor.ndim else (),
        "strides": strides,
    }
