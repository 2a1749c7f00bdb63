"""Tessellate models into the depth that the terrain shares."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hexterra.gpu.programs import program
from hexterra.gpu.textures import Target
from hexterra.rendering.geometry_pass import batches
from hexterra.rendering.model_meshes import Piece, upload
from hexterra.rendering.view import View
from hexterra.scene.model import Model

if TYPE_CHECKING:
    from hexterra.meshes.prepared import Shape

_MOST_SEGMENTS = 63
# Models are cut for this share of the error allowed, since the tessellator's triangles are uneven.
_ERROR_SHARE = 0.55
_INSTANCE = np.dtype([("centre_eye", "f4", 3), ("placing", "f4", 4)])


class Fleet:
    """A scene's models, as arrays with a row for each.

    Attributes:
        centres: World positions.
        radii_m: Of spheres around the curved surfaces.
        groups: The rows that share each (shape, smooth).
    """

    def __init__(self, models: Sequence[Model], earlier: "Fleet | None") -> None:
        self.models = models
        groups = defaultdict(list)
        for row, model in enumerate(models):
            groups[model.shape, model.smooth].append(row)
        self.groups = {key: np.array(rows) for key, rows in groups.items()}
        held = earlier.pieces if earlier else {}
        self.pieces: dict[Shape, list[Piece]] = {
            shape: held.get(shape) or upload(shape) for shape in {shape for shape, _ in groups}
        }
        self.centres = np.array([model.centre for model in models])
        self.rotations = np.radians([model.rotation for model in models])
        self.radii_m = np.array([model.scale * model.shape.radius for model in models])
        for (shape, _), rows in self.groups.items():
            self.radii_m[rows] *= self._reach(shape)

    def draw(
        self,
        target: Target,
        view: View,
        spheres: np.ndarray,
        pixel_error: float,
        *,
        kinds: np.ndarray | None = None,
        wireframe: bool = False,
    ) -> int:
        """Draw each model within its sphere, and return the triangles made.

        Args:
            spheres: (N, 4) centres from the eye, and radii. A radius of 0 leaves the model out.
            kinds: Each model's kind of surface. With none, only depth is drawn.
        """
        centres, radii = spheres[:, :3], spheres[:, 3]
        seen = (radii > 0) & view.sees(centres, spheres[:, [3, 3, 3]])
        # By distance and not by depth, so that turning the camera changes nothing.
        errors_per_m = view.pixels_per_m / view.least_cosine**2 / (pixel_error * _ERROR_SHARE)
        gaps = 1 if view.orthographic else np.maximum(np.linalg.norm(centres, axis=1) - radii, 0.02 * radii)
        uniforms = view.uniforms | {
            "errors_per_m": errors_per_m,
            "distance_weights": (view.orthographic, not view.orthographic),
            "view_sides": view.planes[:, :4].T / np.linalg.norm(view.planes[:3, :4], axis=0)[:, None],
        }
        instances = np.zeros(len(spheres), _INSTANCE)
        instances["centre_eye"] = centres
        instances["placing"][:, :2] = np.column_stack([np.cos(self.rotations), np.sin(self.rotations)])
        instances["placing"][:, 3] = 0 if kinds is None else kinds
        triangles = 0
        for (shape, smooth), members in self.groups.items():
            rows = members[seen[members]]
            scales = radii[rows] / self._reach(shape)
            instances["placing"][rows, 2] = scales
            fineness = scales * errors_per_m / np.broadcast_to(gaps, len(seen))[rows]
            for piece in self.pieces[shape] if len(rows) else ():
                switches = {"CURVED": smooth, "DEPTH_ONLY": kinds is None, "WIREFRAME": wireframe}
                triangles += _draw_piece(target, piece, instances[rows], fineness, uniforms, switches)
        return triangles

    def _reach(self, shape: "Shape") -> float:
        return max(piece.reach for piece in self.pieces[shape])


def _draw_piece(
    target: Target,
    piece: Piece,
    instances: np.ndarray,
    fineness: np.ndarray,
    uniforms: dict[str, Any],
    switches: dict[str, bool],
) -> int:
    """A bend times an instance's `fineness` is at least the square of the segments that it needs."""
    ending = [*["model_wireframe.geom"] * switches["WIREFRAME"], "model.frag"]
    switches = switches | {
        "TEXTURED": "model_texture" in piece.look,
        "CUT_OUT": piece.look["model_cutoff"] > 0,
    }
    most = piece.bends.max()
    # Instances that need up to 2^octave segments go together. Those that need one skip the tessellator.
    octaves = np.ceil(0.5 * np.log2(np.maximum(fineness * most, 1)))
    triangles = 0
    for octave in np.unique(octaves):
        stages, runs = ["model_whole.vert"], [(0, len(piece.bends))]
        if octave:
            segments = np.clip(np.sqrt(piece.bends / most) * 2**octave, 1, _MOST_SEGMENTS)
            stages, runs = ["pn_triangle.vert", "pn_triangle.tesc", "pn_triangle.tese"], batches(segments**2)
        triangles += program(*stages, *ending, **switches).draw_mesh(
            target,
            uniforms | piece.look,
            piece.corners,
            instances[octaves == octave],
            runs,
            tessellate=octave > 0,
        )
    return triangles
