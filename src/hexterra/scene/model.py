"""A mesh that stands in a scene."""

from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np

from hexterra.errors import InputError, UnusedOptionError, as_items, check_numbers
from hexterra.files.atomic import StrPath
from hexterra.materials.material import MATERIAL_ADVICE, Material
from hexterra.options import Option, check_fields, with_options
from hexterra.scene.placement import Heights

if TYPE_CHECKING:
    from hexterra.meshes.prepared import MeshSource as MeshSource
    from hexterra.meshes.prepared import Shape
else:
    MeshSource = object  # The real type needs trimesh, which is slow to import.


PerAxis = tuple[float, float, float]


def _check_position(position: Any) -> tuple[float, ...]:
    return check_numbers("Model position", position, 2 if len(as_items(position)) == 2 else 3)


@with_options
@dataclass(frozen=True, slots=True, eq=False)
class Model:
    """A mesh, drawn as curved PN-triangles. Models of one mesh share its memory."""

    # fmt: off
    mesh: Annotated[MeshSource, Option(
        'A model file, "icosahedron", or a trimesh mesh or scene with z up.',
        takes=Literal["icosahedron"] | Path | Any,
    )]
    position: Annotated[Sequence[float], Option(
        "World x, y and z of the mesh's origin. With no z, it stands on the ground.", check=_check_position
    )] = (0.0, 0.0, 0.0)
    scale: Annotated[float | PerAxis, Option(
        "Metres in one of the mesh's units: one number, or one for each of its axes.", above=0
    )] = 1.0
    rotation: Annotated[float | PerAxis, Option(
        "Degrees anticlockwise, seen from above; or about x, then y, then z.", flag="--turn [X,Y,]Z"
    )] = 0.0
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
    def angles(self) -> PerAxis:
        """`rotation` as degrees about x, y and z."""
        return self.rotation if isinstance(self.rotation, tuple) else (0.0, 0.0, self.rotation)

    @property
    def axes(self) -> np.ndarray:
        """(3, 3) whose columns are the world vectors of one unit along the mesh's x, y and z."""
        angles = np.radians(self.angles)
        (cos_x, cos_y, cos_z), (sin_x, sin_y, sin_z) = np.cos(angles), np.sin(angles)
        about_x = np.array([[1, 0, 0], [0, cos_x, -sin_x], [0, sin_x, cos_x]])
        about_y = np.array([[cos_y, 0, sin_y], [0, 1, 0], [-sin_y, 0, cos_y]])
        about_z = np.array([[cos_z, -sin_z, 0], [sin_z, cos_z, 0], [0, 0, 1]])
        return about_z @ about_y @ about_x * self.scale

    @property
    def centre(self) -> np.ndarray:
        """The world position of the middle of the mesh's box. See `place`."""
        return self.place(self.shape.centre)

    @property
    def radius_m(self) -> float:
        """Of a sphere about the `centre` that holds the mesh."""
        half_box = (self.shape.bounds[1] - self.shape.centre) * self.scale
        return float(min(np.max(self.scale) * self.shape.radius, np.linalg.norm(half_box)))

    def place(self, points: np.ndarray) -> np.ndarray:
        """The world positions of (..., 3) points of the mesh. If `position` has no z, it counts as 0."""
        return points @ self.axes.T + (*self.position, 0)[:3]


def ground_under(models: Sequence[Model], ground: Heights) -> np.ndarray:
    """(N,) world z of the `ground` under each model whose position has none, and 0 for the others."""
    z = np.zeros(len(models))
    if rows := [row for row, model in enumerate(models) if len(model.position) == 2]:
        z[rows] = ground(*np.transpose([models[row].position for row in rows]))
    if np.isnan(z).any():
        row = int(np.isnan(z).argmax())
        raise InputError(
            f"models[{row}] has no ground to stand on at {models[row].position}. "
            "Give metres east and north of the terrain's centre, or give its z too."
        )
    return z
