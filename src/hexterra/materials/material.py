"""A material and the way it is tiled, as immutable values."""

import reprlib
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from types import EllipsisType
from typing import Any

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
from hexterra.materials.maps import MAX_SIDE, NORMAL_CONVENTIONS, normals_from_height, resize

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
    """

    color: np.ndarray
    normal: np.ndarray | None = None
    tile_size: float = 3.0
    tiling: Tiling | None = HEX_TILING
    _: KW_ONLY
    roughness: np.ndarray | None = None
    occlusion: np.ndarray | None = None
    height: np.ndarray | None = None
    relief: float = 0.0
    name: str = "material"
    files: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        check_type("Material tiling", self.tiling, Tiling | None, "a Tiling, or None to tile plainly")
        check_type("Material name", self.name, str, "text")
        check_list("Material files", self.files, Path, "Path")
        values: dict[str, Any] = {
            "tile_size": check_number("Material tile_size", self.tile_size, above=0.0),
            "relief": check_number("Material relief", self.relief, 0.0, 1.0),
        }
        maps = {kind: _checked(kind, texels) for kind, texels in ({"color": None} | self.maps).items()}
        rows, columns = max((texels.shape[:2] for texels in maps.values()), key=lambda s: s[0] * s[1])
        if "height" in maps and "normal" not in maps:
            maps["normal"] = normals_from_height(maps["height"])
        values |= {kind: _frozen(resize(texels, (rows, columns))) for kind, texels in maps.items()}
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        rows, columns = self.color.shape[:2]
        return f"<Material {self.name!r}: {columns}×{rows} {', '.join(self.maps)}; {self.tile_size:g} m>"

    @property
    def maps(self) -> dict[str, np.ndarray]:
        """The maps that the material has, by attribute name."""
        return {kind: texels for kind in MAP_CHANNELS if (texels := getattr(self, kind)) is not None}

    @property
    def maps_key(self) -> tuple[int, ...]:
        """Equal for materials that share their arrays, however they are tiled."""
        return tuple(id(texels) for texels in self.maps.values())

    @staticmethod
    def builtin(name: str, tile_size: float = 3.0, tiling: Tiling | EllipsisType | None = ...) -> "Material":
        """A procedural material: grass, rock, scree, snow, soil or sand. Calls share their arrays.

        Unless `tiling` is given, each has its own: sand and snow rotate little, to keep the wind's direction.
        """
        from hexterra.materials.builtin import builtin_material

        material = builtin_material(name)
        return replace(material, tile_size=tile_size, tiling=material.tiling if tiling is ... else tiling)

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
        material = Material(**maps, tile_size=tile_size, tiling=tiling, relief=relief, name=name, files=files)
        if tiling is None or tiling.rotation > 0 or tiling.period is not None:
            return material
        periods = (find_period(maps[kind]) for kind in ("color", "height") if kind in maps)
        return replace(material, tiling=replace(tiling, period=next(filter(None, periods), None)))

    def save(self, folder: StrPath, normal_convention: str = "opengl") -> list[Path]:
        """Write each map as a PNG that `open` reads back unchanged, and return the paths."""
        from hexterra.materials.io.writing import write_maps

        check_choice("normal_convention", normal_convention, NORMAL_CONVENTIONS)
        return write_maps(folder, self.name, self.maps, normal_convention, self.files)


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


def _frozen(texels: np.ndarray) -> np.ndarray:
    """An immutable array, backed by `bytes`, so that materials can share it without a copy."""
    if isinstance(texels.base, bytes) and texels.flags.c_contiguous:
        return texels
    return np.ndarray(texels.shape, np.uint8, texels.tobytes())
