"""The scenes that texelc and lavapipe both draw."""

from dataclasses import dataclass, field

SIDE = 64

# Vulkan's number and the bytes of a texel or block.
FORMATS = {
    "r8_unorm": (9, 1), "r8_sint": (14, 1), "rg8_snorm": (17, 2), "rgba8_unorm": (37, 4),
    "rgba8_snorm": (38, 4), "rgba8_uint": (41, 4), "rgba8_srgb": (43, 4), "rgb10a2_unorm": (64, 4),
    "rgb10a2_uint": (68, 4), "r16_unorm": (70, 2), "rg16_snorm": (78, 4), "rg16_sint": (82, 4),
    "rgba16_unorm": (91, 8), "rgba16_float": (97, 8), "r32_uint": (98, 4), "rg32_float": (103, 8),
    "rgba32_sint": (108, 16), "rgba32_float": (109, 16), "rg11b10_float": (122, 4),
    "d16_unorm": (124, 2), "d24_unorm": (125, 4), "d32_float": (126, 4), "bc1_unorm": (133, 8),
    "bc1_srgb": (134, 8), "bc2_unorm": (135, 16), "bc3_unorm": (137, 16), "bc4_unorm": (139, 8),
    "bc4_snorm": (140, 8), "bc5_unorm": (141, 16), "bc5_snorm": (142, 16),
    "bc6h_ufloat": (143, 16), "bc6h_sfloat": (144, 16), "bc7_unorm": (145, 16),
    "bc7_srgb": (146, 16),
}  # fmt: skip

# A coordinate is a * x + b * y + c of the pixel's centre. All numbers are exact in a float.
Linear = tuple[float, float, float]
Setting = str | float | bool | list[str] | list[float]

# No pixel falls on the line between two texels, where lavapipe mirrors the other way.
TILTED: list[Linear] = [(3 / 64, 1 / 256, -1.1259765625), (-1 / 512, 5 / 128, -0.75048828125),
                        (1 / 64, 3 / 128, -0.6279296875)]  # fmt: skip
AROUND: list[Linear] = [(1 / 16, 1 / 256, -2.0625), (-1 / 128, 1 / 16, -1.78125),
                        (3 / 128, 5 / 128, -2.0078125)]  # fmt: skip
PIXELS: list[Linear] = [(1 / 4, 0, 0), (0, 1 / 4, 0), (1 / 32, 1 / 32, 0)]
LAYER: Linear = (1 / 32, 1 / 16, -1.0)
RAMP: Linear = (1 / 32, 3 / 64, -0.5078125)
DEPTH: Linear = (1 / 128, 1 / 128, 0.001953125)


def scaled(texels: float) -> list[Linear]:
    """Steps of so many texels, of 16, from pixel to pixel: the level of detail is its log2."""
    return [(texels / 16, 0, 0.009765625), (0, texels / 16, 0.021484375), (0, 0, 0.3125)]


@dataclass
class Scene:
    """`op` is fetch, size, lod, sample or gather. `operands` may hold lod, bias and compare."""

    name: str
    op: str
    format: str = "rgba8_unorm"
    dim: str = "2d"
    size: tuple[int, int, int] = (16, 16, 1)
    levels: int = 1
    coords: list[Linear] = field(default_factory=lambda: TILTED)
    operands: dict[str, Linear] = field(default_factory=dict)
    offset: tuple[int, int] | None = None
    gradients: list[list[float]] | None = None
    channel: int = 0
    sampler: dict[str, Setting] = field(default_factory=dict)
    view: dict[str, str | int] = field(default_factory=dict)


SHAPES = {"1d": (16, 1, 1), "1darray": (16, 1, 4), "2darray": (16, 16, 4), "3d": (16, 16, 4)}
LINEAR: dict[str, Setting] = {"filter": "linear"}
TRILINEAR: dict[str, Setting] = {"filter": "linear", "mip_filter": "linear"}


def fetches() -> list[Scene]:
    scenes = [Scene(f"fetch-{name}", "fetch", name, coords=PIXELS) for name in FORMATS]
    for dim, size in SHAPES.items():
        coords = [PIXELS[0], PIXELS[2]] if dim == "1darray" else PIXELS
        scenes.append(Scene(f"fetch-{dim}", "fetch", dim=dim, size=size, coords=coords))
    corner: list[Linear] = [(1 / 32, 0, 0), (0, 1 / 32, 0), (0, 0, 1)]
    level: dict[str, Linear] = {"lod": (1 / 64, 1 / 64, 0)}
    # Lavapipe answers a size query once for several pixels.
    halves: dict[str, Linear] = {"lod": (1 / 32, 0, 0)}
    return scenes + [
        Scene("fetch-mip", "fetch", size=(13, 10, 1), levels=3, coords=corner, operands=level),
        Scene("fetch-swizzle", "fetch", coords=PIXELS, view={"swizzle": "b1r0"}),
        Scene("fetch-view", "fetch", dim="2darray", size=(16, 16, 4), levels=4, coords=corner,
              operands=level, view={"base_level": 1, "base_layer": 2}),
        Scene("size-3d", "size", dim="3d", size=(20, 9, 5), levels=3, operands=halves),
        Scene("size-2darray", "size", dim="2darray", size=(20, 9, 5), levels=3, operands=halves),
    ]  # fmt: skip


