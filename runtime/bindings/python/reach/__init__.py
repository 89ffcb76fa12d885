"""Runs C++ kernels on GPUs and the host, over NumPy, PyTorch and CuPy arrays."""

from ._c import CompileError, Error, KernelError
from ._device import Device, devices
from ._module import HostFunction, Kernel, Module
from ._queue import Array, Event, Graph, Queue

__all__ = [
    "Array",
    "CompileError",
    "Device",
    "Error",
    "Event",
    "Graph",
    "HostFunction",
    "Kernel",
    "KernelError",
    "Module",
    "Queue",
    "devices",
]
