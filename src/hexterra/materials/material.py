"""A material and the way it is tiled, as immutable values."""

import reprlib
from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from types import EllipsisType
from typing import Any, Generic, TypeVar

import numpy as np

from hexterra.errors import (
    InputError,
    check_choice,
    check_flags,
    check_integer,
    check_list,
    check_number,
    check_numbers,
    check_type,
)
from hexterra.files.atomic import StrPath
from hexterra.materials.builtin import BUILTINS
from hexterra.materials.generated import GeneratedMaps
from hexterra.materials.maps import MAX_SIDE, NORMAL_CONVENTIONS, frozen, normals_from_height, resize

# Every map that a material can hold, and its channels.
MAP_CHANNELS = {"color": 3, "normal": 3, "roughness": 1, "occlusion": 1, "height": 1}


class _Default(float):
    """A number that the caller did not give."""


@dataclass(frozen=True, slots=True)
class Tiling:
    """How hexagonal cells hide a texture's repeat (Mikkelsen 2022, "Practical Real-Time Hex-Tiling").

    Attributes:
        rotation: How far a cell may rotate, from 0 (offsets only: bricks, planks) to 1 (any angle).
            By default 1, or 0 with a `period`, since rotated cells cannot line up.
        exponent: The power of the blend weights. Higher gives narrower borders.
        contrast: The blend's bias toward the brighter cell, from 0 to 1.
        keep_variance: Restore the contrast that blending loses at cell borders.
        period: How many times the pattern repeats (across, up) one tile. Each cell's offset snaps to
            whole repeats, so that courses line up. 0 leaves that axis free.
    """

    rotation: float = _Default(1)
    exponent: float = 7
    contrast: float = 0.6
    keep_variance: bool = True
    period: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        check_flags(keep_variance=self.keep_variance)
        if self.period is not None:
            check_numbers("Tiling period", self.period, 2)
            period = tuple(check_integer("Tiling period", count, 0, MAX_SIDE) for count in self.period)
            object.__setattr__(self, "period", period)
            if any(period) and isinstance(self.rotation, _Default):
                object.__setattr__(self, "rotation", 0)
        for name, low, high in (("rotation", 0, 1), ("exponent", 1, 32), ("contrast", 0, 1)):
            object.__setattr__(self, name, check_number(f"Tiling {name}", getattr(self, name), low, high))

    def changed(self, **changes: Any) -> "Tiling":
        """This tiling with each of `changes` that is not None."""
        given = {name: value for name, value in changes.items() if value is not None}
        if "period" in given:
            given.setdefault("rotation", _Default(self.rotation))
        return replace(self, **given)


HEX_TILING = Tiling()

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


@dataclass(frozen=True, eq=False, repr=False)
class Material:
    """A set of tileable maps, held as read-only uint8 arrays of one size, with row 0 at the top.

    Attributes:
        color: (H, W, 3), sRGB. Grey is widened and alpha is dropped.
        normal: (H, W, 3), green up. Derived from `height` if only that is given.
        tile_size: Metres across the image's width. Texels are square.
        tiling: None tiles plainly.
        roughness: (H, W), linear; so are `occlusion` and `height`.
        relief: How strongly large-scale crags bump and mottle the material from afar, from 0 to 1.
        files: Those that it was read from, which no output will replace.
        generated: A built-in material's recipe, which stands for its maps until one of them is read.
    """

    color: _Map[np.ndarray] = _Map()
    normal: _Map[np.ndarray | None] = _Map()
    tile_size: float = 3.0
    tiling: Tiling | None = HEX_TILING
    _: KW_ONLY
    roughness: _Map[np.ndarray | None] = _Map()
    occlusion: _Map[np.ndarray | None] = _Map()
    height: _Map[np.ndarray | None] = _Map()
    relief: float = 0.0
    name: str = "material"
    files: tuple[Path, ...] = ()
    generated: GeneratedMaps | None = None

    def __post_init__(self) -> None:
        check_type("Material tiling", self.tiling, Tiling | None, "a Tiling, or None to tile plainly")
        check_type("Material name", self.name, str, "text")
        check_list("Material files", self.files, Path, "Path")
        check_type("Material generated", self.generated, GeneratedMaps | None, "None")
        values: dict[str, Any] = {
            "tile_size": check_number("Material tile_size", self.tile_size, above=0.0),
            "relief": check_number("Material relief", self.relief, 0.0, 1.0),
        }
        given = self._own_maps()
        # `replace` passes on both the recipe and its maps. The recipe holds only if no map was changed.
        if self.generated and (not given or _are_same(given, self.generated.load())):
            values |= dict.fromkeys(MAP_CHANNELS)
        else:
            values |= _checked_maps(given) | {"generated": None}
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def _own_maps(self) -> dict[str, Any]:
        return {kind: vars(self)[kind] for kind in MAP_CHANNELS if vars(self)[kind] is not None}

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
    def open(
        path: StrPath | None = None,
        tile_size: float = 3.0,
        tiling: Tiling | None = HEX_TILING,
        *,
        color: StrPath | None = None,
        normal: StrPath | None = None,
        roughness: StrPath | None = None,
        occlusion: StrPath | None = None,
        height: StrPath | None = None,
        normal_convention: str | None = None,
        relief: float = 0.7,
    ) -> "Material":
        """Read a folder or a zip, finding each map by its name, or one image as the colour.

        A map named outright is a file of the set, or any path. `normal_convention` is "opengl" or "directx";
        by default the file's name says which, or else its content. With a rotation of 0 and no period, the
        tiling takes the period found in the maps. With no `relief`, a set is as smooth as clay from afar.
        """
        from hexterra.materials.io.reading import read_maps
        from hexterra.materials.period import find_period

        if normal_convention is not None:
            check_choice("normal_convention", normal_convention, NORMAL_CONVENTIONS)
        given = zip(MAP_CHANNELS, (color, normal, roughness, occlusion, height), strict=True)
        name, maps, files = read_maps(
            path, {kind: file for kind, file in given if file is not None}, normal_convention
        )
        material = Material(
            **maps, tile_size=tile_size, tiling=tiling, relief=relief, name=name, files=files, generated=None
        )
        if tiling is None or tiling.rotation > 0 or tiling.period is not None:
            return material
        periods = (find_period(maps[kind]) for kind in ("color", "height") if kind in maps)
        return replace(material, tiling=replace(tiling, period=next(filter(None, periods), None)))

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
