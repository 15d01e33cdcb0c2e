"""Makes up resources for a SPIR-V module, as a scene for `texelc run` and as a job for module.c.

What the module needs comes from `spirv-cross --reflect`, so nothing here relies on texelc's reading of it.
"""

import math
import random
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# Where each scalar lies in a file, and its code for `struct`.
Layout = list[tuple[int, str]]

SIDE = 16
VERTICES = 70
OPEN_LENGTH = 256
CODES = {"": "f", "i": "i", "u": "I", "b": "I", "d": "d", "f16": "e"}
CODES |= {"i8": "b", "u8": "B", "i16": "h", "u16": "H", "i64": "q", "u64": "Q"}
SCALARS = {"float": "", "int": "i", "uint": "u", "bool": "b", "double": "d", "half": "f16", "float16_t": "f16"}
SCALARS |= {f"{kind}{bits}_t": f"{kind[0]}{bits}" for kind in ("int", "uint") for bits in (8, 16, 64)}
# Vulkan's number for the view, texelc's name, and the depth and the layers.
DIMS = {
    "1D": (0, "1d", 1, 1),
    "2D": (1, "2d", 1, 1),
    "3D": (2, "3d", 8, 1),
    "Cube": (3, "cube", 1, 6),
    "1DArray": (4, "1darray", 1, 3),
    "2DArray": (5, "2darray", 1, 3),
    "CubeArray": (6, "cube", 1, 12),
}
# By bits and channels, the number of the unorm format, or for 32 bits that of the unsigned one.
FORMAT_NUMBERS = {8: {1: 9, 2: 16, 4: 37}, 16: {1: 70, 2: 77, 4: 91}, 32: {1: 98, 2: 101, 4: 107}}
WIDE = {"f": ("rgba32_float", 109), "i": ("rgba32_sint", 108), "I": ("rgba32_uint", 107)}
DEPTH_FORMAT = 126
DESCRIPTOR_TYPES = {"separate_samplers": 0, "textures": 1, "separate_images": 2, "images": 3, "ubos": 6, "ssbos": 7}


class Skipped(Exception):
    """The two sides cannot be compared, for this reason."""


@dataclass(frozen=True)
class Setting:
    """How a module is run. Each step from the default takes away something that Vulkan leaves open."""

    # Undefined values are 0.
    is_zeroed: bool = False
    # Integers are 1, which keeps indices in bounds, and samplers keep to level 0.
    is_plain: bool = False
    # One invocation runs, so there is no race, and no vertex has an index beyond a table.
    is_alone: bool = False
    seed: int = 1


@dataclass
class Output:
    """A file that lavapipe writes, the same from `texelc run --dump`, and what to compare in them."""

    theirs: str
    ours: str
    layout: Layout
    # The last place of a normalized channel, in which rounding may differ.
    slack: int = 0


def shape(name: str) -> tuple[str, int, int]:
    """The code, the columns and the rows of a GLSL type."""
    if name in SCALARS:
        return CODES[SCALARS[name]], 1, 1
    if not (match := re.fullmatch(r"(\w*?)(vec|mat)(\d)(?:x(\d))?", name)):
        raise Skipped(f"the type {name}")
    columns = int(match[3]) if match[2] == "mat" else 1
    return CODES[match[1]], columns, int(match[4] or match[3])


def storage_format(name: str) -> tuple[str, int, str, int]:
    """texelc's name, Vulkan's number, the code and the channels of a GLSL image format."""
    if name == "r11f_g11f_b10f":
        # The two sides may round differently, so this one is only read.
        return "rg11b10_float", 122, "I", 1
    if not (match := re.fullmatch(r"(r|rg|rgba)(8|16|32)(f|i|ui|_snorm|)", name)):
        raise Skipped(f"the image format {name}")
    channels, bits = len(match[1]), int(match[2])
    ending, step = {"": ("unorm", 0), "_snorm": ("snorm", 1), "ui": ("uint", 4), "i": ("sint", 5), "f": ("float", 6)}[
        match[3]
    ]
    code = {8: "B", 16: "H", 32: "I"}[bits]
    code = {16: "e", 32: "f"}[bits] if ending == "float" else code.lower() if ending[0] == "s" else code
    return f"{match[1]}{bits}_{ending}", FORMAT_NUMBERS[bits][channels] + step - 4 * (bits == 32), code, channels


