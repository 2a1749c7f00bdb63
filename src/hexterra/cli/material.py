"""The options that choose a material and the way it is tiled."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from hexterra.cli.options import option_panel, parse_counts
from hexterra.errors import InputError

if TYPE_CHECKING:
    from hexterra.materials.material import Material


_material, _tiling = map(option_panel, ("Material", "Tiling"))


@dataclass(frozen=True)
class MaterialOptions:
    """A texture set's files, and its tiling."""

    color: Annotated[Path | None, _material("The colour map, if its name does not tell.", "FILE")] = None
    normal: Annotated[Path | None, _material("The normal map.", "FILE")] = None
    roughness: Annotated[Path | None, _material("The roughness map.", "FILE")] = None
    occlusion: Annotated[Path | None, _material("The occlusion map.", "FILE")] = None
    height: Annotated[Path | None, _material("The height map.", "FILE")] = None
    source_normals: Annotated[str | None, _material("What the normal map is: opengl or directx.", "NAME")] = (
        None
    )
    tile_size: Annotated[float | None, _material("The width of one tile (3).", "METRES")] = None
    rotation: Annotated[
        float | None, _tiling("How far cells turn: 0 for bricks, 1 for any angle.", "AMOUNT")
    ] = None
    exponent: Annotated[
        float | None, _tiling("Higher gives narrower borders between cells (7).", "POWER")
    ] = None
    contrast: Annotated[
        float | None, _tiling("How far borders lean to the brighter cell, 0 to 1 (0.6).", "AMOUNT")
    ] = None
    keep_variance: Annotated[
        bool | None, _tiling("Restore the contrast that blending loses (the default).", None)
    ] = None
    period: Annotated[str | None, _tiling("Repeats in one tile, for offsets to snap to.", "ACROSS,UP")] = None

    @property
    def files(self) -> dict[str, Any]:
        """The path given for each map, or None."""
        from hexterra.materials.material import MAP_CHANNELS

        return {kind: getattr(self, kind) for kind in MAP_CHANNELS}

    def open(self, source: str | None) -> "Material":
        """A folder, a zip, an image or a built-in's name. With no source and no colour map, it is soil."""
        from hexterra.materials.builtin import BUILTIN_NAMES
        from hexterra.materials.material import HEX_TILING, Material, Tiling

        period = None if self.period is None else parse_counts("--period", self.period, "ACROSS,UP")
        changes = {field.name: getattr(self, field.name) for field in fields(Tiling)} | {"period": period}
        tiling, files = HEX_TILING.changed(**changes), self.files
        name = "soil" if source is None else source
        size: dict[str, Any] = {} if self.tile_size is None else {"tile_size": self.tile_size}

        if name not in BUILTIN_NAMES or any(files.values()) or (source and Path(source).exists()):
            return Material.open(
                source, tiling=tiling, **size, **files, normal_convention=self.source_normals
            )
        if self.source_normals is not None:
            raise InputError("A built-in material takes no --source-normals; leave it out.")
        material = Material.builtin(name, **size)
        return replace(material, tiling=(material.tiling or HEX_TILING).changed(**changes))
