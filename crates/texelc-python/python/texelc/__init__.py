"""AMD GPU compiler, assembler, verifier and emulator, with no LLVM inside."""

from ._compiler import Output, Shader, Verification, assemble, compile, disassemble, verify
from ._diagnostic import Diagnostic, Error
from ._emulator import Emulator, Image, Module, Report
from ._native import VERSION, gpus

__version__ = VERSION
__all__ = [
    "Diagnostic",
    "Emulator",
    "Error",
    "Image",
    "Module",
    "Output",
    "Report",
    "Shader",
    "Verification",
    "assemble",
    "compile",
    "disassemble",
    "gpus",
    "verify",
]
