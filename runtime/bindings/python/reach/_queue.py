"""Queues, and the arrays whose uses they keep in order."""

import math
import operator
from collections.abc import Callable, Iterable
from ctypes import byref, c_double, c_int, c_size_t, c_void_p
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _dlpack
from ._arguments import Packer, kind_of, pointer
from ._c import Error, Handle, check, lib, native, pointer_from, raise_last
from ._device import Device
from ._module import Kernel

Extent: TypeAlias = int | tuple[int, ...]
DEVICE_MEMORY = 0
ALIGNMENT = 256


class Event:
    """A point in a queue, from Queue.record."""

    def __init__(self, queue: "Queue") -> None:
        self._handle = Handle(lib.reach_event_destroy, pointer_from(lib.reach_event_record, queue._handle))

    def wait(self) -> None:
        check(lib.reach_event_wait(self._handle))

    def is_done(self) -> bool:
        done = c_int()
        check(lib.reach_event_is_done(self._handle, byref(done)))
        return bool(done.value)

    def seconds_since(self, start: "Event") -> float:
        """Waits for both events, and gives the device's time between them."""
        seconds = c_double()
        check(lib.reach_event_seconds_between(start._handle, self._handle, byref(seconds)))
        return seconds.value

    def precede(self, stream: object) -> None:
        """Makes later work on a stream of PyTorch, CuPy or the driver wait for this event."""
        check(lib.reach_native_wait_for(c_void_p(_dlpack.stream_of(stream)), self._handle))


class Graph:
    """Launches, copies and fills, from Queue.record_graph. It keeps their arrays."""

    def __init__(self, handle: Handle, arrays: Iterable["Array"]) -> None:
        self._handle, self._arrays = handle, tuple(arrays)


