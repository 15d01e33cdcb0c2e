"""Compiling, assembling, disassembling and verifying."""

import builtins
from dataclasses import dataclass, field
from typing import Literal

from . import _native
from ._buffers import Buffer, as_bytes, source_bytes
from ._diagnostic import Diagnostic

Os = Literal["none", "mesa3d", "amdpal", "amdhsa"]


@dataclass(frozen=True)
class Shader:
    """One compiled shader or kernel, and what it needs of the GPU."""

    name: str
    code: bytes = field(repr=False)
    wave_size: int
    instructions: int
    sgprs: int
    vgprs: int
    occupancy: int
    scratch_bytes: int
    lds_bytes: int
    spilled_sgprs: int
    spilled_vgprs: int


@dataclass(frozen=True)
class Output:
    """The result of a compilation. `bytes` is the object, or text in UTF-8."""

    bytes: builtins.bytes = field(repr=False)
    shaders: list[Shader]
    warnings: list[Diagnostic]


@dataclass(frozen=True)
class Verification:
    """What the trials say about one function. `seed` repeats the trial that shows a mistake."""

    function: str
    verdict: Literal["agrees", "wrong", "undecided"]
    reason: str | None
    seed: int | None
    trials: int
    agreed: int
    blocks: int
    blocks_reached: int


def compile(
    source: str | Buffer,
    gpu: str | None = None,
    *,
    os: Os | None = None,
    emit: Literal["obj", "hsaco", "asm", "ir"] = "obj",
    features: str = "",
    opt_level: int = 2,
    entry: str | None = None,
) -> Output:
    """Compiles LLVM IR, as text or bitcode, or SPIR-V, of which `entry` picks an entry point.

    Without `gpu` or `os`, those that the IR names are taken. `features` is a list such as "+wavefrontsize64".
    """
    code, shaders, warnings = _native.compile(source_bytes(source), (gpu, os, features, opt_level, entry), emit)
    return Output(code, [Shader(**shader) for shader in shaders], [Diagnostic(*warning) for warning in warnings])


def assemble(source: str | Buffer, gpu: str, *, features: str = "") -> bytes:
    """Assembles text into a relocatable ELF object."""
    return _native.assemble(source_bytes(source), gpu, features)


def disassemble(code: Buffer, gpu: str | None = None, *, features: str = "") -> str:
    """Lists an ELF object, or bare machine code, which needs `gpu`."""
    return _native.disassemble(as_bytes(code), gpu, features)


def verify(
    source: str | Buffer,
    code: Buffer | None = None,
    *,
    gpu: str | None = None,
    os: Os | None = None,
    features: str = "",
    opt_level: int = 2,
    entry: str | None = None,
    function: str | None = None,
    seed: int = 0,
    trials: int | None = None,
) -> list[Verification]:
    """Runs each function beside its machine code: any compiler's object `code`, or else what `compile` makes."""
    found = _native.verify(
        source_bytes(source),
        None if code is None else as_bytes(code),
        (gpu, os, features, opt_level, entry),
        (function, seed, trials),
    )
    return [Verification(**fields) for fields in found]
