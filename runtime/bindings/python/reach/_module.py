import ctypes
import os
from collections.abc import Iterable, Mapping
from ctypes import c_char_p, c_size_t
from typing import Any, Self, TypeAlias, TypedDict, Unpack

import numpy as np

from ._arguments import KINDS, Packer, kind_of
from ._c import Argument, Handle, Kind, Signature, Type, check, decoded, encoded, lib, native, pointer_from
from ._device import Device

FilePath: TypeAlias = str | os.PathLike[str]


class Options(TypedDict, total=False):
    defines: Mapping[str, bool | int | float | str | np.generic]
    """A number keeps its type and every bit. A string is the macro's whole text."""
    include_paths: Iterable[FilePath]
    flags: Iterable[str]
    entries: Iterable[str]
    """Functions to make kernels of, where the source cannot mark them."""


def _define(options: Handle, name: str, value: object) -> None:
    if isinstance(value, str):
        check(lib.reach_options_define_text(options, encoded(name), encoded(value)))
        return
    is_int = type(value) is int and -(2**31) <= value < 2**31
    number = np.array(value, np.int32 if is_int else None)
    if number.ndim != 0:
        raise TypeError(f"the macro {name} must be a number or a string")
    argument = Argument(Type(kind_of(number.dtype), number.itemsize), number.ctypes.data)
    check(lib.reach_options_define(options, encoded(name), argument))


def _options(given: Options) -> Handle:
    if unknown := given.keys() - Options.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}; use {', '.join(Options.__annotations__)}")
    options = Handle(lib.reach_options_destroy, pointer_from(lib.reach_options_create, None))
    for name, value in given.get("defines", {}).items():
        _define(options, name, value)
    for add, texts in (
        (lib.reach_options_add_include_path, given.get("include_paths", ())),
        (lib.reach_options_add_flag, given.get("flags", ())),
        (lib.reach_options_add_entry, given.get("entries", ())),
    ):
        for text in [texts] if isinstance(texts, str | os.PathLike) else texts:
            check(add(options, encoded(text)))
    return options


class _Function:
    def __init__(self, module: Handle, pointer: ctypes.c_void_p, signature: Signature) -> None:
        self._module, self._address, self._signature = module, pointer.value or 0, signature
        self.signature = decoded(signature.text)

    def __repr__(self) -> str:
        return f"<reach.{type(self).__name__} {self.signature}>"


class Kernel(_Function):
    """From Module.kernel, for Queue.launch."""


class HostFunction(_Function):
    """A function marked [[reach::host]]. Its C++ exception is raised as reach.Error."""

    def __call__(self, *arguments: object) -> Any:  # noqa: ANN401
        packer = Packer(self._signature)
        texts = [np.frombuffer(encoded(each) + b"\0", np.int8) if isinstance(each, str) else each for each in arguments]
        packed = tuple(packer.pack(index, each) for index, each in enumerate(texts))
        result = self._signature.result
        room = ctypes.create_string_buffer(result.type.size)
        check(native.call(self._address, packed, ctypes.addressof(room), result.type.size))
        if result.type.kind in (Kind.NONE, Kind.RECORD):
            return room.raw or None
        if result.type.kind == Kind.POINTER:
            if result.type_name != b"const char *":
                return ctypes.c_void_p.from_buffer(room)
            text = c_char_p.from_buffer(room).value
            return None if text is None else decoded(text)
        letter = next(letter for letter, kind in KINDS.items() if kind == result.type.kind)
        return np.frombuffer(room.raw, f"{letter}{result.type.size}").item()


class Module:
    """Kernels and host functions. It holds code that this process runs, so load only what you would run."""

    def __init__(self, pointer: ctypes.c_void_p) -> None:
        self._handle = Handle(lib.reach_module_destroy, pointer)
        self.log = decoded(lib.reach_module_log(pointer))
        """The compiler's warnings."""

    @classmethod
    def load(cls, device: Device | str, path: FilePath) -> Self:
        """Loads what `reach compile` wrote."""
        return cls(pointer_from(lib.reach_module_load, Device(device), encoded(path)))

    @classmethod
    def compile(cls, device: Device | str, source: str, **options: Unpack[Options]) -> Self:
        return cls(pointer_from(lib.reach_module_compile, Device(device), encoded(source), _options(options)))

    @classmethod
    def compile_file(cls, device: Device | str, *paths: FilePath, **options: Unpack[Options]) -> Self:
        names, count = (c_char_p * len(paths))(*map(encoded, paths)), c_size_t(len(paths))
        return cls(pointer_from(lib.reach_module_compile_files, Device(device), names, count, _options(options)))

    def kernel(self, name: str) -> Kernel:
        """In a module that was compiled at run time, a name such as "scale<float>" instantiates a template."""
        found = pointer_from(lib.reach_module_find_kernel, self._handle, encoded(name))
        return Kernel(self._handle, found, lib.reach_kernel_signature(found).contents)

    def host_function(self, name: str) -> HostFunction:
        found = pointer_from(lib.reach_module_find_host_function, self._handle, encoded(name))
        return HostFunction(self._handle, found, lib.reach_host_function_signature(found).contents)
