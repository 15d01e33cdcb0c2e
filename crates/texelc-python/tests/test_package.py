"""The package, as its users call it."""

import pickle
import struct
from array import array
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import texelc

SHADER = """define amdgpu_ps float @main(float %x) {
  %square = fmul float %x, %x
  ret float %square
}"""
KERNELS = """
@total = protected addrspace(1) global i32 5
define amdgpu_kernel void @scale(ptr addrspace(1) %values, half %factor, i8 %count, <2 x i32> %pair) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr half, ptr addrspace(1) %values, i32 %id
  %old = load half, ptr addrspace(1) %place
  %new = fmul half %old, %factor
  store half %new, ptr addrspace(1) %place
  %wide = sext i8 %count to i32
  %second = extractelement <2 x i32> %pair, i32 1
  %product = mul i32 %wide, %second
  atomicrmw add ptr addrspace(1) @total, i32 %product monotonic
  ret void
}
define amdgpu_kernel void @describe(ptr addrspace(1) %out, ptr addrspace(3) %first, ptr addrspace(3) %second) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %sizes = load <4 x i32>, ptr addrspace(4) %hidden
  store <4 x i32> %sizes, ptr addrspace(1) %out
  %next = getelementptr i32, ptr addrspace(1) %out, i32 4
  store ptr addrspace(3) %second, ptr addrspace(1) %next
  store volatile i32 1, ptr addrspace(3) %second
  ret void
}
define amdgpu_kernel void @copy(ptr addrspace(4) %from, ptr addrspace(4) %to) {
  %source = load <8 x i32>, ptr addrspace(4) %from
  %result = load <8 x i32>, ptr addrspace(4) %to
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %t = call <4 x float> @llvm.amdgcn.image.load.3d.v4f32.i32(i32 15, i32 %x, i32 %y, i32 %z, <8 x i32> %source,
                                                             i32 0, i32 0)
  call void @llvm.amdgcn.image.store.3d.v4f32.i32(<4 x float> %t, i32 15, i32 %x, i32 %y, i32 %z, <8 x i32> %result,
                                                  i32 0, i32 0)
  ret void
}"""


def loaded(name: str = "gfx1100", emit: str = "obj") -> tuple[texelc.Emulator, texelc.Module]:
    gpu = texelc.Emulator(name)
    return gpu, gpu.load(texelc.compile(KERNELS, name, os="amdhsa", emit=emit).bytes)


def test_any_buffer_compiles_to_the_same_on_any_thread() -> None:
    sources = [SHADER, SHADER.encode("utf-16"), bytearray(SHADER.encode()), np.frombuffer(SHADER.encode(), np.uint8)]
    with ThreadPoolExecutor(4) as pool:
        outputs = list(pool.map(lambda source: texelc.compile(source, "gfx1030"), sources))
    assert all(output == outputs[0] for output in outputs)
    assert [(shader.name, shader.vgprs) for shader in outputs[0].shaders] == [("main", 1)]


def test_an_error_has_its_place() -> None:
    with pytest.raises(texelc.Error, match="^2:") as caught:
        texelc.compile(SHADER.replace("%x, %x", "%x, %y"), "gfx1030")
    assert pickle.loads(pickle.dumps(caught.value)).diagnostics[0].line == 2
    with pytest.raises(texelc.Error, match="did you mean tahiti"):
        texelc.Emulator("tahitti")
    with pytest.raises(texelc.Error, match="`os` cannot be"):
        texelc.compile(SHADER, "gfx1030", os="linux")


def test_assembly_round_trips() -> None:
    assert "v_add_f32_e32 v0, 1.0, v1" in texelc.disassemble(texelc.assemble("v_add_f32 v0, 1.0, v1", "gfx900"))
    assert texelc.disassemble(array("I", [0xBF810000]), "gfx900").strip() == "s_endpgm"


def test_verify_tells_right_from_wrong() -> None:
    other = texelc.compile(SHADER.replace("fmul", "fadd"), "gfx1030").bytes
    verdicts = texelc.verify(SHADER, gpu="gfx1030") + texelc.verify(SHADER, other)
    assert [found.verdict for found in verdicts] == ["agrees", "wrong"]


@pytest.mark.parametrize("emit", ["obj", "hsaco"])
def test_arguments_of_every_kind(emit: str) -> None:
    gpu, module = loaded(emit=emit)
    values = gpu.upload(np.arange(8, dtype=np.float16)[::2])
    module.launch("scale", 1, 4, arguments=[values, 1.5, -2, struct.pack("<2i", 0, 10)])
    module.launch("scale", 1, 1, arguments=[np.uint64(values + 2), np.float16(2), np.int8(1), np.int32([0, 1])])
    assert np.frombuffer(gpu.read(values, 8), np.float16).tolist() == [0, 6, 6, 9]
    assert struct.unpack("<i", gpu.read(module.variable("total"), 4)) == (5 - 4 * 20 + 1,)


def test_hidden_arguments_and_lds_pointers_are_filled_in() -> None:
    gpu, module = loaded()
    out = gpu.allocate(20)
    module.launch("describe", (2, 3), (4, 5), arguments=[out, 64, 4])
    assert struct.unpack("<3I2HI", gpu.read(out, 20)) == (2, 3, 1, 4, 5, 64)


@pytest.mark.parametrize("name", ["gfx700", "gfx900", "gfx1030", "gfx1200"])
def test_images_convert_between_formats(name: str) -> None:
    gpu, module = loaded(name)
    texels = np.arange(3 * 4 * 5 * 2, dtype=np.uint8).reshape(3, 4, 5, 2)
    result = gpu.image(np.zeros((3, 4, 5), np.float32), dim="3d")
    module.launch("copy", 1, (5, 4, 3), arguments=[gpu.image(texels, dim="3d"), result])
    assert np.allclose(np.array(result), texels[..., 0] / 255)


def test_mistakes_are_errors() -> None:
    gpu, module = loaded()
    small, pair = gpu.allocate(6), bytes(8)
    for message, mistake in {
        "offset 6 of the allocation of 6 bytes": lambda: module.launch("scale", 1, 4, arguments=[small, 1.0, 1, pair]),
        "takes 4 arguments, not 1": lambda: module.launch("scale", arguments=[small]),
        "argument 2 is 300": lambda: module.launch("scale", arguments=[small, 1.0, 300, pair]),
        "argument 3 has 4 bytes, not 8": lambda: module.launch("scale", arguments=[small, 1.0, 1, bytes(4)]),
        "take 24 bytes, not 8": lambda: module.launch("scale", kernarg=pair),
        "too large": lambda: module.launch("scale", (2**31, 2**31), kernarg=bytes(24)),
        "no kernel": lambda: module.launch("absent"),
        "negative": lambda: gpu.allocate(-1),
        "no room": lambda: gpu.allocate(2**60),
        "cannot read 7 bytes": lambda: gpu.read(small, 7),
        "not an ELF": lambda: gpu.load(b"text"),
        "is for gfx1101": lambda: gpu.load(texelc.compile(KERNELS, "gfx1101", os="amdhsa").bytes),
        "cannot have elements": lambda: gpu.image(np.zeros((2, 2))),
    }.items():
        with pytest.raises(texelc.Error, match=message):
            mistake()