class Array:
    """C-contiguous elements in a device's memory. Its uses stay in order, even on different queues."""

    def __init__(
        self, queue: "Queue", buffer: Handle, shape: tuple[int, ...], dtype: np.dtype[Any], read_only: bool = False
    ) -> None:
        self._wait_for_consumers: Handle | None = None
        self._buffer = buffer
        self.device, self.shape, self.dtype, self.read_only = queue.device, shape, dtype, read_only
        self.size = math.prod(shape)
        self.nbytes = self.size * dtype.itemsize
        self.address: int = lib.reach_buffer_data(buffer) or 0
        self._assign(queue)

    def _assign(self, queue: "Queue") -> None:
        self._queue = queue
        # What the extension reads. A read-only array needs its parameter checked first.
        self._ready = (None if self.read_only else queue._own_shortcuts, pointer(self.address, self.dtype))

    def _check_writable(self) -> None:
        if self.read_only:
            raise ValueError("the array is read-only")

    def __repr__(self) -> str:
        return f"<reach.Array of {self.dtype}, shape {self.shape}, on {self.device.id}>"

    def numpy(self) -> NDArray[Any]:
        """A copy. It waits as Queue.wait does, for the queue that used the array last."""
        result = np.empty(self.shape, self.dtype)
        self._queue._copy(result.ctypes.data, self.address, self.nbytes)
        self._queue.wait()
        return result

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a reach.Array has to be copied; on the host, numpy.from_dlpack shares it")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device.__dlpack_device__()

    def __dlpack__(
        self,
        /,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:  # noqa: ANN401 (A capsule, which has no public type before Python 3.13.)
        place = self.__dlpack_device__()
        if dl_device is not None and tuple(dl_device) != place:
            raise BufferError(f"the array is on {self.device.id}; numpy() copies it to the host")
        if self.dtype.kind not in _dlpack.TYPE_CODES:
            raise BufferError(f"DLPack has no type for {self.dtype}")
        if copy:
            return self._queue.array(self).__dlpack__(stream=stream, max_version=max_version)
        if not self.device.is_host:
            if stream != -1:
                self._queue.record().precede(_dlpack.default_stream(self.device) if stream is None else stream)
            # A consumer lets go without waiting for its own work, and its stream may be gone by then.
            self._wait_for_consumers = self._wait_for_consumers or Handle(
                lib.reach_device_wait, self.device._as_parameter_, needs=self._buffer
            )
        element = (_dlpack.TYPE_CODES[self.dtype.kind], 8 * self.dtype.itemsize)
        versioned = max_version is not None and max_version[0] >= 1
        return native.export_tensor(self, self.address, place, element, self.shape, self.read_only, versioned)


class Queue:
    """Runs work on one device, in order. With `stream`, it uses that stream of PyTorch, CuPy or the driver."""

    def __init__(self, device: Device | str | None = None, *, stream: object = None) -> None:
        self.device = Device(device)
        if stream is None:
            made = pointer_from(lib.reach_queue_create, self.device)
        else:
            made = pointer_from(lib.reach_queue_adopt, self.device, c_void_p(_dlpack.stream_of(stream)))
        self._handle = Handle(lib.reach_queue_destroy, made, needs=stream)
        self._address = self._handle.address
        self._own_shortcuts: dict[type, _dlpack.Shortcut] = {}
        self._shortcuts = self._own_shortcuts  # While recording it is another, so that every array is seen.
        self._recorded: dict[Array, None] = {}

    @property
    def stream(self) -> int:
        """The CUstream, hipStream_t or cl_command_queue."""
        return pointer_from(lib.reach_queue_native, self._handle).value or 0

    def wait(self) -> None:
        """Waits for all queued work. Raises KernelError if an item has failed since the last wait."""
        check(lib.reach_queue_wait(self._handle))

    def record(self) -> Event:
        return Event(self)

    def wait_for(self, event: Event) -> None:
        """Makes later work wait for an event of any queue."""
        check(lib.reach_queue_wait_for(self._handle, event._handle))

    def empty(self, shape: Extent, dtype: DTypeLike) -> Array:
        sizes = tuple(map(operator.index, shape if isinstance(shape, tuple) else (shape,)))
        element = np.dtype(dtype)
        kind_of(element)
        size = math.prod(sizes) * element.itemsize
        if min(sizes, default=0) < 0 or size >= 2**64:
            raise ValueError(f"an array cannot have the shape {shape}")
        return self._new(sizes, element, lib.reach_buffer_create, c_size_t(size))

    def zeros(self, shape: Extent, dtype: DTypeLike) -> Array:
        result = self.empty(shape, dtype)
        self.fill(result, np.zeros((), dtype))
        return result

    def array(self, values: Array | ArrayLike, dtype: DTypeLike | None = None) -> Array:
        """A copy of what NumPy can make an array of, or of an Array of any device."""
        if isinstance(values, Array) and (dtype is None or values.dtype == dtype):
            result = self.empty(values.shape, values.dtype)
            self.copy(result, values)
            return result
        source = np.asarray(values, dtype, order="C")
        kind_of(source.dtype)
        contents = c_void_p(source.ctypes.data), c_size_t(source.nbytes)
        return self._new(source.shape, source.dtype, lib.reach_buffer_create_from, *contents)

    def from_dlpack(self, tensor: object) -> Array:
        """Shares a tensor of this device. Later work on this queue follows what its library has queued so far."""
        lent = self._borrow(tensor)
        size = c_size_t(math.prod(lent.shape) * lent.dtype.itemsize)
        made = pointer_from(lib.reach_buffer_wrap, self.device, c_void_p(lent.address), size)
        buffer = Handle(lib.reach_buffer_destroy, made, needs=lent.keeper)
        return Array(self, buffer, lent.shape, lent.dtype, lent.read_only)

    def fill(self, destination: Array, value: ArrayLike) -> None:
        destination._check_writable()
        element = np.asarray(value, destination.dtype).reshape(())
        self._use(destination)
        sizes = c_size_t(element.itemsize), c_size_t(destination.size)
        check(lib.reach_queue_fill(self._handle, c_void_p(destination.address), c_void_p(element.ctypes.data), *sizes))

    def copy(self, destination: Array, source: Array | ArrayLike) -> None:
        """The arrays may be of any devices."""
        destination._check_writable()
        values = source if isinstance(source, Array) else np.asarray(source, destination.dtype, order="C")
        if (values.shape, values.dtype) != (destination.shape, destination.dtype):
            raise ValueError(f"cannot copy {values.dtype} of shape {values.shape} to {destination}")
        self._use(destination)
        if isinstance(values, Array):
            self._use(values)
        address = values.address if isinstance(values, Array) else values.ctypes.data
        self._copy(destination.address, address, destination.nbytes)

    def launch(
        self, kernel: Kernel, items: Extent, *arguments: object, group: Extent | None = None, local_bytes: int = 0
    ) -> None:
        """Queues one item for each index of `items`, whose first dimension is the fastest."""
        if not isinstance(kernel, Kernel):
            raise TypeError(f"launch takes a reach.Kernel, not a {type(kernel).__name__}")
        status = native.launch(self._address, kernel._address, items, group, local_bytes, arguments, self._shortcuts)
        if status > 0:
            raise_last(status)
        if status < 0:
            prepared = _Launch(self, kernel, arguments)
            check(native.launch(self._address, kernel._address, items, group, local_bytes, prepared.packed, None))
            prepared.finish()

    def record_graph(self, work: Callable[[], object]) -> Graph:
        """Calls `work`, and records the launches, copies and fills that it puts here instead of running them."""
        check(lib.reach_graph_begin(self._handle))
        self._shortcuts = {}
        try:
            work()
        finally:
            arrays, self._recorded, self._shortcuts = self._recorded, {}, self._own_shortcuts
            handle = Handle(lib.reach_graph_destroy, pointer_from(lib.reach_graph_end, self._handle))
        return Graph(handle, arrays)

    def replay(self, graph: Graph) -> None:
        for array in graph._arrays:
            self._use(array)
        check(lib.reach_queue_replay(self._handle, graph._handle))

    def _new(self, shape: tuple[int, ...], dtype: np.dtype[Any], create: object, *details: object) -> Array:
        made = pointer_from(create, self._handle, *details, DEVICE_MEMORY)
        return Array(self, Handle(lib.reach_buffer_destroy, made), shape, dtype)

    def _copy(self, destination: int, source: int, size: int) -> None:
        check(lib.reach_queue_copy(self._handle, c_void_p(destination), c_void_p(source), c_size_t(size)))

    def _borrow(self, tensor: object) -> _dlpack.Tensor:
        return _dlpack.borrow(tensor, self.device, None if self.device.is_host else self.stream)

    def _is_recording(self) -> bool:
        return self._shortcuts is not self._own_shortcuts and bool(lib.reach_queue_is_recording(self._handle))

    def _use(self, array: Array) -> None:
        if self._is_recording():
            self._recorded[array] = None
        elif array._queue is not self:
            self.wait_for(array._queue.record())
            # A copy to or from another device has finished when it returns.
            if array.device == self.device:
                array._assign(self)


class _Launch:
    """A launch with arguments that need copying, ordering or packing."""

    def __init__(self, queue: Queue, kernel: Kernel, arguments: tuple[object, ...]) -> None:
        self.queue = queue
        self.packer = Packer(kernel._signature)
        self.streams: set[int | None] = set()
        self.results: list[tuple[NDArray[Any], int]] = []
        self.staged: dict[int, NDArray[Any]] = {}
        packed = [self.pack(index, each) for index, each in enumerate(arguments)]
        for index, address in self.stage().items():
            packed[index] = pointer(address, self.staged[index].dtype)
            if self.packer.may_write(index):
                self.results.append((self.staged[index], address))
        self.packed = tuple(packed)

    def pack(self, index: int, value: Any) -> object:  # noqa: ANN401
        if isinstance(value, Array):
            if value.device != self.queue.device:
                raise Error(f"{self.packer.describe(index)} is on {value.device.id}; Queue.array copies it here")
            self.packer.check_access(index, value.read_only)
            self.queue._use(value)
            return value._ready[1]
        if not hasattr(value, "__dlpack__"):
            return self.packer.pack(index, value)
        if self.queue._is_recording():
            raise Error(f"{self.packer.describe(index)} must be a reach.Array to be recorded")
        if not isinstance(value, np.ndarray) and not _dlpack.is_on_host(value):
            lent = self.queue._borrow(value)
            self.packer.check_access(index, lent.read_only)
            self.packer.kept.append(lent)
            stream = _dlpack.current_stream(value)
            if stream != self.queue.stream:
                self.streams.add(stream)
            elif pack := _dlpack.shortcut(value, lent, self.queue.stream):
                self.queue._own_shortcuts[type(value)] = pack
            return pointer(lent.address, lent.dtype)
        array = value if isinstance(value, np.ndarray) else np.from_dlpack(value)
        if not self.queue.device.is_host:
            self.staged[index] = array
        return self.packer.pack(index, array)

    def stage(self) -> dict[int, int]:
        """Copies host arrays to the device, and gives their addresses there. Those that overlap still do."""
        spans: list[tuple[int, int, list[int]]] = []
        for start, index in sorted((array.ctypes.data, index) for index, array in self.staged.items()):
            first, end, members = spans.pop() if spans and start < spans[-1][1] else (start, start, [])
            spans.append((first, max(end, start + self.staged[index].nbytes), [*members, index]))
        addresses: dict[int, int] = {}
        for first, end, members in spans:
            padding = first % ALIGNMENT
            room = self.queue.empty(padding + end - first + 1, np.uint8)
            self.packer.kept.append(room)
            self.queue._copy(room.address + padding, first, end - first)
            addresses |= {index: room.address + padding + self.staged[index].ctypes.data - first for index in members}
        return addresses

    def finish(self) -> None:
        """Keeps the arguments' owners from seeing them before the kernel has run."""
        for array, address in self.results:
            self.queue._copy(array.ctypes.data, address, array.nbytes)
        for stream in self.streams:
            if stream is None:
                self.queue.record().wait()
            else:
                self.queue.record().precede(stream)
        if self.results or (self.queue.device.is_host and self.packer.kept and not self.queue._is_recording()):
            self.queue.wait()
