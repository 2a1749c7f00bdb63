"""A mesh that stands in a scene."""

import math
import os
from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hexterra.errors import InputError, check_flags, check_number, check_numbers, check_type
from hexterra.files.atomic import StrPath
from hexterra.materials.material import Material

if TYPE_CHECKING:
    from hexterra.meshes.prepared import MeshSource, Shape


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    """A mesh, drawn as curved PN-triangles. Models of one mesh share its memory.

    Attributes:
        mesh: A model file, "icosahedron", or a trimesh mesh or scene with z up.
        position: Where the mesh's origin lies in the world.
        scale: Metres in one of the mesh's units.
        rotation: Degrees about z, anticlockwise seen from above.
        material: Hex-tiled and projected along the world's axes, in place of the mesh's own colours.
        smooth: False leaves each triangle flat.
        crease: Edges that bend by more than this many degrees stay sharp.
        texture: An image for the mesh's UVs, in place of its own materials.
    """

    mesh: "MeshSource"
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    scale: float = 1.0
    rotation: float = 0.0
    material: Material | None = None
    smooth: bool = True
    crease: float = 60.0
    _: KW_ONLY
    texture: StrPath | None = None
    shape: "Shape" = field(init=False, repr=False)

    def __post_init__(self) -> None:
        from hexterra.meshes.prepared import shape_of

        check_type(
            "Model material", self.material, Material | None, "a Material, such as Material.builtin('rock')"
        )
        check_type("Model texture", self.texture, str | os.PathLike | None, "the path of an image")
        check_flags(smooth=self.smooth)
        if self.material is not None and self.texture is not None:
            raise InputError("A material and a texture both replace the model's colours; give only one.")
        checked: dict[str, Any] = {
            "position": check_numbers("Model position", self.position, 3),
            "scale": check_number("Model scale", self.scale, above=0),
            "rotation": check_number("Model rotation", self.rotation),
            "crease": check_number("Model crease", self.crease, 0, 180),
        }
        checked["shape"] = shape_of(self.mesh, checked["crease"], self.texture)
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def look(self) -> Hashable:
        """Equal for models whose materials share their maps and their tiling."""
        material = self.material
        return material and (material.maps_key, material.tile_size, material.tiling)

    @property
    def files(self) -> tuple[Path, ...]:
        """Those that its mesh, textures and material were read from."""
        return (*self.shape.files, *(self.material.files if self.material else ()))

    @property
    def centre(self) -> np.ndarray:
        """The world position of the middle of the mesh's box."""
        return self.place(self.shape.centre)

    def place(self, points: np.ndarray) -> np.ndarray:
        """The world positions of (..., 3) points of the mesh."""
        cos, sin = math.cos(math.radians(self.rotation)), math.sin(math.radians(self.rotation))
        return points @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) * self.scale + self.position