def filters() -> list[Scene]:
    scenes = [Scene("nearest", "sample", size=(13, 10, 1))]
    for wrap in ["repeat", "mirror", "edge", "mirror_once_edge", "border"]:
        scenes.append(Scene(f"nearest-{wrap}", "sample", sampler={"wrap": wrap}))
        scenes.append(Scene(f"linear-{wrap}", "sample", sampler=LINEAR | {"wrap": wrap}))
    borders: list[Setting] = ["black", "white", [0.25, 0.5, 0.75, 0.5]]
    for number, border in enumerate(borders):
        sampler = LINEAR | {"wrap": ["border", "mirror", "edge"], "border": border}
        scenes.append(Scene(f"border-{number}", "sample", sampler=sampler))
    for name in ["rgba8_srgb", "rgba16_float", "rg8_snorm", "rg11b10_float", "bc7_unorm"]:
        scenes.append(Scene(f"linear-{name}", "sample", name, sampler=LINEAR))
    for dim, size in SHAPES.items():
        coords = {"1darray": [TILTED[0], LAYER], "2darray": [*TILTED[:2], LAYER]}.get(dim, TILTED)
        scenes.append(Scene(f"linear-{dim}", "sample", dim=dim, size=size, coords=coords, sampler=LINEAR))
    texels: list[Linear] = [(5 / 16, 1 / 64, -2.0), (1 / 32, 9 / 32, -1.0)]
    return scenes + [
        Scene("nearest-integer", "sample", "rg16_sint"),
        Scene("offset", "sample", offset=(3, -5), sampler=LINEAR),
        Scene("unnormalized", "sample", coords=texels, operands={"lod": (0, 0, 0)},
              sampler=LINEAR | {"wrap": "edge", "unnormalized": True, "max_lod": 0.0}),
    ]  # fmt: skip


def levels() -> list[Scene]:
    lod, bias = {"lod": RAMP}, {"bias": (1 / 64, 1 / 32, -1.5078125)}
    clamped = TRILINEAR | {"min_lod": 0.75, "max_lod": 2.5}
    return [
        Scene("lod-nearest", "sample", levels=5, operands=lod),
        Scene("lod-trilinear", "sample", levels=5, operands=lod, sampler=TRILINEAR),
        Scene("lod-clamped", "sample", levels=5, operands=lod, sampler=clamped),
        Scene("lod-min-filter", "sample", levels=5, operands=lod, sampler={"min_filter": "linear"}),
        Scene("lod-3d", "sample", dim="3d", size=(16, 8, 8), levels=4, operands=lod, sampler=TRILINEAR),
        Scene("quads", "sample", levels=5, coords=scaled(2), sampler=TRILINEAR),
        Scene("quads-bias", "sample", levels=5, coords=scaled(2), operands=bias, sampler=TRILINEAR),
        Scene("quads-sampler-bias", "sample", levels=5, coords=scaled(4), sampler=TRILINEAR | {"lod_bias": -0.625}),
        Scene("quads-query", "lod", levels=2, coords=scaled(4), sampler=TRILINEAR),
        Scene("gradients", "sample", levels=5, gradients=[[1 / 16, 0], [0, 1 / 4]], sampler=TRILINEAR),
        Scene("gradients-diagonal", "sample", levels=5, gradients=[[1 / 8, 1 / 8], [0, 1 / 16]], sampler=TRILINEAR),
    ]  # fmt: skip


def cubes_and_gathers() -> list[Scene]:
    scenes = []
    for name in ["less", "less_equal", "greater", "greater_equal"]:
        sampler = LINEAR | {"compare": name}
        scenes.append(Scene(f"compare-{name}", "sample", "d16_unorm", operands={"compare": DEPTH}, sampler=sampler))
    zero: dict[str, Linear] = {"lod": (0, 0, 0)}
    cube = (8, 8, 6)
    return scenes + [
        Scene("cube-nearest", "sample", dim="cube", size=cube, coords=AROUND, operands=zero),
        Scene("cube-linear", "sample", dim="cube", size=(4, 4, 6), coords=AROUND, operands=zero, sampler=LINEAR),
        Scene("cube-trilinear", "sample", dim="cube", size=cube, levels=3, coords=AROUND,
              operands={"lod": RAMP}, sampler=TRILINEAR),
        Scene("cube-array", "sample", dim="cube", size=(8, 8, 18), coords=[*AROUND, (1 / 32, 0, 0)],
              operands=zero, sampler=LINEAR),
        Scene("gather", "gather"),
        Scene("gather-blue-border", "gather", channel=2, sampler={"wrap": "border", "border": "white"}),
        Scene("gather-offset", "gather", offset=(-2, 7), sampler={"wrap": "mirror"}),
        Scene("gather-array", "gather", dim="2darray", size=(16, 16, 4), coords=[*TILTED[:2], LAYER]),
        Scene("gather-compare", "gather", "d32_float", operands={"compare": DEPTH}, sampler={"compare": "greater_equal"}),
    ]  # fmt: skip


SCENES = fetches() + filters() + levels() + cubes_and_gathers()
