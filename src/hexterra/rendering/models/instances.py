"""Tessellate models into the depth that the terrain shares."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import numpy as np

from hexterra.gpu.blocks import Array, Block, Blocks, Define, Float, Vec4
from hexterra.gpu.drawing import draw_mesh
from hexterra.gpu.llvmpipe import batches
from hexterra.gpu.textures import Target
from hexterra.rendering.models.meshes import GpuMesh
from hexterra.rendering.view import View
from hexterra.scene.model import Model

if TYPE_CHECKING:
    from hexterra.meshes.prepared import Shape

_MOST_SEGMENTS = 63
# Models are cut for this share of the error allowed, since the tessellator's triangles are uneven.
_ERROR_SHARE = 0.55
_INSTANCE = np.dtype([("instance", "f4", (4, 4))])  # shaders/models/vertex.glsl has its layout.


class ModelPassBlock(Block):
    MOST_SEGMENTS: Define = _MOST_SEGMENTS
    CURVED: Define
    DEPTH_ONLY: Define
    WIREFRAME: Define
    errors_per_m: Float  # How many of the allowed errors a metre spans, at a distance of 1.
    view_sides: Annotated[Vec4, Array(4)]


class InstanceSet:
    """A scene's models, as arrays with a row for each.

    Args:
        ground_z: What lifts each model onto the ground.

    Attributes:
        centres: World positions.
        radii_m: Of spheres around the curved surfaces.
        groups: The rows that share each (shape, smooth).
    """

    def __init__(
        self,
        models: Sequence[Model],
        ground_z: Sequence[float],
        meshes: Iterable[tuple["Shape", Sequence[GpuMesh]]],
    ) -> None:
        self.models, self._meshes = models, dict(meshes)
        groups = defaultdict(list)
        for row, model in enumerate(models):
            groups[model.shape, model.smooth].append(row)
        self.groups = {key: np.array(rows) for key, rows in groups.items()}
        self.centres = np.array([model.centre for model in models])
        self.centres[:, 2] += ground_z
        # Each axis is a row, and is scaled for a mesh whose radius is 1.
        self._axes = np.array([model.axes.T * model.shape.radius for model in models])
        scales = np.linalg.norm(self._axes, axis=2)
        self.radii_m = np.zeros(len(models))
        for (shape, _), rows in self.groups.items():
            reach = max(mesh.reach for mesh in self._meshes[shape])
            half_box = np.max([mesh.half_box for mesh in self._meshes[shape]], axis=0)
            self.radii_m[rows] = np.minimum(
                scales[rows].max(axis=1) * reach, np.linalg.norm(scales[rows] * half_box, axis=1)
            )

    def draw(
        self,
        target: Target,
        view: View,
        spheres: np.ndarray,
        pixel_error: float,
        *,
        kinds: np.ndarray | None = None,
        wireframe: bool = False,
    ) -> None:
        """Draw each model within its sphere.

        Args:
            spheres: (N, 4) centres from the eye, and radii. A radius of 0 leaves the model out.
            kinds: Each model's kind of surface. With none, only depth is drawn.
        """
        centres, radii = spheres[:, :3], spheres[:, 3]
        seen = (radii > 0) & view.sees(spheres.T[[0, 1, 2, 3, 3, 3]])
        # By distance and not by depth, so that turning the camera changes nothing.
        errors_per_m = view.pixels_per_m / view.least_cosine**2 / (pixel_error * _ERROR_SHARE)
        gaps = 1 if view.orthographic else np.maximum(np.linalg.norm(centres, axis=1) - radii, 0.02 * radii)
        view_block = view.block(pixel_error)
        sides = view.planes[:, :4].T / np.linalg.norm(view.planes[:3, :4], axis=0)[:, None]
        instances = self._records(centres, radii, kinds)
        fineness = instances["instance"][:, 0, 3] * errors_per_m / gaps
        for (shape, smooth), members in self.groups.items():
            rows = members[seen[members]]
            block = ModelPassBlock(
                CURVED=smooth,
                DEPTH_ONLY=kinds is None,
                WIREFRAME=wireframe,
                errors_per_m=errors_per_m,
                view_sides=sides,
            )
            for mesh in self._meshes[shape]:
                blocks = Blocks(view_block, block, mesh.look)
                _draw_instances(target, mesh, instances[rows], fineness[rows], blocks)

    def _records(self, centres: np.ndarray, radii: np.ndarray, kinds: np.ndarray | None) -> np.ndarray:
        """Models are numbered from 1. The numbers of scattered objects start far higher."""
        records = np.zeros(len(radii), _INSTANCE)
        columns, axes = records["instance"], self._axes * (radii / self.radii_m)[:, None, None]
        columns[:, :3, :3], columns[:, 3, :3] = axes, centres
        columns[:, 0, 3] = np.linalg.norm(axes, axis=2).max(axis=1)
        columns[:, 1, 3] = 0 if kinds is None else kinds
        columns[:, 2, 3] = 1 + np.arange(len(radii))
        return records


def _draw_instances(
    target: Target, mesh: GpuMesh, instances: np.ndarray, fineness: np.ndarray, blocks: Blocks
) -> None:
    """A bend times an instance's `fineness` is at least the square of the segments that it needs."""
    most = mesh.bends.max()
    # Instances that need up to 2^octave segments go together. Those that need one skip the tessellator.
    octaves = np.ceil(0.5 * np.log2(np.maximum(fineness * most, 1)))
    for octave in np.unique(octaves):
        stages, ranges = ["whole.vert"], [(0, len(mesh.bends))]
        if octave:
            segments = np.clip(np.sqrt(mesh.bends / most) * 2**octave, 1, _MOST_SEGMENTS)
            stages = ["pn_triangle.vert", "pn_triangle.tesc", "pn_triangle.tese"]
            ranges = batches(segments**2)
        if blocks[ModelPassBlock].WIREFRAME:
            stages.append("wireframe.geom")
        files = tuple(f"models/{name}" for name in (*stages, "surface.frag"))
        draw_mesh(target, files, blocks, mesh.corners, instances[octaves == octave], ranges)
