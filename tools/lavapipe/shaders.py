"""Writes a scene's shader twice: in GLSL, and in LLVM IR as a driver would lower it."""

from scenes import SIDE, Linear, Scene

VERTEX = """#version 450
void main() { gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1); }
"""
COORDINATES = {"1d": 1, "1darray": 2, "2d": 2, "2darray": 3, "3d": 3, "cube": 3}


def is_layered(scene: Scene) -> bool:
    return "array" in scene.dim or scene.dim == "cube" and scene.size[2] > 6


def coordinates(scene: Scene) -> list[Linear]:
    return scene.coords[: COORDINATES[scene.dim] + (scene.dim == "cube" and is_layered(scene))]


def glsl(scene: Scene) -> str:
    def value(terms: Linear) -> str:
        return "({} * gl_FragCoord.x + {} * gl_FragCoord.y + {})".format(*map(float, terms))

    def vector(prefix: str, parts: list[str]) -> str:
        scalar = "int" if prefix else "float"
        return f"{f'{prefix}vec{len(parts)}' if len(parts) > 1 else scalar}({', '.join(parts)})"

    parts = [value(terms) for terms in coordinates(scene)]
    if is_layered(scene):
        parts[-1] = f"floor{parts[-1]}"
    operands = {name: value(terms) for name, terms in scene.operands.items()}
    lod, place = operands.get("lod", "0"), vector("", parts)
    offset = [f"ivec2{scene.offset}"] if scene.offset else []
    suffix = "Offset" if offset else ""
    if scene.op == "fetch":
        name, arguments = "texelFetch", [vector("i", parts), f"int({lod})"]
    elif scene.op == "gather":
        last = [*operands.values(), *offset] if operands else [*offset, str(scene.channel)]
        name, arguments = f"textureGather{suffix}", [place, *last]
    elif scene.gradients:
        name = "textureGrad"
        arguments = [place, *(vector("", list(map(str, row))) for row in scene.gradients)]
    elif "compare" in operands:
        name, arguments = "texture", [vector("", [*parts, operands["compare"]])]
    else:
        name = "textureLod" if "lod" in operands else f"texture{suffix}"
        arguments = [place, *offset, *operands.values()]
    call = f"{name}(t, {', '.join(arguments)})"

    prefix = {"uint": "u", "sint": "i"}.get(scene.format.split("_")[1], "")
    if scene.op == "size":
        result = f"uvec4(textureSize(t, int({lod})), textureQueryLevels(t))"
    elif scene.op == "lod":
        result = f"floatBitsToUint(vec4(textureQueryLod(t, {place}), 0, 1))"
    elif scene.op == "sample" and "compare" in operands:
        result = f"floatBitsToUint(vec4({call}, 0, 0, 1))"
    else:
        result = f"uvec4({call})" if prefix else f"floatBitsToUint({call})"
    shape = "Cube" if scene.dim == "cube" else scene.dim[:2].upper()
    kind = shape + "Array" * is_layered(scene) + "Shadow" * ("compare" in operands)
    return f"""#version 450
layout(binding = 0) uniform {prefix}sampler{kind} t;
layout(location = 0) out uvec4 words;
void main() {{ words = {result}; }}
"""


class Body:
    """IR instructions with numbered results."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def add(self, text: str) -> str:
        self.lines.append(f"  %v{len(self.lines)} = {text}\n")
        return f"%v{len(self.lines) - 1}"

    def call(self, name: str, *arguments: str) -> str:
        return self.add(f"call float @llvm.{name}({', '.join(f'float {a}' for a in arguments)})")

    def value(self, terms: Linear) -> str:
        across = self.call("fma.f32", "%u", str(float(terms[0] * SIDE)), str(float(terms[2])))
        return self.call("fma.f32", "%v", str(float(terms[1] * SIDE)), across)

    def integer(self, value: str) -> str:
        return "i32 " + self.add(f"fptosi float {value} to i32")

    def cube(self, direction: list[str], layer: str) -> list[str]:
        face, s, t, major = (self.call(f"amdgcn.cube{n}", *direction) for n in ["id", "sc", "tc", "ma"])
        scale = self.call("amdgcn.rcp.f32", self.call("fabs.f32", major))
        on_face = [self.call("fma.f32", along, scale, "1.5") for along in (s, t)]
        return [*on_face, self.call("fma.f32", layer, "8.0", face)]


def llvm_ir(scene: Scene) -> str:
    body = Body()
    parts = [body.value(terms) for terms in coordinates(scene)]
    if is_layered(scene):
        parts[-1] = body.call("floor.f32", parts[-1])
    if scene.dim == "cube":
        parts = body.cube(parts[:3], [*parts, "0.0"][3])
    operands = {name: body.value(terms) for name, terms in scene.operands.items()}
    lod, dmask = operands.get("lod", "0.0"), 15
    if scene.op in ("fetch", "size"):
        name, sampler = ("load.mip", "") if scene.op == "fetch" else ("getresinfo", "")
        arguments = [body.integer(part) for part in [*(parts if scene.op == "fetch" else []), lod]]
    else:
        sampler = "<4 x i32> %sampler, i1 false, "
        name = {"sample": "sample", "gather": "gather4", "lod": "getlod"}[scene.op]
        for present, word in [("compare" in operands, "c"), ("bias" in operands, "b"),
                              (scene.gradients, "d"), ("lod" in operands, "l"),
                              (scene.op == "gather", "lz"), (scene.offset, "o")]:  # fmt: skip
            name += f".{word}" if present else ""
        dmask = {"sample": 15, "gather": 1 << scene.channel, "lod": 15}[scene.op]
        floats = [operands[key] for key in ("bias", "compare") if key in operands]
        floats += [str(float(step)) for row in scene.gradients or [] for step in row]
        arguments = [f"float {part}" for part in [*floats, *parts, *[lod] * ("lod" in operands)]]
        if scene.offset:
            arguments.insert(0, f"i32 {scene.offset[0] & 63 | (scene.offset[1] & 63) << 8}")
    texel = body.add(
        f"call <4 x float> @llvm.amdgcn.image.{name}.{scene.dim}(i32 {dmask}, "
        f"{', '.join(arguments)}, <8 x i32> %texture, {sampler}i32 0, i32 0)"
    )
    channels = [body.add(f"extractelement <4 x float> {texel}, i32 {at}") for at in range(4)]
    if scene.op == "lod":
        channels[2:] = ["0.0", "1.0"]
    exported = ", ".join(f"float {channel}" for channel in channels)
    return f"""define amdgpu_ps void @main(<8 x i32> inreg %texture, <4 x i32> inreg %sampler, <2 x float> %uv) {{
  %u = extractelement <2 x float> %uv, i32 0
  %v = extractelement <2 x float> %uv, i32 1
{"".join(body.lines)}  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, {exported}, i1 true, i1 true)
  ret void
}}
"""
