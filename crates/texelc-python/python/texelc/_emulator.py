"""Runs kernels without a GPU."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, SupportsIndex

from . import _native
from ._buffers import Buffer, as_bytes
from ._diagnostic import Error

Dim = Literal["1d", "2d", "3d", "1darray", "2darray"]
# For each dimension, where the array's axes go among width, height and depth.
AXES = {"1d": (0,), "2d": (1, 0), "3d": (2, 1, 0), "1darray": (2, 0), "2darray": (2, 1, 0)}
# NumPy's kind of number, by the letter that the buffer protocol has for it.
KINDS = {**dict.fromkeys("efd", "f"), **dict.fromkeys("bhilq", "i"), **dict.fromkeys("BHILQ", "u")}
NUMBERS = {"f2": "16_float", "f4": "32_float", "u1": "8_unorm", "u2": "16_uint", "u4": "32_uint"}
NUMBERS |= {"i1": "8_sint", "i2": "16_sint", "i4": "32_sint"}
CHANNELS = {1: "r", 2: "rg", 3: "rgb", 4: "rgba"}


def unsigned(name: str, value: SupportsIndex, bits: int = 64) -> int:
    number = operator.index(value)
    if not 0 <= number < 1 << bits:
        raise Error(f"`{name}` cannot be {number}: it is {'negative' if number < 0 else 'too large'}")
    return number


def triple(name: str, sides: int | Sequence[int], missing: int, bits: int = 32) -> list[int]:
    given = [unsigned(name, side, bits) for side in as_sequence(sides)]
    if len(given) > 3:
        raise Error(f"`{name}` has {len(given)} numbers, but a grid has at most three dimensions")
    return given + [missing] * (3 - len(given))


def as_sequence(sides: int | Sequence[int]) -> Sequence[int]:
    return (sides,) if isinstance(sides, int | Integral) else sides


@dataclass(frozen=True)
class Report:
    """What a launch did: `instructions` counts those that its waves executed."""

    instructions: int


class Emulator:
    """A GPU in software, with its own memory.

    With `findings`, a missing wait or a hazard is an error; an access out of bounds always is.
    `threads` limits the threads that run workgroups, where 0 means one for each core.
    A workgroup that has not ended after `max_instructions` (50 million) is an error.
    """

    def __init__(
        self, gpu: str, *, findings: bool = True, threads: int = 0, max_instructions: int | None = None
    ) -> None:
        limit = None if max_instructions is None else unsigned("max_instructions", max_instructions)
        self._native = _native.Emulator(gpu, bool(findings), unsigned("threads", threads, 12), limit)

    def allocate(self, size: int) -> int:
        """The address of `size` new zero bytes, which is a multiple of 256."""
        return self._native.allocate(unsigned("size", size))

    def upload(self, data: Buffer) -> int:
        """The address of a new allocation that holds a copy of `data`."""
        contents = as_bytes(data)
        address = self.allocate(len(contents))
        self.write(address, contents)
        return address

    def free(self, address: int | Image) -> None:
        """Frees an allocation, a sampler or an image."""
        self._native.free(unsigned("address", address))

    def write(self, address: int, data: Buffer) -> None:
        """Copies `data` into an allocation or a global variable."""
        self._native.write(unsigned("address", address), as_bytes(data))

    def read(self, address: int, size: int) -> bytes:
        """Bytes of an allocation or a global variable."""
        return self._native.read(unsigned("address", address), unsigned("size", size))

    def image(self, texels: Buffer, *, dim: Dim = "2d", format: str | None = None) -> Image:
        """Copies an array of the shape (height, width) or (height, width, channels) into a new image.

        For `dim="3d"` the depth comes first, and for an array of images the layer.
        Without a `format` such as "rgba8_uint", it follows from the array: uint8 is read as 0 to 1.
        """
        view = memoryview(texels)
        shape, axes = view.shape or (), AXES.get(dim)
        if axes is None:
            raise Error(f"`dim` cannot be {dim!r}; choose from {list(AXES)}")
        channels = shape[-1] if len(shape) == len(axes) + 1 else int(len(shape) == len(axes))
        if channels not in CHANNELS:
            raise Error(f"an array of the shape {shape} is no {dim} image with 1 to 4 channels")
        element = f"{KINDS.get(view.format.lstrip('@=<'), '?')}{view.itemsize}"
        if element not in NUMBERS:
            raise Error(f"an image cannot have elements of the type {view.format!r}; convert them, as to float32")
        size = [1, 1, 1]
        for axis, side in zip(axes, shape, strict=False):
            size[axis] = unsigned("texels.shape", side, 32)
        native = self._native.image(dim, size, format or CHANNELS[channels] + NUMBERS[element], view.tobytes())
        return Image(self._native, native, shape, element)

    def sampler(
        self,
        *,
        filter: Literal["nearest", "linear"] = "nearest",
        wrap: Literal["edge", "border", "repeat", "mirror"] = "edge",
        normalized: bool = True,
    ) -> int:
        """The address of a new sampler descriptor. Unless `normalized`, coordinates count texels."""
        return self._native.sampler(filter, wrap, bool(normalized))

    def load(self, code: Buffer) -> Module:
        """Loads any compiler's amdhsa code object, relocatable or linked."""
        return Module(self._native, self._native.load(as_bytes(code)))


