"""Importing this makes tinygrad 0.14 compile its AMD LLVM IR with texelc. `emulate` also runs it without a GPU."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import struct
import sys
import time
from typing import Any

from tinygrad.device import Compiled, CompileError, Compiler, Device, Program, TinyELF
from tinygrad.helpers import DEV, PARALLEL
from tinygrad.renderer.llvmir import AMDLLVMRenderer
from tinygrad.runtime import ops_null
from tinygrad.tensor import Tensor

import texelc

__all__ = ["TexelcCompiler", "emulate"]

VERSION = "0.14."
LLVM_MODULE = "tinygrad.runtime.support.compiler_llvm"
Sizes = tuple[int, int, int]


class TexelcCompiler(Compiler):
    """Takes the place of tinygrad's `AMDLLVMCompiler`."""

    def __init__(self, arch: str) -> None:
        super().__init__(None)  # Compiling is quicker than tinygrad's disk cache.
        self.arch = arch

    def compile(self, src: str) -> bytes:
        gpu, *modes = self.arch.split(":")  # As in gfx90a:xnack-
        features = ",".join(["+cumode", *(mode[-1] + mode[:-1] for mode in modes)])
        try:
            return texelc.compile(src, gpu, os="amdhsa", features=features).bytes
        except texelc.Error as error:
            raise CompileError(str(error)) from error

    def disassemble(self, lib: bytes) -> None:
        print(texelc.disassemble(lib))


def install_compiler() -> None:
    """Running tinygrad's module of LLVM compilers loads libLLVM, so that waits until another of them is asked for."""
    module: Any = sys.modules.get(LLVM_MODULE)
    if module is None:
        spec: Any = importlib.util.find_spec(LLVM_MODULE)
        module = sys.modules[LLVM_MODULE] = importlib.util.module_from_spec(spec)

        def run_module(name: str) -> object:
            if name.startswith("__"):
                raise AttributeError(name)
            del module.__getattr__
            spec.loader.exec_module(module)
            module.AMDLLVMCompiler = TexelcCompiler
            return getattr(module, name)

        module.__getattr__ = run_module
    module.AMDLLVMCompiler = TexelcCompiler
    PARALLEL.value = 0  # Worker processes would start without this module.


class EmulatedAllocator(ops_null.NullAllocator):
    """A buffer is an address."""

    def __init__(self, dev: Any, emulator: texelc.Emulator) -> None:
        super().__init__(dev)
        self.emulator = emulator

    def _alloc(self, size: int, options: object) -> int:
        try:
            return self.emulator.allocate(size)
        except texelc.Error as error:
            raise MemoryError(str(error)) from error

    def _free(self, opaque: int, options: object) -> None:
        self.emulator.free(opaque)

    def _offset(self, buf: int, size: int, offset: int) -> int:
        return buf + offset

    def _copyin(self, dest: int, src: memoryview) -> None:
        self.emulator.write(dest, src)

    def _copyout(self, dest: memoryview, src: int) -> None:
        dest.cast("B")[:] = self.emulator.read(src, dest.nbytes)

    def _transfer(self, dest: int, src: int, sz: int, src_dev: Any, dest_dev: Any) -> None:
        dest_dev.allocator.emulator.write(dest, src_dev.allocator.emulator.read(src, sz))


class EmulatedProgram(Program[Any]):
    def __init__(self, dev: Any, obj: TinyELF) -> None:
        self.device, self.name, self.signature = dev.device, obj.name, obj.signature
        self.module: texelc.Module = dev.allocator.emulator.load(obj.lib)

    def __call__(
        self,
        *bufs: int,
        global_size: Sizes = (1, 1, 1),
        local_size: Sizes | None = None,
        vals: tuple[int, ...] = (),
        wait: bool = False,
        **_: object,
    ) -> float:
        kernarg = struct.pack(f"<{len(bufs)}Q", *bufs)
        scalars = TinyELF.iter_sig(self.signature[len(self.signature) - len(vals) :], len(kernarg))
        for value, (offset, dtype) in zip(vals, scalars, strict=True):
            kernarg = kernarg.ljust(offset, b"\0") + struct.pack(f"<{dtype.fmt}", value)
        (kernel,) = self.module.kernels
        start = time.perf_counter()
        self.module.launch(kernel, global_size, local_size or 1, kernarg=kernarg)
        return time.perf_counter() - start


def buffer_of(tensor: Tensor, own: Any = Tensor._buffer) -> Any:
    """tinygrad would compute a tensor that has no device on the CPU, which takes clang."""
    return own(tensor.clone(Device.DEFAULT) if tensor.uop.device is None else tensor)


def emulate(gpu: str = "gfx1100", **settings: Any) -> None:
    """Makes an emulated `gpu` the default device, under the name NULL. `settings` are those of `texelc.Emulator`."""
    if any(name.startswith("NULL") for name in Device._opened_devices):
        raise texelc.Error("tinygrad has opened its NULL device already; call `emulate` before any tensor is computed")
    texelc.Emulator(gpu, **settings)  # A mistake is easier to read here than inside tinygrad.

    def open_device(device: ops_null.NullDevice, name: str) -> None:
        allocator = EmulatedAllocator(device, texelc.Emulator(gpu, **settings))
        Compiled.__init__(device, name, allocator, [AMDLLVMRenderer], EmulatedProgram, arch=gpu)

    setattr(ops_null.NullDevice, "__init__", open_device)  # noqa: B010
    setattr(Tensor, "_buffer", buffer_of)  # noqa: B010
    DEV.value = ";".join([f"NULL:AMDLLVM:{gpu}", *map(repr, DEV.value[1:])])


if not (found := importlib.metadata.version("tinygrad")).startswith(VERSION):
    raise ImportError(f"texelc.tinygrad needs tinygrad {VERSION}x, whose internals it replaces, not {found}")
install_compiler()
if (DEV.device, DEV.renderer) == ("NULL", "AMDLLVM") and DEV.arch:
    emulate(DEV.arch)
