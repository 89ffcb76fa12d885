"""Packs the values that the compiled extension does not take as they are."""

import ctypes
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._c import Argument, Kind, Parameter, Signature, Type, decoded

KINDS = {"i": Kind.SIGNED, "u": Kind.UNSIGNED, "f": Kind.REAL, "b": Kind.BOOL, "c": Kind.RECORD, "V": Kind.RECORD}


def kind_of(dtype: np.dtype[Any]) -> Kind:
    if dtype.kind not in KINDS or dtype.hasobject or not dtype.isnative:
        raise TypeError(f"Reach takes numbers and structs in the machine's byte order, not {dtype}")
    return KINDS[dtype.kind]


def pointer(address: int, dtype: np.dtype[Any] | None = None) -> bytes:
    target = (Kind.NONE, 0) if dtype is None else (kind_of(dtype), dtype.itemsize)
    return bytes(Argument(Type(Kind.POINTER, ctypes.sizeof(ctypes.c_void_p), *target), None, address))


class Packer:
    """Serves one call, and keeps what its arguments point to."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.kept: list[object] = []

    def parameter(self, index: int) -> Parameter:
        """One too many is left for the runtime to refuse."""
        found: Parameter = self.signature.parameters[index] if index < self.signature.parameter_count else Parameter()
        return found

    def describe(self, index: int) -> str:
        return f"argument {index + 1} of {decoded(self.signature.text)}"

    def may_write(self, index: int) -> bool:
        target, star, _ = re.sub(rb"<.*>", b"", self.parameter(index).type_name or b"").rpartition(b"*")
        return not (star and re.search(rb"\bconst\b", target.rpartition(b"*")[2]))

    def check_access(self, index: int, read_only: bool) -> None:
        if read_only and self.may_write(index):
            raise ValueError(f"{self.describe(index)} is read-only, but does not point to const")

    def check_array(self, index: int, array: NDArray[Any]) -> None:
        if not (array.flags.c_contiguous and array.flags.aligned):
            raise ValueError(f"{self.describe(index)} is not aligned and C-contiguous; use numpy.ascontiguousarray")
        self.check_access(index, not array.flags.writeable)

    def by_value(self, kind: Kind, contents: bytes) -> bytes:
        copy = ctypes.create_string_buffer(contents)
        self.kept.append(copy)
        return bytes(Argument(Type(kind, len(contents)), ctypes.addressof(copy)))

    def pack(self, index: int, value: object) -> object:
        """For anything whose memory the callee can use where it lies."""
        if isinstance(value, int | float):
            return value
        if value is None or isinstance(value, ctypes.c_void_p):
            return pointer(0 if value is None else value.value or 0)
        if isinstance(value, np.ndarray):
            self.check_array(index, value)
            self.kept.append(value)
            return pointer(value.ctypes.data, value.dtype)
        if isinstance(value, np.integer | np.bool_ | np.float32):
            return value.item()
        if isinstance(value, complex):
            value = np.complex64(value) if self.parameter(index).type.size == 8 else np.complex128(value)
        if isinstance(value, bytes | ctypes.Structure):
            return self.by_value(Kind.RECORD, bytes(value))
        if isinstance(value, np.generic):
            return self.by_value(kind_of(value.dtype), value.tobytes())
        raise TypeError(f"{self.describe(index)} cannot be a {type(value).__name__}")
