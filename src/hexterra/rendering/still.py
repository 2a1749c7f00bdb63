"""One picture from one call."""

from typing import Any

from hexterra.cameras.views import Size, compose
from hexterra.errors import check_flags
from hexterra.loading.sources import as_scene, check_options
from hexterra.rendering.frame import Frame
from hexterra.rendering.post.legend import with_legend
from hexterra.rendering.renderer import TWO_PIXELS, Renderer
from hexterra.scene.camera import Camera
from hexterra.scene.lod import Lod


def render(
    source: Any = None,
    camera: Camera | str | None = None,
    *,
    view: str | None = None,
    size: Size | None = None,
    fov: float | None = None,
    supersample: int = 2,
    lod: Lod = TWO_PIXELS,
    show: str = "shaded",
    outputs: tuple[str, ...] = (),
    transparent: bool = False,
    legend: bool = True,
    **options: Any,
) -> Frame:
    """Draw one picture. For many, keep a `Renderer`, which describes the arguments not listed here.

    Args:
        source: An elevation file, a scene file, a model, an array of heights, a `Terrain` or a `Scene`.
            With none, the built-in landscape.
        camera: A `Camera`, or the name of one of the scene's.
        view: Instead of a camera: `overview`, the whole terrain as a block; `scenic`, the main peak;
            or `top`, a map. With neither, the scene's first camera if it has one, or else the overview.
        size: Width and height in pixels. By default 1280 × 720, or for a map the terrain's shape.
        fov: The vertical field of view in degrees, in place of the camera's or the view's own.
        legend: Draw the key to the scene's colour map, if it has one.
        options: Those of `Terrain.open`, such as `exaggeration`; of `Scene`, such as `sun`, `drape` and
            `water`; of `Model`, for a model; and `style` and `time`, as the command has them.
    """
    check_options(options, render)
    check_flags(legend=legend)
    scene, camera, size = compose(as_scene(source, **options), camera, view=view, size=size, fov=fov)
    with Renderer(size, lod, supersample) as renderer:
        frame = renderer.render(scene, camera, show=show, outputs=outputs, transparent=transparent)
    if legend and scene.colormap and show in ("shaded", "albedo"):
        return with_legend(frame, scene.colormap, scene.land_range)
    return frame
