from ctypes import byref, c_size_t, c_void_p

from ._c import NativeDevice, check, decoded, encoded, lib, pointer_from

DLPACK_CPU = 1
DLPACK_CUDA = 2
DLPACK_ROCM = 10


class Device:
    """Somewhere that kernels run: "host", "serial", "cuda[:N]", "hip[:N]" or "opencl[:N]".

    With no name it is what $REACH_DEVICE names, else the best. One that is missing is an error.
    """

    def __init__(self, name: "str | Device | None" = None) -> None:
        self._as_parameter_: c_void_p = (
            name._as_parameter_
            if isinstance(name, Device)
            else pointer_from(lib.reach_device_find, None if name is None else encoded(name))
        )
        info = lib.reach_device_describe(self).contents
        self.id, self.name, self.target = decoded(info.id), decoded(info.name), decoded(info.target)
        self.is_gpu, self.is_host = bool(info.is_gpu), bool(info.is_host)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and self._as_parameter_.value == other._as_parameter_.value

    def __hash__(self) -> int:
        return hash(self._as_parameter_.value)

    def __repr__(self) -> str:
        return f"reach.Device({self.id!r})"

    def __dlpack_device__(self) -> tuple[int, int]:
        if self.is_host:
            return DLPACK_CPU, 0
        kind = {"cuda": DLPACK_CUDA, "hip": DLPACK_ROCM}.get(self.id.partition(":")[0])
        if kind is None:
            raise BufferError(f"DLPack cannot share the memory of {self.id}; copy it through NumPy")
        native = NativeDevice()
        check(lib.reach_device_native(self, byref(native)))
        return kind, native.ordinal


def devices() -> list[Device]:
    """Every device that can be used, best first."""
    found: list[Device] = []
    while pointer := lib.reach_device_at(c_size_t(len(found))):
        found.append(Device(decoded(lib.reach_device_describe(c_void_p(pointer)).contents.id)))
    return found
