"""A material and the way it is tiled, as immutable values."""

import reprlib
from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from types import EllipsisType
from typing import Annotated, Any, Generic, Literal, TypeVar

import numpy as np

from hexterra.errors import InputError, check_choice
from hexterra.files.atomic import StrPath
from hexterra.materials.builtin import BUILTINS
from hexterra.materials.generated import GeneratedMaps
from hexterra.materials.maps import MAX_SIDE, NORMAL_CONVENTIONS, frozen, normals_from_height, resize
from hexterra.options import Option, Slider, check_fields, with_options

# Every map that a material can hold, and its channels.
MAP_CHANNELS = {"color": 3, "normal": 3, "roughness": 1, "occlusion": 1, "height": 1}


class _Default(float):
    """A number that the caller did not give."""


_UNSET_ROTATION = _Default(1)


@with_options
@dataclass(frozen=True, slots=True)
class Tiling:
    """How hexagonal cells hide a texture's repeat (Mikkelsen 2022, "Practical Real-Time Hex-Tiling")."""

    # fmt: off
    rotation: Annotated[float, Option(
        "How far a cell may rotate: 0 for bricks, 1 for any angle. A period changes the default to 0.",
        0, 1, flag="--rotation AMOUNT", control=Slider(0, 1),
    )] = _UNSET_ROTATION
    exponent: Annotated[float, Option(
        "The power of the blend weights. Higher gives narrower borders.",
        1, 32, flag="--exponent POWER", control=Slider(1, 32),
    )] = 7.0
    contrast: Annotated[float, Option(
        "The blend's bias toward the brighter cell.", 0, 1, flag="--contrast AMOUNT", control=Slider(0, 1)
    )] = 0.6
    keep_variance: Annotated[bool, Option(
        "Restore the contrast that blending loses.", flag="--keep-variance/--no-keep-variance", control=True
    )] = True
    period: Annotated[tuple[int, int] | None, Option(
        "Repeats in one tile, which cells' offsets snap to. 0 leaves an axis free.",
        0, MAX_SIDE, flag="--period ACROSS,UP",
    )] = None
    # fmt: on

    def __post_init__(self) -> None:
        check_fields(self)
        if self.rotation is _UNSET_ROTATION:  # Rotated cells cannot line up with a period.
            object.__setattr__(self, "rotation", 0.0 if any(self.period or ()) else 1.0)

    def changed(self, **changes: Any) -> "Tiling":
        """This tiling with some fields changed. A period with no rotation sets that to 0."""
        if any(changes.get("period", ())):
            changes.setdefault("rotation", 0)
        return replace(self, **changes)


HEX_TILING = Tiling()
MATERIAL_ADVICE = "a Material, such as Material.builtin('rock')"
TileSize = Annotated[
    float,
    Option(
        "Metres across the image.",
        above=0,
        flag="--tile-size METRES",
        control=Slider(0.1, 1000, " m", logarithmic=True),
    ),
]
Relief = Annotated[
    float, Option("How strongly crags bump and mottle it from afar.", 0, 1, control=Slider(0, 1))
]
TilingOrNone = Annotated[
    Tiling | None, Option("None tiles plainly.", advice="a Tiling, or None to tile plainly")
]

Texels = TypeVar("Texels")


class _Map(Generic[Texels]):
    """A field of `Material` that holds a map, and defaults to None. Reading it loads generated maps."""

    def __set_name__(self, owner: type, kind: str) -> None:
        self._kind = kind

    def __get__(self, material: "Material | None", owner: type) -> Texels:
        maps: dict[str, Any] = {} if material is None else material.maps
        return maps.get(self._kind)  # type: ignore[return-value]

    def __set__(self, material: "Material", texels: Texels | None) -> None:
        vars(material)[self._kind] = texels


