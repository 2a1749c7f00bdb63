"""A mesh that stands in a scene."""

import math
from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np

from hexterra.errors import UnusedOptionError
from hexterra.files.atomic import StrPath
from hexterra.materials.material import MATERIAL_ADVICE, Material
from hexterra.options import Option, check_fields, with_options
from hexterra.scene.placement import Position

if TYPE_CHECKING:
    from hexterra.meshes.prepared import MeshSource as MeshSource
    from hexterra.meshes.prepared import Shape
else:
    MeshSource = object  # The real type needs trimesh, which is slow to import.


@with_options
@dataclass(frozen=True, slots=True, eq=False)
class Model:
    """A mesh, drawn as curved PN-triangles. Models of one mesh share its memory."""

    # fmt: off
    mesh: Annotated[MeshSource, Option(
        'A model file, "icosahedron", or a trimesh mesh or scene with z up.',
        takes=Literal["icosahedron"] | Path | Any,
    )]
    position: Annotated[Position, Option("Where the mesh's origin lies in the world.")] = (0.0, 0.0, 0.0)
    scale: Annotated[float, Option("Metres in one of the mesh's units.", above=0)] = 1.0
    rotation: Annotated[float, Option("Degrees anticlockwise, seen from above.", flag="--turn DEGREES")] = 0.0
    material: Annotated[Material | None, Option(
        "Projected along the world's axes, in place of its own colours.", advice=MATERIAL_ADVICE
    )] = None
    smooth: Annotated[bool, Option("Whether its triangles are curved or left flat.", flag="--flat")] = True
    crease: Annotated[float, Option(
        "Edges that bend by more degrees stay sharp.", 0, 180, flag="--crease DEGREES"
    )] = 60.0
    _: KW_ONLY
    texture: Annotated[StrPath | None, Option(
        "An image for its UVs, in place of its own materials.", flag="--texture FILE"
    )] = None
    shape: "Shape" = field(init=False, repr=False)
    # fmt: on

    def __post_init__(self) -> None:
        from hexterra.meshes.prepared import shape_of  # It imports trimesh.

        check_fields(self)
        if self.material is not None and self.texture is not None:
            raise UnusedOptionError(
                "A material and a texture both replace the model's colours; give only one.", "texture"
            )
        object.__setattr__(self, "shape", shape_of(self.mesh, self.crease, self.texture))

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