class Image:
    """An image in an emulator's memory. `numpy.array(image)` copies it out."""

    def __init__(self, emulator: _native.Emulator, native: _native.Image, shape: tuple[int, ...], element: str) -> None:
        self._emulator, self._native, self._element = emulator, native, element
        self.shape = shape
        self.address = native.address()
        """That of its 32-byte descriptor, which is what a kernel's image parameter takes."""

    def read(self) -> bytes:
        """The texels, row after row."""
        return self._emulator.read_image(self._native)

    def __index__(self) -> int:
        return self.address

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return {"version": 3, "shape": self.shape, "typestr": "<" + self._element, "data": bytearray(self.read())}


def argument(value: float | Image | Buffer) -> int | float | bytes:
    """NumPy's scalars count as buffers, so their type decides their size."""
    if isinstance(value, Image):
        return value.address
    if isinstance(value, int) and value.bit_length() > 127:
        raise Error(f"the argument {value} is too large; give it as bytes")
    return value if isinstance(value, int | float) else as_bytes(value)


class Module:
    """A code object in an emulator's memory."""

    def __init__(self, emulator: _native.Emulator, native: _native.Module) -> None:
        self._emulator, self._native = emulator, native

    @property
    def kernels(self) -> list[str]:
        """The names of its kernels, sorted."""
        return self._native.kernels()

    def variable(self, name: str) -> int:
        """The address of one of its global variables."""
        return self._native.variable(name)

    def launch(
        self,
        name: str,
        groups: int | Sequence[int] = 1,
        group_size: int | Sequence[int] = 1,
        *,
        arguments: Sequence[int | float | Image | Buffer] | None = None,
        kernarg: Buffer | None = None,
        dynamic_lds: int = 0,
        dimensions: int | None = None,
        global_offset: int | Sequence[int] = 0,
    ) -> Report:
        """Runs a kernel to its end, in `groups` workgroups of `group_size` work-items.

        `arguments` has one value for each parameter: an address or an int, a float, an image, or the
        bytes of a struct or a vector. A pointer to LDS takes the number of bytes to provide.
        `kernarg` is instead the whole raw segment, with the hidden arguments.
        `dimensions` is by default the length of `groups` or of `group_size`, whichever is longer.
        """
        offset = triple("global_offset", global_offset, 0, 64)
        if kernarg is not None and (arguments is not None or any(offset)):
            raise Error("`kernarg` is the whole segment, so it goes with neither `arguments` nor `global_offset`")
        if dimensions is None:
            dimensions = max(len(as_sequence(groups)), len(as_sequence(group_size)))
        grid = (
            triple("groups", groups, 1),
            triple("group_size", group_size, 1),
            offset,
            unsigned("dimensions", dimensions, 32),
            unsigned("dynamic_lds", dynamic_lds, 32),
        )
        raw = None if kernarg is None else as_bytes(kernarg)
        values = [] if arguments is None else [argument(value) for value in arguments]
        return Report(self._emulator.launch(self._native, name, grid, raw, values))