@with_options
@dataclass(frozen=True, eq=False, repr=False)
class Material:
    """A set of tileable maps, held as read-only uint8 arrays of one size, with row 0 at the top.

    Attributes:
        color: (H, W, 3), sRGB. Grey is widened and alpha is dropped.
        normal: (H, W, 3), green up. Derived from `height` if only that is given.
        roughness: (H, W), linear; so are `occlusion` and `height`.
        files: Those that it was read from, which no output will replace.
        generated: A built-in material's recipe, which stands for its maps until one of them is read.
    """

    color: _Map[np.ndarray] = _Map()
    normal: _Map[np.ndarray | None] = _Map()
    tile_size: TileSize = 3.0
    tiling: TilingOrNone = HEX_TILING
    _: KW_ONLY
    roughness: _Map[np.ndarray | None] = _Map()
    occlusion: _Map[np.ndarray | None] = _Map()
    height: _Map[np.ndarray | None] = _Map()
    relief: Relief = 0.0
    name: Annotated[str, Option()] = "material"
    files: Annotated[tuple[Path, ...], Option(takes=Sequence[Path])] = ()
    generated: Annotated[GeneratedMaps | None, Option(advice="None")] = None

    def __post_init__(self) -> None:
        check_fields(self)
        values: dict[str, Any]
        given = self._own_maps()
        # `replace` passes on both the recipe and its maps. The recipe holds only if no map was changed.
        if self.generated and (not given or _are_same(given, self.generated.load())):
            values = dict.fromkeys(MAP_CHANNELS)
        else:
            values = _checked_maps(given) | {"generated": None}
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def _own_maps(self) -> dict[str, Any]:
        return {kind: vars(self)[kind] for kind in MAP_CHANNELS if vars(self)[kind] is not None}

    def __eq__(self, other: object) -> bool:
        """Materials are equal if they share their maps and have the same settings."""
        return isinstance(other, Material) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> Hashable:
        return self.maps_key, self.tile_size, self.tiling, self.relief, self.name

    def __repr__(self) -> str:
        rows, columns = self.color.shape[:2]
        return f"<Material {self.name!r}: {columns}×{rows} {', '.join(self.maps)}; {self.tile_size:g} m>"

    @property
    def maps(self) -> dict[str, np.ndarray]:
        """The maps that the material has, by attribute name."""
        if self.generated is None:
            return self._own_maps()
        maps = self.generated.load()
        return {kind: maps[kind] for kind in MAP_CHANNELS if kind in maps}

    @property
    def maps_key(self) -> Hashable:
        """Equal for materials that share their arrays, however they are tiled."""
        return self.generated or tuple(id(texels) for texels in self.maps.values())

    @property
    def has_roughness(self) -> bool:
        """Whether it has a roughness map. Asking generates nothing."""
        return self.generated.has_roughness if self.generated else self.roughness is not None

    def changed(self, **changes: Any) -> "Material":
        """As `dataclasses.replace`, but a change to the settings alone does not generate any maps."""
        if self.generated and changes.keys().isdisjoint([*MAP_CHANNELS, "generated"]):
            return Material(**vars(self) | changes)
        return replace(self, **changes)

    @staticmethod
    def builtin(name: str, tile_size: float = 3.0, tiling: Tiling | EllipsisType | None = ...) -> "Material":
        """A procedural material: grass, rock, scree, snow, soil or sand. Calls share their arrays.

        Unless `tiling` is given, each has its own: sand and snow rotate little, to keep the wind's direction.
        """
        generated, relief, rotation = BUILTINS[check_choice("Built-in material", name, BUILTINS)]
        if tiling is ...:
            tiling = Tiling(rotation)
        return Material(tile_size=tile_size, tiling=tiling, relief=relief, name=name, generated=generated)

    @staticmethod
    @with_options
    def open(
        path: StrPath | None = None,
        tile_size: TileSize = 3.0,
        tiling: TilingOrNone = HEX_TILING,
        *,
        color: Annotated[StrPath | None, Option("The colour map.", flag="--color FILE")] = None,
        normal: Annotated[StrPath | None, Option("The normal map.", flag="--normal FILE")] = None,
        roughness: Annotated[StrPath | None, Option("The roughness map.", flag="--roughness FILE")] = None,
        occlusion: Annotated[StrPath | None, Option("The occlusion map.", flag="--occlusion FILE")] = None,
        height: Annotated[StrPath | None, Option("The height map.", flag="--height FILE")] = None,
        normal_convention: Annotated[
            str | None,
            Option(
                "What the normal map is.",
                takes=Literal[NORMAL_CONVENTIONS] | None,
                flag="--source-normals NAME",
            ),
        ] = None,
        relief: Relief = 0.7,
    ) -> "Material":
        """Read a folder or a zip, finding each map by its name, or one image as the colour.

        A map named outright is a file of the set, or any path. `normal_convention` is "opengl" or "directx";
        by default the file's name says which, or else its content. With a rotation of 0 and no period, the
        tiling takes the period found in the maps. With no `relief`, a set is as smooth as clay from afar.
        """
        from hexterra.materials.io.reading import read_maps
        from hexterra.materials.period import period_of_maps

        given = zip(MAP_CHANNELS, (color, normal, roughness, occlusion, height), strict=True)
        name, maps, files = read_maps(
            path, {kind: file for kind, file in given if file is not None}, normal_convention
        )
        material = Material(
            **maps, tile_size=tile_size, tiling=tiling, relief=relief, name=name, files=files, generated=None
        )
        if tiling is None or tiling.rotation > 0 or tiling.period is not None:
            return material
        return replace(material, tiling=replace(tiling, period=period_of_maps(maps)))

    def save(self, folder: StrPath, normal_convention: str = "opengl") -> list[Path]:
        """Write each map as a PNG that `open` reads back unchanged, and return the paths."""
        from hexterra.materials.io.writing import write_maps

        check_choice("normal_convention", normal_convention, NORMAL_CONVENTIONS)
        return write_maps(folder, self.name, self.maps, normal_convention, self.files)


