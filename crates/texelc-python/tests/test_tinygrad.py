"""tinygrad on the emulator, against NumPy."""

import numpy as np
import pytest
import texelc.tinygrad
from tinygrad import Tensor
from tinygrad.runtime.support.elf import elf_loader

REL64 = 5
texelc.tinygrad.emulate("gfx1100")


def test_a_product_uses_wmma_and_suits_the_hardware_loader(monkeypatch: pytest.MonkeyPatch) -> None:
    objects: list[bytes] = []
    compile_source = texelc.tinygrad.TexelcCompiler.compile

    def record(compiler: texelc.tinygrad.TexelcCompiler, source: str) -> bytes:
        objects.append(compile_source(compiler, source))
        return objects[-1]

    monkeypatch.setattr(texelc.tinygrad.TexelcCompiler, "compile", record)
    a, b = np.random.default_rng(1).integers(-4, 5, (2, 32, 32)).astype(np.float16)
    sines = (Tensor(a) @ Tensor(b)).float().contiguous().sin().numpy()
    assert np.allclose(sines, np.sin((a @ b).astype(np.float32)), atol=1e-4)
    assert any("v_wmma" in texelc.disassemble(code) for code in objects)
    for code in objects:
        _, sections, relocations = elf_loader(code)
        # That loader takes the descriptor from the start of .rodata, and knows one kind of relocation.
        (rodata,) = (section.header.sh_addr for section in sections if section.name == ".rodata")
        assert [(place, kind) for place, _, kind, _ in relocations] == [(rodata + 16, REL64)]
