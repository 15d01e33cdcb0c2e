"""Draws each scene with lavapipe and with `texelc run`, and compares the pictures."""

import argparse
import json
import math
import os
import random
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scenes import FORMATS, SCENES, SIDE, Scene
from shaders import VERTEX, glsl, is_layered, llvm_ir

GPUS = ["gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1200"]
# Lavapipe's short cuts in filtering and in the level of detail are turned off.
LAVAPIPE = {
    "VK_ICD_FILENAMES": str(next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), "")),
    "GALLIVM_PERF": "no_rho_approx,no_quad_lod,no_aos_sampling",
    "LP_NUM_THREADS": "0",
    "MESA_SHADER_CACHE_DISABLE": "true",
}
WRAPS = ["repeat", "mirror", "edge", "border", "mirror_once_edge"]
COMPARISONS = ["never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal"]
BORDERS = {"transparent": 0, "black": 2, "white": 4}
CUSTOM_BORDER = 1000287003


def run(*command: str | Path) -> None:
    done = subprocess.run(command, env=os.environ | LAVAPIPE, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr}")


def block_size(scene: Scene) -> int:
    return 4 if scene.format.startswith("bc") else 1


def random_block(scene: Scene, rng: random.Random) -> bytes:
    """Any bits, except that floats lie between 0 and 1 and compressed blocks are valid."""
    size = FORMATS[scene.format][1]
    bits = rng.getrandbits(8 * size)
    if scene.format == "rg11b10_float":
        bits = rng.randrange(0x200, 0x3C0) | rng.randrange(0x200, 0x3C0) << 11 | rng.randrange(0x100, 0x1E0) << 22
    elif scene.format.endswith("_float"):
        code = "e" if "16" in scene.format else "f"
        return b"".join(struct.pack(code, rng.random()) for _ in range(size // struct.calcsize(code)))
    elif scene.format in ("bc4_snorm", "bc5_snorm"):
        # An end point of -128 means -127, but lavapipe interpolates from it as it stands.
        return bits.to_bytes(size, "little").replace(b"\x80", b"\x81")
    elif scene.format.startswith("bc7"):
        mode = rng.randrange(8)
        bits = (bits >> mode | 1) << mode
    elif scene.format.startswith("bc6") and bits & 0x13 == 0x13:
        bits ^= 0x10
    return bits.to_bytes(size, "little")


def random_levels(scene: Scene) -> list[bytes]:
    rng, levels = random.Random(scene.name), []
    for level in range(scene.levels):
        width, height, depth = (max(1, side >> level) for side in scene.size)
        blocks = math.ceil(width / block_size(scene)) * math.ceil(height / block_size(scene))
        blocks *= depth if scene.dim == "3d" else scene.size[2]
        levels.append(b"".join(random_block(scene, rng) for _ in range(blocks)))
    return levels


def ktx2(scene: Scene, levels: list[bytes]) -> bytes:
    """A KTX2 file with an empty data format descriptor."""
    width, height, depth = scene.size
    faces = 6 if scene.dim == "cube" else 1
    shape = [width, height * ("1d" not in scene.dim), depth * (scene.dim == "3d")]
    shape += [depth // faces * is_layered(scene), faces, len(levels)]
    descriptor = 80 + 24 * len(levels)
    head = struct.pack("<13I2Q", FORMATS[scene.format][0], 1, *shape, 0, descriptor, 4, 0, 0, 0, 0)
    index, offset = b"", descriptor + 4 + sum(map(len, levels))
    for level in levels:
        offset -= len(level)
        index += struct.pack("<3Q", offset, len(level), len(level))
    return b"\xabKTX 20\xbb\r\n\x1a\n" + head + index + struct.pack("<I", 4) + b"".join(levels[::-1])


def scene_file(scene: Scene) -> str:
    lines = ["version = 1", f"size = [{SIDE}, {SIDE}]", 'shader = { file = "shader.ll", arguments = ["t", "s"] }']
    lines += ["[textures.t]", 'file = "texture.ktx2"']
    lines += [f"{key} = {json.dumps(value)}" for key, value in scene.view.items()]
    lines += ["[samplers.s]", *(f"{key} = {json.dumps(value)}" for key, value in scene.sampler.items())]
    return "\n".join(lines)


def vulkan_settings(scene: Scene) -> list[str]:
    sampler, is_3d = scene.sampler, scene.dim == "3d"
    wrap, border = sampler.get("wrap", "repeat"), sampler.get("border", "transparent")
    views = {"1d": 0, "2d": 1, "3d": 2, "cube": 6 if is_layered(scene) else 3, "1darray": 4, "2darray": 5}
    settings: dict[str, object] = {
        "side": SIDE,
        "format": FORMATS[scene.format][0],
        "block_bytes": FORMATS[scene.format][1],
        "block_size": block_size(scene),
        "aspect": 2 if scene.format.startswith("d") else 1,
        "image_type": {"1d": 0, "3d": 2}.get(scene.dim[:2], 1),
        "view_type": views[scene.dim],
        "width": scene.size[0],
        "height": scene.size[1],
        "depth": scene.size[2] if is_3d else 1,
        "layers": 1 if is_3d else scene.size[2],
        "levels": scene.levels,
        "mag_filter": int(sampler.get("filter") == "linear"),
        "min_filter": int(sampler.get("min_filter", sampler.get("filter")) == "linear"),
        "mip_filter": int(sampler.get("mip_filter") == "linear"),
        "compare": COMPARISONS.index(str(sampler.get("compare", "never"))),
        "unnormalized": int("unnormalized" in sampler),
        "border": BORDERS.get(str(border), CUSTOM_BORDER),
    }
    settings |= {key: scene.view.get(key, 0) for key in ("base_level", "base_layer")}
    settings |= {key: sampler.get(key, usual) for key, usual in [("lod_bias", 0), ("min_lod", 0), ("max_lod", 15)]}
    for channel, letter in zip("rgba", str(scene.view.get("swizzle", "rgba"))):
        settings[channel] = 1 + "01rgba".index(letter)
    for at in range(4):
        settings[f"border{at}"] = border[at] if isinstance(border, list) else 0
    for at in range(3):
        settings[f"wrap{at}"] = WRAPS.index(str(wrap[at] if isinstance(wrap, list) else wrap))
    return [f"{key}={value}" for key, value in settings.items()]


def rule(scene: Scene) -> tuple[str, float, float]:
    """The rule's name, the difference that it allows, and the share of pixels that must keep it."""
    number = scene.format.split("_")[1]
    if scene.op not in ("fetch", "size"):
        return ("exact", 0, 1) if number in ("uint", "sint") else ("filtered", 2 / 255, 0.99)
    if number == "srgb" or scene.format[:3] in ("bc1", "bc2", "bc3", "bc4", "bc5"):
        return "decoded", 3 / 255, 1
    if scene.op == "fetch" and number in ("unorm", "snorm"):
        return "exact but for the float's rounding", 2**-23, 1
    return "exact", 0, 1


def problem(scene: Scene, ours: bytes, theirs: bytes) -> str | None:
    name, allowed, share = rule(scene)
    layout = "<4f" if allowed else "<4I"
    pairs = list(zip(struct.iter_unpack(layout, ours), struct.iter_unpack(layout, theirs), strict=True))
    if scene.op != "lod" and len({pair[1] for pair in pairs}) < 2:
        return "lavapipe's picture is flat, so the scene shows nothing"
    wrong = [at for at, pair in enumerate(pairs) if not all(abs(a - b) <= allowed for a, b in zip(*pair))]
    if len(wrong) <= (1 - share) * len(pairs):
        return None
    at = wrong[0]
    return (
        f"{len(wrong)} pixels break the rule '{name}'; at {at % SIDE},{at // SIDE} {pairs[at][0]} is not {pairs[at][1]}"
    )


def check(scene: Scene, texelc: Path, work: Path) -> str | None:
    folder, levels = work / scene.name, random_levels(scene)
    folder.mkdir(exist_ok=True)
    (folder / "texels").write_bytes(b"".join(levels))
    (folder / "texture.ktx2").write_bytes(ktx2(scene, levels))
    (folder / "shader.frag").write_text(glsl(scene))
    (folder / "shader.ll").write_text(llvm_ir(scene))
    (folder / "scene.toml").write_text(scene_file(scene))
    spirv, ours, theirs = folder / "shader.spv", folder / "ours", folder / "theirs"
    run("glslangValidator", "-V", folder / "shader.frag", "-o", spirv)
    run(work / "draw", work / "vertex.spv", spirv, folder / "texels", theirs, *vulkan_settings(scene))
    for gpu in GPUS:
        run(texelc, "run", folder / "scene.toml", "--gpu", gpu, "--words", ours)
        if found := problem(scene, ours.read_bytes(), theirs.read_bytes()):
            return f"{scene.name} on {gpu}: {found}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texelc", type=Path, help="the binary to check")
    parser.add_argument("names", nargs="*", help="only the scenes whose names start with one of these")
    parser.add_argument("--keep", type=Path, help="a folder in which the scenes and pictures stay")
    options = parser.parse_args()
    scenes = [scene for scene in SCENES if scene.name.startswith(tuple(options.names or [""]))]
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(os.cpu_count()) as pool:
        work: Path = options.keep or Path(temporary)
        work.mkdir(exist_ok=True)
        (work / "shader.vert").write_text(VERTEX)
        run("glslangValidator", "-V", work / "shader.vert", "-o", work / "vertex.spv")
        run("cc", "-Wall", "-Werror", Path(__file__).with_name("draw.c"), "-lvulkan", "-o", work / "draw")
        problems = [found for found in pool.map(lambda scene: check(scene, options.texelc, work), scenes) if found]
    print(
        *problems,
        f"{len(scenes) - len(problems)} of {len(scenes)} scenes agree with lavapipe on {len(GPUS)} GPUs",
        sep="\n",
    )
    sys.exit(1 if problems or not scenes else 0)


if __name__ == "__main__":
    main()
