"""Finish a picture's edges: average its samples or, with one for each pixel, smooth its silhouettes."""

import numpy as np

from hexterra.gpu.programs import program
from hexterra.gpu.textures import copy
from hexterra.rendering.targets import Targets

_SILHOUETTE = 0.25  # What shaders/find_edges.frag writes.


def resolve_samples(samples: Targets, targets: Targets) -> None:
    """Average a whole multiple of the pixels into `targets.finished`."""
    resolve = program("cover.vert", "resolve.frag", SAMPLES=samples.size[0] // targets.size[0])
    resolve.cover(targets.finished, {"picture": samples.picture})


def smooth_silhouettes(targets: Targets) -> None:
    """Copy the shaded picture to `targets.finished`, blending only where the depth jumps."""
    uniforms = {
        "depths": targets.depths,
        "picture": targets.picture,
        "picture_texel": 1 / np.array(targets.size),
    }
    program("cover.vert", "find_edges.frag").cover_depth(targets.sorting, uniforms)
    copy(targets.shaded, targets.finished)
    program("cover.vert", "smooth_edges.frag").cover(targets.finished, uniforms, where_depth=_SILHOUETTE)
