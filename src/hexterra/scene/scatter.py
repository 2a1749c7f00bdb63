"""Many copies of one kind of object, strewn over the ground."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from hexterra.errors import InputError
from hexterra.interpolation import smoothstep
from hexterra.options import Limits, Option, check_fields, with_options
from hexterra.scene.model import MeshSource
from hexterra.scene.overlays import Mask
from hexterra.scenery.kinds import KINDS, KindName, Traits

if TYPE_CHECKING:
    from hexterra.meshes.prepared import Shape

MAX_SCATTERS = 16
MAX_MASKED_SCATTERS = 4
MAX_TRIANGLES = 100_000
MESH_LABEL = 253
_MOST_OVERLAP = 25  # How many times over the objects' outlines may cover the ground.
_MOST_SIZE_M = 1000
_CREASE_DEG = 60.0
_PIXELS_PER_TRIANGLE = 8
_LYING = 0.33, 0.25  # As its height over its width falls between these, a solid comes to lie on the slope.


@with_options
@dataclass(frozen=True, slots=True)
class Scatter:
    """Trees, shrubs, boulders, grass or a mesh, in clumps that are the same from every camera."""

    # fmt: off
    kind: Annotated[MeshSource, Option(
        "A built-in kind, a model file, or a trimesh mesh or scene with z up.", takes=KindName | Path | Any
    )]
    density: Annotated[float | None, Option(
        "How many stand on a hectare of map. Each built-in kind has a default.", 0, 1e6
    )] = None
    _: KW_ONLY
    layer: Annotated[int | Sequence[int] | None, Option(
        "The layers that it stands on, by number from 0. By default, all.", 0, 7
    )] = None
    mask: Annotated[Any, Option(
        "Confines it further: a `Mask`, or its source.", takes=Mask | Path | None, check=Mask.of
    )] = None
    height: Annotated[Limits, Option(
        "The lowest and highest true elevation in metres. It thins out toward each.", -1e9, 1e9
    )] = (None, None)
    slope: Annotated[Limits, Option("The least and greatest slope in degrees.", 0, 90)] = (None, None)
    scale: Annotated[tuple[float, float], Option(
        "The least and greatest size, as multiples of its own. Small ones are commoner.", above=0
    )] = (0.7, 1.3)
    stands: Annotated[float, Option(
        "The share of that ground that its stands take. The rest is open.", 0, 1
    )] = 1.0
    tint: Annotated[tuple[float, float, float], Option(
        "Multiplies its linear red, green and blue.", 0, 100
    )] = (1.0, 1.0, 1.0)
    seed: Annotated[int, Option("Another seed puts them in other places.", 0, 2**32 - 1)] = 0
    shape: "Shape | None" = field(init=False, repr=False)
    traits: Traits = field(init=False, repr=False, compare=False)
    # fmt: on

    def __post_init__(self) -> None:
        check_fields(self)
        shape = None if isinstance(self.kind, str) and self.kind in KINDS else _shape_of(self.kind)
        object.__setattr__(self, "shape", shape)
        object.__setattr__(self, "traits", _mesh_traits(shape) if shape else KINDS[str(self.kind)])
        if self.scale[0] > self.scale[1]:
            raise InputError(f"Scatter scale is {self.scale}; give the least size first.")
        if self.size_m > _MOST_SIZE_M:
            raise InputError(
                f"The objects would be {self.size_m:,.0f} m across, and the limit is {_MOST_SIZE_M}. "
                "A mesh's unit is taken as a metre: give a smaller scale."
            )
        if self.overlap > _MOST_OVERLAP:
            most = self.per_m2 * 1e4 * _MOST_OVERLAP / self.overlap
            raise InputError(
                f"A density of {self.per_m2 * 1e4:,.0f} a hectare would cover the ground "
                f"{self.overlap:,.0f} times over. Give at most {most:,.0f}, or a smaller scale."
            )

    @property
    def per_m2(self) -> float:
        """How many stand on a square metre of its stands."""
        return (self.traits.density if self.density is None else self.density) / 1e4

    @property
    def size_m(self) -> float:
        """The height or the width of the largest."""
        return self.traits.size_m * self.scale[1]

    @property
    def typical_scale(self) -> float:
        """The root of the mean square, which is the geometric mean of the two ends."""
        return math.sqrt(self.scale[0] * self.scale[1])

    @property
    def overlap(self) -> float:
        """How many times over the objects' outlines cover the ground of its stands."""
        return self.per_m2 * math.pi * (self.traits.radius_m * self.typical_scale) ** 2

    @property
    def layers(self) -> tuple[int, ...] | None:
        """`layer` as a tuple."""
        return None if self.layer is None else tuple(np.atleast_1d(self.layer).tolist())

    @property
    def files(self) -> tuple[Path, ...]:
        """Those that its mesh and its mask were read from."""
        return tuple(file for part in (self.shape, self.mask) if part for file in part.files)