def packed(code: str, count: int) -> Layout:
    return [(index * struct.calcsize(code), code) for index in range(count)]


@dataclass
class Job:
    reflection: Json
    folder: Path
    # The ids of the variables that depth comparisons use.
    compared: set[tuple[int, int]]
    has_implicit_levels: bool
    # Moves every float a little, to show which results hang on rounding.
    noise: random.Random | None
    noise_size: float
    setting: Setting
    rng: random.Random = field(init=False)
    lines: list[str] = field(default_factory=list)
    scene: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    bindings: dict[str, list[str]] = field(default_factory=dict)
    outputs: list[Output] = field(default_factory=list)
    # The GLSL of the stage that feeds the module or catches its results, and its extension.
    partner: tuple[str, str] | None = None

    def __post_init__(self) -> None:
        self.rng = random.Random(self.setting.seed)
        self.lines += ["levels - 0"] * self.setting.is_plain

    def jitter(self, value: float, size: float) -> float:
        return value + self.noise.uniform(-size, size) if self.noise else value

    def value(self, code: str) -> float:
        """Small whole numbers, which serve as counts and indices, and floats away from 0."""
        if code in "efd":
            return self.jitter(self.rng.uniform(0.1, 1), self.noise_size)
        return self.rng.randrange(1, 2 if self.setting.is_plain else 4)

    def write(self, name: str, layout: Layout, values: list[float] | None = None) -> bytes:
        data = bytearray(-(-max(at + struct.calcsize(code) for at, code in layout) // 4) * 4)
        for (at, code), value in zip(layout, values or [self.value(code) for _, code in layout], strict=True):
            struct.pack_into("<" + code, data, at, value)
        (self.folder / name).write_bytes(data)
        return bytes(data)

    def lengths(self, item: Json, open_length: int) -> list[int]:
        """The lengths of an array, the outermost first."""
        constants = {each["variable_id"]: each.get("default_value") for each in self.items("specialization_constants")}
        sizes = zip(item.get("array", []), item.get("array_size_is_literal", []), strict=True)
        lengths = [size or open_length if is_literal else constants.get(size) for size, is_literal in sizes]
        if None in lengths:
            raise Skipped("an array whose length is computed")
        return [length for length in reversed(lengths) if length]

    def items(self, key: str) -> list[Json]:
        return list(self.reflection.get(key, []))

    def layout(self, member: Json, start: int) -> Iterator[tuple[int, str]]:
        lengths, stride = self.lengths(member, OPEN_LENGTH), member.get("array_stride", 0)
        for index in range(math.prod(lengths)):
            at = start + member.get("offset", 0) + index * stride // math.prod(lengths[1:])
            if member["type"] in self.reflection.get("types", {}):
                for inner in self.reflection["types"][member["type"]]["members"]:
                    yield from self.layout(inner, at)
                continue
            code, columns, rows = shape(member["type"])
            steps = [member.get("matrix_stride", 0), struct.calcsize(code)][:: -1 if member.get("row_major") else 1]
            yield from ((at + c * steps[0] + r * steps[1], code) for c in range(columns) for r in range(rows))

    def add_descriptors(self) -> None:
        for key, kind in DESCRIPTOR_TYPES.items():
            for item in self.items(key):
                where = f"{item['set']}.{item['binding']}"
                if where in self.bindings:
                    self.share_binding(item, key, where)
                    continue
                self.bindings[where] = []
                for element in range(math.prod(self.lengths(item, 4))):
                    name = f"r{item['set']}_{item['binding']}_{element}"
                    place = f"{item['set']} {item['binding']} {element}"
                    self.bindings[where].append(self.add_descriptor(item, kind, name, place))

    def share_binding(self, item: Json, key: str, where: str) -> None:
        """HLSL names a combined image sampler as a sampler and an image at one binding."""
        start = f"sampler - {item['set']} {item['binding']} "
        if key != "separate_images" or not any(line.startswith(start) for line in self.lines):
            raise Skipped("two variables at one binding")
        self.lines = [line for line in self.lines if not line.startswith(start)]
        del self.bindings[where]
        self.bindings[where] = [
            self.add_descriptor(item, 1, f"c{item['set']}_{item['binding']}_{element}", f"{start[10:]}{element}")
            for element in range(math.prod(self.lengths(item, 4)))
        ]

    def add_descriptor(self, item: Json, kind: int, name: str, place: str) -> str:
        """Gives the value for the scene's `bindings`."""
        compares = (item["set"], item["binding"]) in self.compared or item["type"].endswith("Shadow")
        if kind == 0:
            self.lines.append(f"sampler - {place} 0 {int(compares)}")
            return f'"{self.add_sampler(name, compares, True)}"'
        if kind < 4:
            return self.add_image(item, kind, name, place, compares)
        layout = list(self.layout({"type": item["type"]}, 0))
        self.write(name, layout)
        self.lines.append(f"buffer {name} {place} {kind} 0")
        self.tables.append(f'[buffers.{name}]\nfile = "{name}"')
        self.outputs += [Output(name, f"buffer.{name}", layout)] * (kind == 7)
        return f'"{name}"'

    def add_sampler(self, name: str, compares: bool, filters: bool) -> str:
        mode, test = "linear" if filters else "nearest", "less" if compares else "never"
        self.tables.append(f'[samplers.{name}s]\nfilter = "{mode}"\nmip_filter = "{mode}"\ncompare = "{test}"')
        self.tables += ["max_lod = 0"] * self.setting.is_plain
        return name + "s"

    def texels(self, size: list[int], levels: int, channels: int, code: str, is_3d: bool) -> list[float]:
        """Waves that repeat with the texture, so that a filter's precision matters little."""
        phase, values = self.rng.uniform(0, 6), list[float]()
        for level in range(levels):
            width, height, depth = (max(1, side >> level) for side in size)
            for z in range(depth if is_3d else size[2]):
                for y, x, channel in ((y, x, c) for y in range(height) for x in range(width) for c in range(channels)):
                    angles = [(x + 0.5) / width + 0.21 * channel, (y + 0.5) / height - 0.37 * channel, z / depth / 2]
                    wave = sum(0.13 * math.sin(math.tau * angle + phase) for angle in angles) + 0.47 + 0.03 * level
                    values.append(self.jitter(wave, 2**-11) if code in "ef" else int(wave * 100))
        return values

    def add_image(self, item: Json, kind: int, name: str, place: str, compares: bool) -> str:
        match = re.fullmatch(r"([iu]?)(?:sampler|texture|image)(\w+?)(?:Shadow)?", item["type"])
        if not match or match[2] not in (*DIMS, "Buffer"):
            raise Skipped(f"an image of the type {item['type']}")
        code, channels = CODES[match[1]], 4
        ours, number = ("d32_float", DEPTH_FORMAT) if compares else WIDE[code]
        channels = 1 if compares else 4
        if kind == 3 and "format" in item and item["format"] != "unknown":
            ours, number, code, channels = storage_format(item["format"])
        view, dim, depth, layers = DIMS.get(match[2], DIMS["1D"])
        size = [SIDE * (8 if match[2] == "Buffer" else 1), SIDE if view % 4 else 1, depth * layers]
        # Vulkan leaves the level open where a quad spans two faces.
        levels = 1 if kind == 3 or match[2] == "Buffer" or dim == "cube" and self.has_implicit_levels else 3
        values = self.texels(size, levels, channels, code, dim == "3d")
        if self.setting.is_plain and kind == 3 and ours.endswith("int"):
            values = [1] * len(values)
        self.write(name, packed(code, len(values)), values)
        is_result = kind == 3 and ours != "rg11b10_float"
        kept = "buffer" if match[2] == "Buffer" else "texture"
        self.outputs += [Output(name, f"{kept}.{name}", packed(code, len(values)), "norm" in ours)] * is_result
        if match[2] == "Buffer":
            self.lines.append(f"buffer {name} {place} {5 if kind == 3 else 4} {number}")
            self.tables.append(f'[buffers.{name}]\nfile = "{name}"\nformat = "{ours}"')
            return f'"{name}"'
        extent = f"{size[0]} {size[1]} {depth} {layers} {levels} {int(compares)}"
        self.lines.append(f"image {name} {place} {kind} {number} {channels * struct.calcsize(code)} {view} {extent}")
        dim = "2darray" if (dim, kind) == ("cube", 3) else dim
        self.tables.append(
            f'[textures.{name}]\nfile = "{name}"\nformat = "{ours}"\ndim = "{dim}"\nsize = {size}\nlevels = {levels}'
        )
        sampler = self.add_sampler(name, compares, code == "f")
        return f'{{ texture = "{name}", sampler = "{sampler}" }}' if kind == 1 else f'"{name}"'

    def locations(self, key: str) -> Iterator[tuple[int, str, int]]:
        """The location, the code and the components of each vector among the inputs or outputs."""

        def walk(item: Json, location: int) -> Iterator[tuple[int, str, int]]:
            for _ in range(math.prod(self.lengths(item, 1))):
                members = self.reflection.get("types", {}).get(item["type"], {}).get("members")
                if members is None:
                    code, columns, rows = shape(item["type"])
                    if code not in WIDE:
                        raise Skipped("an input or an output of other than 32 bits")
                    yield from ((location + column, code, rows) for column in range(columns))
                    location += columns
                for member in members or []:
                    found = list(walk(member, member.get("location", location)))
                    yield from found
                    location = found[-1][0] + 1

        return (found for item in self.items(key) if "location" in item for found in walk(item, item["location"]))

    def fragment(self, writes_depth: bool) -> None:
        corners, declarations, body = [[[0.0] * 4] * 3] * 32, "", ""
        attributes = ["[" + ", ".join(map(str, each)) + "]" for each in corners]
        for location, code, rows in self.locations("inputs"):
            values = [[self.value(code) for _ in range(4)] for _ in range(3)]
            flat = [[str(value) for value in values[0]]] * 3
            attributes[location] = str(values) if code == "f" else str(flat)
            vector, name = {"f": "vec4", "i": "ivec4", "I": "uvec4"}[code], f"v{location}"
            origin, right, down = (f"{vector}({str(corner)[1:-1]})" for corner in values)
            value = f"{origin} + at.x * ({right} - {origin}) + at.y * ({down} - {origin})" if code == "f" else origin
            kind = vector[:-1] + str(rows) if rows > 1 else {"f": "float", "i": "int", "I": "uint"}[code]
            declarations += f"layout(location = {location}) out {kind} {name};\n"
            body += f"{name} = {kind}({value});\n"
        start = "vec2 at = 2 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);\ngl_Position = vec4(2 * at - 1, 0, 1);\n"
        self.partner = f"#version 450\n{declarations}void main() {{\n{start}{body}}}\n", "vert"
        side = 1 if self.setting.is_alone else SIDE
        self.scene.append(f"size = [{side}, {side}]\nattributes = [{', '.join(attributes)}]")
        self.lines += ["shader module.spv 16", "shader partner.spv 1", f"size - {side} {side}"]
        targets = [(at, f"color.{at}", code, rows, WIDE[code][1]) for at, code, rows in self.locations("outputs")]
        for location, name, code, rows, number in targets + [(8, "depth", "f", 1, DEPTH_FORMAT)] * writes_depth:
            (self.folder / name).write_bytes(bytes(16 * side * side))
            self.lines.append(f"target {name} {location} {number}")
            self.outputs.append(
                Output(name, name, [at for at in packed(code, 4 * side * side) if at[0] % 16 < 4 * rows])
            )

    def vertex(self, has_position: bool) -> None:
        for location, code, _ in self.locations("inputs"):
            name = f"attribute{location}"
            self.write(name, packed(code, 4 * VERTICES))
            self.lines.append(f"vertices {name} {location} {WIDE[code][1]}")
            self.tables.append(f'[buffers.{name}]\nfile = "{name}"\nformat = "{WIDE[code][0]}"')
            self.bindings[f"location.{location}"] = [f'"{name}"']
        # A geometry shader stores each output to a buffer of its own, in the last set.
        results, declarations, body = [("position.0", "f", 4, "gl_in[0].gl_Position")] * has_position, "", ""
        for location, code, rows in self.locations("outputs"):
            scalar, vector = {"f": ("float", "vec"), "i": ("int", "ivec"), "I": ("uint", "uvec")}[code]
            declarations += (
                f"layout(location = {location}) in {vector + str(rows) if rows > 1 else scalar} v{location}[];\n"
            )
            results.append((f"location.{location}", code, rows, f"v{location}[0]"))
        declarations += f"layout(set = 7, binding = 0) buffer Results {{ uint results[][{VERTICES}][4]; }};\n"
        for index, (name, code, rows, source) in enumerate(results):
            for row in range(rows):
                bits = f"{'floatBitsToUint' if code == 'f' else 'uint'}({source}.{'xyzw'[row]})"
                body += f"results[{index}][gl_PrimitiveIDIn][{row}] = {bits};\n"
            layout = [
                at for at in packed(code, 4 * (1 if self.setting.is_alone else VERTICES)) if at[0] % 16 < 4 * rows
            ]
            self.outputs.append(Output(f"results:{16 * VERTICES * index}", name, layout))
        (self.folder / "results").write_bytes(bytes(16 * VERTICES * max(1, len(results))))
        head = "#version 450\nlayout(points) in;\nlayout(points, max_vertices = 1) out;\n"
        self.partner = f"{head}{declarations}void main() {{\n{body}}}\n", "geom"
        self.lines += ["shader module.spv 1", "shader partner.spv 8", "size - 1 1", "buffer results 7 0 0 7 0"]
        self.scene.append(f"size = [{VERTICES}, 1]")

    def make(self, writes_depth: bool, has_position: bool) -> str:
        """Writes the files, the scene among them, and gives the job."""
        if self.items("subpass_inputs"):
            raise Skipped("an input attachment")
        self.add_descriptors()
        stage, shader = self.reflection["entryPoints"][0]["mode"], ['[shader]\nfile = "ours.spv"']
        groups = 1 if self.setting.is_alone else 2
        if stage == "frag":
            self.fragment(writes_depth)
        elif stage == "vert":
            self.vertex(has_position)
        else:
            self.lines.append("shader module.spv 32")
            self.scene.append(f"size = [{SIDE}, {SIDE}]")
            shader.append(f"workgroups = [{groups}, 1, 1]")
        for item in self.items("push_constants"):
            data = self.write("push", list(self.layout({"type": item["type"]}, 0)))
            self.lines.append("push push")
            shader.append(f"push_constants = {list(struct.unpack(f'<{len(data) // 4}I', data))}")
        bindings = ["[bindings]"] + [f'"{key}" = [{", ".join(values)}]' for key, values in self.bindings.items()]
        (self.folder / "scene.toml").write_text(
            "\n".join(["version = 1", *self.scene, *shader, *bindings, *self.tables])
        )
        counts = {"frag": "3 1 1", "vert": f"{VERTICES} 1 1"}.get(stage, f"{groups} 1 1")
        return "\n".join([*self.lines, f"run - {counts}\n"])
