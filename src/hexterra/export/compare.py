"""One view, split down the middle: without a technique on the left, and with it on the right."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hexterra.cameras.views import Size, check_size
from hexterra.errors import InputError, check_choice, check_integer
from hexterra.export.video.gif import check_animation_path, is_animation_path, write_animation
from hexterra.files.atomic import StrPath, write_files
from hexterra.files.images import check_picture_path, picture_bytes
from hexterra.files.outputs import check_outputs
from hexterra.files.paths import as_path
from hexterra.loading.presets.field import field_camera, field_scene
from hexterra.loading.presets.studio import model_scene
from hexterra.materials.material import HEX_TILING, Material
from hexterra.rendering.renderer import Renderer
from hexterra.rendering.settings import SHOW_MODES
from hexterra.scene.camera import Camera
from hexterra.scene.lod import ErrorLod
from hexterra.scene.model import Model
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun

if TYPE_CHECKING:
    from hexterra.meshes.prepared import MeshSource

_FRAME_MS, _FIRST_MS, _LAST_MS = 60, 700, 2200
# For a model with no colours of its own. A highlight shows the surface's shape.
_PAINT = Material(np.full((1, 1, 3), (205, 72, 24), np.uint8), roughness=np.full((1, 1), 95, np.uint8))
_STUDIO_SUN = Sun(186, 58)  # High, so that each shadow stays in its own half.


@dataclass(frozen=True, slots=True)
class _Half:
    """One side of the picture: its scene and camera at each moment from 0 to 1."""

    label: str
    width: int
    shot: Callable[[float], tuple[Scene, Camera]]


def compare(
    subject: "Material | Model | MeshSource",
    path: StrPath,
    *,
    size: Size | None = None,
    show: str = "shaded",
    frames: int | None = None,
    supersample: int = 2,
) -> Path:
    """Write plain tiling beside hex-tiling for a material, or flat triangles beside PN-triangles for a model.

    Args:
        subject: A `Material`; or a `Model`, a model file, "icosahedron" or a trimesh mesh.
        path: A .gif or .webp is animated, and any other picture is the animation's last frame.
        size: By default 1280 × 720, or 800 × 450 when animated.
        frames: 48 by default, when animated.
    """
    path = as_path(path)
    if frames is None:
        frames = 48 if is_animation_path(path) else 1
    count = check_integer("frames", frames, 1, 1000)
    if size is None:
        size = (1280, 720) if count == 1 else (800, 450)
    size = check_size(size)
    if size[0] < 2:
        raise InputError("The picture is 1 pixel wide; give it a width that can be split in two.")
    is_animated = count > 1 or path.suffix.lower() == ".gif"
    if is_animated:
        check_animation_path(path, size, count)
    else:
        check_picture_path(path, size, transparent=False)
    check_choice("show", show, SHOW_MODES)

    widths = size[0] // 2, size[0] - size[0] // 2
    shown = subject if isinstance(subject, Material | Model) else Model(subject)
    check_outputs([path], shown.files)
    if isinstance(shown, Material):
        halves, lod = _tiling_halves(shown, widths), ErrorLod()
    else:
        halves = _model_halves(shown, widths, size[1])
        lod = ErrorLod(0.5)  # Finer, because the silhouette is the subject.
    moments = 0.5 + 0.5 * np.cos(np.linspace(0, np.pi, count))[::-1]  # Eased at both ends.
    pictures = _draw(halves, moments.tolist(), size, lod, supersample, show)
    if is_animated:
        durations_ms = [_FRAME_MS] * count
        durations_ms[0], durations_ms[-1] = _FIRST_MS, _LAST_MS
        write_animation(path, pictures, durations_ms)
    else:
        write_files([(path, picture_bytes(np.asarray(pictures[-1]), path.suffix))])
    return path


def _tiling_halves(material: Material, widths: tuple[int, int]) -> list[_Half]:
    """One rising camera. Each half is its own off-centre view, so no pixel is drawn twice."""
    hexed = field_scene(material.changed(tiling=material.tiling or HEX_TILING))
    plain = replace(hexed, layers=_tiled_plainly(hexed.layers), models=_tiled_plainly(hexed.models))

    def shot(scene: Scene, shift: float, moment: float) -> tuple[Scene, Camera]:
        return scene, replace(field_camera(scene, moment), shift=(shift, 0))

    left, right = widths
    return [
        _Half("Plain tiling", left, partial(shot, plain, right / left / 2)),
        _Half("Hex-tiling", right, partial(shot, hexed, -left / right / 2)),
    ]


def _tiled_plainly(things: Sequence[Any]) -> list[Any]:
    return [replace(thing, material=thing.material.changed(tiling=None)) for thing in things]


def _model_halves(model: Model, widths: tuple[int, int], height: int) -> list[_Half]:
    """The whole model in each half, turning once."""
    bare = all(each.part.material is None and each.part.colors is None for each in model.shape.patches)
    material = model.material or (_PAINT if bare else None)
    scale = tuple(np.ones(3) * model.scale / model.radius_m)  # 2 m across, in its own proportions.
    about_x, about_y, first_turn = model.angles
    look: Any = {"material": material, "crease": model.crease, "texture": model.texture}
    scene, studio = model_scene(model.mesh, scale=scale, rotation=(about_x, about_y, 0), **look)
    (model,) = scene.models
    # Back off until the model's bounding sphere fits in its half of the picture.
    reach = np.tan(np.radians(studio.fov) / 2) * min(0.7, 0.86 * widths[0] / height)
    eye = model.centre - studio.axes[2] * model.radius_m * np.hypot(1, 1 / reach)
    camera = Camera(tuple(eye), tuple(model.centre), studio.fov, shift=(0, -0.08))

    def shot(smooth: bool, moment: float) -> tuple[Scene, Camera]:
        turned = replace(model, rotation=(about_x, about_y, first_turn + 360 * moment), smooth=smooth)
        centred = replace(turned, position=tuple(turned.position + model.centre - turned.centre))
        return replace(scene, models=[centred], sun=_STUDIO_SUN), camera

    return [
        _Half("Flat tessellation", widths[0], partial(shot, False)),
        _Half("PN-triangles", widths[1], partial(shot, True)),
    ]


def _draw(
    halves: list[_Half], moments: list[float], size: Size, lod: ErrorLod, supersample: int, show: str
) -> list[Image.Image]:
    pictures, left = [Image.new("RGB", size) for _ in moments], 0
    for half in halves:
        with Renderer((half.width, size[1]), lod, supersample, cache=False) as renderer:
            for picture, moment in zip(pictures, moments, strict=True):
                frame = renderer.render(*half.shot(moment), show=show)
                picture.paste(Image.fromarray(frame.color), (left, 0))
        left += half.width
    labels = _labels(size, [half.label for half in halves])
    for picture in pictures:
        picture.paste(labels, mask=labels)
    return pictures


def _labels(size: Size, names: list[str]) -> Image.Image:
    """The dividing line, and each half's name on a dark plate. Drawn large, for smooth corners."""
    scale = 3 if max(size) < 2000 else 1
    width, height = (side * scale for side in size)
    overlay = Image.new("RGBA", (width, height))
    draw, em = ImageDraw.Draw(overlay), max(min(height / 24, width / 30), 8)
    middle, half_line = size[0] // 2 * scale, max(round(size[1] / 720), 1) * scale
    draw.rectangle((middle - half_line, 0, middle + half_line - 1, height), "white")
    font = ImageFont.load_default(em)
    for name, x in zip(names, (width / 4, 3 * width / 4), strict=True):
        y, reach = height - 1.7 * em, font.getlength(name) / 2 + 0.8 * em
        draw.rounded_rectangle(
            (x - reach, y - 0.9 * em, x + reach, y + 0.9 * em), 0.9 * em, (14, 17, 22, 210)
        )
        draw.text((x, y), name, "white", font, "mm", stroke_width=round(em / 90))
    return overlay.reduce(scale)
