"""The C interface, through ctypes. Calls pass ctypes' own types, so only results need declaring."""

import contextlib
import ctypes
import os
import shutil
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from pathlib import Path
from typing import Any, NoReturn

SONAME = "libreach.so.0"


def _load() -> ctypes.CDLL:
    """Prefers an installed runtime to the wheel's own, since the compiler is found beside it."""
    if named := os.environ.get("REACH_LIBRARY"):
        return ctypes.CDLL(named)
    if (tool := shutil.which("reach")) and (beside := Path(tool).resolve().parents[1] / "lib" / SONAME).exists():
        return ctypes.CDLL(str(beside))
    with contextlib.suppress(OSError):
        return ctypes.CDLL(SONAME)
    return ctypes.CDLL(str(Path(__file__).with_name(SONAME)))


lib = _load()
from . import _native as native  # noqa: E402 (It binds to the runtime that has just been loaded.)

__all__ = ["native"]


class Kind(IntEnum):
    NONE = 0
    SIGNED = 1
    UNSIGNED = 2
    REAL = 3
    BOOL = 4
    POINTER = 5
    RECORD = 6


class Type(Structure):
    _fields_ = (("kind", c_uint32), ("size", c_uint32), ("target_kind", c_uint32), ("target_size", c_uint32))


class Argument(Structure):
    _fields_ = (("type", Type), ("address", c_void_p), ("bytes", c_uint64))


class Parameter(Structure):
    _fields_ = (("name", c_char_p), ("type_name", c_char_p), ("type", Type))


class Signature(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("text", c_char_p),
        ("parameters", POINTER(Parameter)),
        ("parameter_count", c_size_t),
        ("result", Parameter),
    )


class DeviceInfo(Structure):
    """The start of reach_device_info."""

    _fields_ = (("id", c_char_p), ("name", c_char_p), ("target", c_char_p), ("is_gpu", c_int), ("is_host", c_int))


class NativeDevice(Structure):
    _fields_ = (("ordinal", c_int), ("device", c_void_p), ("context", c_void_p))


class Failure(Structure):
    _fields_ = (
        ("kind", c_int),
        ("kernel", c_char_p),
        ("exception_type", c_char_p),
        ("message", c_char_p),
        ("file", c_char_p),
        ("line", c_uint32),
        ("item", c_uint64 * 3),
    )


lib.reach_last_error.restype = lib.reach_module_log.restype = c_char_p
lib.reach_last_failure.restype = POINTER(Failure)
lib.reach_device_describe.restype = POINTER(DeviceInfo)
lib.reach_kernel_signature.restype = lib.reach_host_function_signature.restype = POINTER(Signature)
lib.reach_device_at.restype = lib.reach_buffer_data.restype = c_void_p

FAILURE_KINDS = (
    "exception",
    "assertion",
    "abort",
    "heap_exhausted",
    "stack_overflow",
    "unknown_callee",
    "global_write",
    "invalid_free",
    "output_full",
)


def decoded(text: bytes) -> str:
    return text.decode(errors="replace")


def encoded(text: str | os.PathLike[str]) -> bytes:
    result = text.encode(errors="surrogateescape") if isinstance(text, str) else os.fsencode(text)
    if b"\0" in result:
        raise ValueError("text for Reach cannot contain a null character")
    return result


class Error(RuntimeError):
    """A call of the runtime failed."""


class CompileError(Error):
    """Source was wrong. The message is the compiler's."""


class KernelError(Error):
    """An item of a kernel stopped. The other items ran, and the device is still usable."""

    kind: str
    kernel: str
    exception_type: str
    message: str
    file: str
    line: int
    item: tuple[int, int, int]


def raise_last(status: int) -> NoReturn:
    error = {2: CompileError, 3: KernelError}.get(status, Error)(decoded(lib.reach_last_error()))
    if isinstance(error, KernelError):
        failure = lib.reach_last_failure().contents
        error.kind, error.line, error.item = FAILURE_KINDS[failure.kind], failure.line, tuple(failure.item)
        for name in ("kernel", "exception_type", "message", "file"):
            setattr(error, name, decoded(getattr(failure, name)))
    raise error


def check(status: int) -> None:
    if status:
        raise_last(status)


def pointer_from(function: Any, *arguments: object) -> c_void_p:  # noqa: ANN401
    """Calls a function whose last parameter receives a pointer."""
    result = c_void_p()
    check(function(*arguments, byref(result)))
    return result


class Handle:
    """Owns an object of the C interface, and stands for it in calls. It keeps `needs` until it has been destroyed."""

    def __init__(self, destroy: Any, pointer: c_void_p, needs: object = None) -> None:  # noqa: ANN401
        self._destroy, self._as_parameter_, self._needs = destroy, pointer, needs
        self.address = pointer.value or 0

    def __del__(self) -> None:
        self._destroy(self._as_parameter_)

    def __reduce__(self) -> NoReturn:
        raise TypeError("Reach's objects cannot be copied or pickled")
