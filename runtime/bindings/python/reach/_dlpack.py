"""Other libraries' tensors and streams."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ._arguments import pointer
from ._c import native
from ._device import DLPACK_CUDA, Device

TYPE_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
HOST_TYPES = (1, 3, 11)  # Ordinary memory, and what CUDA and HIP have pinned.
CUDA_MANAGED = 13
CUDA_DEFAULT_STREAM = 1

Shortcut: TypeAlias = Callable[[Any], bytes | None]
_pointer_types: dict[object, bytes] = {}
"""For each of a library's element types that DLPack has described, a packed pointer without its address."""


@dataclass(frozen=True)
class Tensor:
    keeper: object
    address: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    read_only: bool


def is_on_host(tensor: Any) -> bool:  # noqa: ANN401
    return tensor.__dlpack_device__()[0] in HOST_TYPES


def default_stream(device: Device) -> int:
    """DLPack forbids 0 for CUDA, whose default stream has a second name."""
    return CUDA_DEFAULT_STREAM if device.__dlpack_device__()[0] == DLPACK_CUDA else 0


def stream_of(stream: object) -> int:
    """Takes a number, or a stream of PyTorch or CuPy."""
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int):
        raise TypeError(f"a {type(stream).__name__} is not a stream")
    return handle


def current_stream(tensor: Any) -> int | None:  # noqa: ANN401
    """Where the tensor's library puts its next work, if that is known. DLPack orders only the other direction."""
    if (torch := sys.modules.get("torch")) and isinstance(tensor, torch.Tensor):
        return stream_of(torch.cuda.current_stream(tensor.device))
    if (cupy := sys.modules.get("cupy")) and isinstance(tensor, cupy.ndarray):
        return stream_of(cupy.cuda.get_current_stream(tensor.device.id))
    return None


def shortcut(example: Any, lent: Tensor, stream: int) -> Shortcut | None:  # noqa: ANN401
    """Packs tensors like this one while `stream` is their library's current one, when they need no ordering.

    DLPack itself costs several launches. What the shortcut declines goes that way, and gets its errors from there.
    """
    ordinal = example.__dlpack_device__()[1]
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")

    def pack_torch(tensor: Any, /) -> bytes | None:  # noqa: ANN401
        start = _pointer_types.get(tensor.dtype)
        if not start or tensor.get_device() != ordinal or current(ordinal) != stream or not tensor.is_contiguous():
            return None
        address: int = tensor.data_ptr()
        return None if tensor.requires_grad or tensor.is_conj() else start + address.to_bytes(8, "little")

    def pack_cupy(array: Any, /) -> bytes | None:  # noqa: ANN401
        start, memory = _pointer_types.get(array.dtype), array.data
        if not start or memory.device_id != ordinal or current(ordinal).ptr != stream or not array.flags.c_contiguous:
            return None
        address: int = memory.ptr
        return start + address.to_bytes(8, "little")

    if torch and type(example) is torch.Tensor and hasattr(torch._C, "_cuda_getCurrentRawStream"):
        current, pack = torch._C._cuda_getCurrentRawStream, pack_torch
    elif cupy and type(example) is cupy.ndarray:
        current, pack = cupy.cuda.get_current_stream, pack_cupy
    else:
        return None
    _pointer_types[example.dtype] = pointer(0, lent.dtype)[:-8]
    return pack


def borrow(tensor: Any, device: Device, stream: int | None) -> Tensor:  # noqa: ANN401
    """Later work on `stream` follows what the tensor's library has queued."""
    kind, ordinal = tensor.__dlpack_device__()
    theirs = (1, 0) if kind in HOST_TYPES else (DLPACK_CUDA if kind == CUDA_MANAGED else kind, ordinal)
    if theirs != device.__dlpack_device__():
        raise BufferError(f"the tensor is on DLPack's device ({int(kind)}, {ordinal}), which is not {device.id}")
    stream = default_stream(device) if stream == 0 else stream
    try:
        capsule = tensor.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        capsule = tensor.__dlpack__(stream=stream)
    keeper, address, (code, bits, lanes), shape, strides, read_only = native.import_tensor(capsule)

    letter = next((letter for letter, known in TYPE_CODES.items() if known == code), None)
    if letter is None or lanes != 1 or bits % 8 != 0:
        raise BufferError(f"NumPy has no type for DLPack's type {code} of {bits} bits and {lanes} lanes")
    wanted = 1
    for size, stride in zip(reversed(shape), reversed(strides), strict=False):
        if size != 1 and stride != wanted and 0 not in shape:
            raise BufferError("the tensor is not C-contiguous")
        wanted *= size
    return Tensor(keeper, address, shape, np.dtype(f"{letter}{bits // 8}"), read_only)