def check_scatters(scatters: Sequence[Scatter], layer_count: int) -> None:
    """Refuse a list that a scene with this many layers cannot draw."""
    if len(scatters) > MAX_SCATTERS:
        raise InputError(f"The scene has {len(scatters)} scatters; give at most {MAX_SCATTERS}.")
    if (masks := len({scatter.mask for scatter in scatters} - {None})) > MAX_MASKED_SCATTERS:
        raise InputError(f"The scatters have {masks} masks; share at most {MAX_MASKED_SCATTERS}.")
    for scatter in scatters:
        if max(scatter.layers or [0]) >= layer_count:
            raise InputError(
                f"A scatter's layer is {scatter.layer}, but the scene's layers are 0 to {layer_count - 1}."
            )


def _shape_of(mesh: Any) -> "Shape":
    if isinstance(mesh, str | Path) and not Path(mesh).suffix and not Path(mesh).exists():
        raise InputError(f"Scatter kind is '{mesh}'; give {', '.join(KINDS)}, or a model file.")
    from hexterra.meshes.prepared import shape_of  # It imports trimesh.

    shape = shape_of(mesh, _CREASE_DEG)
    if (triangles := sum(len(patches.faces) for patches in shape.patches)) > MAX_TRIANGLES:
        raise InputError(
            f"The scattered mesh has {triangles:,} triangles; simplify it to {MAX_TRIANGLES:,} or fewer."
        )
    return shape


def _mesh_traits(shape: "Shape") -> Traits:
    """Its origin meets the ground. With cut-out textures it is taken for a plant."""
    from hexterra.meshes.looks import look_of, mean_color

    points = np.concatenate([patches.positions.reshape(-1, 3) for patches in shape.patches])
    (bottom_m, top_m), radius_m = shape.bounds[:, 2].tolist(), float(np.hypot(*points.T[:2]).max())
    if max(np.abs(shape.centre[:2]).max(), bottom_m, -top_m) > 2 * shape.radius:
        raise InputError(
            "The scattered mesh lies far from its origin, which is where it meets the ground; move it there."
        )
    is_foliage = any(look_of(patches.part).cutoff for patches in shape.patches)
    density = min(100, 1e4 / (10 * radius_m**2))
    top_m = max(top_m, bottom_m + 0.01 * radius_m)
    # A light mesh is as quick to draw as its impostor until it is small on screen, and is exact.
    pixels = _PIXELS_PER_TRIANGLE * sum(len(patches.faces) for patches in shape.patches)
    tile_px = 128 if is_foliage else next((side for side in (32, 64) if side**2 >= pixels), 128)
    return Traits(
        MESH_LABEL,
        bottom_m,
        top_m,
        radius_m,
        mean_color(shape.patches),
        density,
        is_foliage,
        follows_slope=0 if is_foliage else float(smoothstep(*_LYING, (top_m - bottom_m) / (2 * radius_m))),
        tile_px=(tile_px, tile_px),
        azimuths=8 if is_foliage else 16,
        has_straight_edges=not is_foliage,
    )
