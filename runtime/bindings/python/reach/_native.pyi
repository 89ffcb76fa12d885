from ._dlpack import Shortcut

def launch(
    queue: int,
    kernel: int,
    items: int | tuple[int, ...],
    group: int | tuple[int, ...] | None,
    local_bytes: int,
    arguments: tuple[object, ...],
    shortcuts: dict[type, Shortcut] | None,
    /,
) -> int:
    """Returns a status, or -1 if an argument needs more work.

    These need none: numbers, arrays that are ready for this very `shortcuts`, and what the shortcut for its type packs.
    With no shortcuts, what is not a number is the bytes of a reach_argument.
    """

def call(function: int, arguments: tuple[object, ...], result: int, result_size: int, /) -> int:
    """The same for a host function, with no shortcuts."""

def export_tensor(
    owner: object,
    address: int,
    device: tuple[int, int],
    element: tuple[int, int],
    shape: tuple[int, ...],
    read_only: bool,
    versioned: bool,
    /,
) -> object:
    """A capsule that keeps `owner`. An element is a type code and a number of bits."""

def import_tensor(
    capsule: object, /
) -> tuple[object, int, tuple[int, int, int], tuple[int, ...], tuple[int, ...], bool]:
    """What keeps the memory, its address, the element's code, bits and lanes, shape, strides and read-only flag."""