def _are_same(maps: dict[str, Any], others: dict[str, np.ndarray]) -> bool:
    return maps.keys() == others.keys() and all(maps[kind] is others[kind] for kind in maps)


def _checked_maps(given: dict[str, Any]) -> dict[str, np.ndarray]:
    """The maps, all at the size of the largest. The colour is required."""
    maps = {kind: _checked(kind, texels) for kind, texels in ({"color": None} | given).items()}
    rows, columns = max((texels.shape[:2] for texels in maps.values()), key=lambda s: s[0] * s[1])
    if "height" in maps and "normal" not in maps:
        maps["normal"] = normals_from_height(maps["height"])
    return {kind: frozen(resize(texels, (rows, columns))) for kind, texels in maps.items()}


def _checked(kind: str, value: Any) -> np.ndarray:
    """`value` with the channels that a map of this kind has."""
    texels = np.asarray(
        value if hasattr(value, "__array_interface__") or hasattr(value, "__array__") else None
    )
    channels = texels.shape[2] if texels.ndim == 3 else 1
    allowed = {"color": (1, 3, 4), "normal": (3, 4)}.get(kind, (1,))
    if texels.dtype != np.uint8 or texels.ndim not in (2, 3) or channels not in allowed:
        shape = "(H, W, 3)" if MAP_CHANNELS[kind] == 3 else "(H, W)"
        given = f"{texels.dtype} of shape {texels.shape}" if texels.ndim else reprlib.repr(value)
        raise InputError(
            f"Material {kind} is {given}; give a uint8 array of shape {shape}, or use Material.open."
        )
    rows, columns = texels.shape[:2]
    if not 0 < min(rows, columns) <= max(rows, columns) <= MAX_SIDE:
        raise InputError(f"Material {kind} is {columns}×{rows}; give 1 to {MAX_SIDE} texels a side.")
    if channels == MAP_CHANNELS[kind] and texels.shape[2:] != (1,):
        return texels
    texels = np.atleast_3d(texels)[..., :3]
    return np.broadcast_to(texels, (rows, columns, 3)) if MAP_CHANNELS[kind] == 3 else texels[..., 0]
