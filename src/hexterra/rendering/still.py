"""One picture from one call."""

from collections.abc import Iterable
from typing import Annotated, Literal, Unpack

from hexterra.cameras.views import Fov, PictureSize, ReadyView, Viewpoint, compose
from hexterra.loading.keywords import SourceKeywords
from hexterra.loading.sources import SceneSource, as_scene
from hexterra.options import Option, with_options
from hexterra.rendering.frame import Frame
from hexterra.rendering.settings import SHOW_MODES
from hexterra.scene.lod import TWO_PIXELS, Lod

# The arguments of a `Renderer` that every function that draws shares.
Supersample = Annotated[
    int, Option("Samples along each side of a pixel, 1 to 4.", 1, 4, flag="--supersample N")
]
LodRule = Annotated[
    Lod, Option("How far the drawn ground may deviate on screen.", flag="--pixel-error PIXELS")
]
ShowMode = Annotated[
    str, Option("The shaded picture, or one of its inputs.", takes=Literal[SHOW_MODES], flag="--show MODE")
]


@with_options
def render(
    source: SceneSource = None,
    camera: Viewpoint = None,
    *,
    view: ReadyView = None,
    size: PictureSize = None,
    fov: Fov = None,
    supersample: Supersample = 2,
    lod: LodRule = TWO_PIXELS,
    show: ShowMode = "shaded",
    outputs: Iterable[str] = (),
    transparent: Annotated[bool, Option("Leave out the sky.", flag="--transparent")] = False,
    legend: Annotated[bool, Option("Draw the key to a colour map.", flag="--legend/--no-legend")] = True,
    **options: Unpack[SourceKeywords],
) -> Frame:
    """Draw one picture. For many, keep a `Renderer`.

    Args:
        source: An elevation file, a scene file, a model, an array of heights, a `Terrain` or a `Scene`.
            With none, the built-in landscape.
        outputs: Which of `normal`, `layer` and `linear` the frame should hold.
    """
    from hexterra.rendering.renderer import Renderer  # `hexterra render --help` reads the options without it.

    scene, camera, size = compose(as_scene(source, **options), camera, view=view, size=size, fov=fov)
    with Renderer(size, lod, supersample, cache=False) as renderer:
        frame = renderer.render(scene, camera, show=show, outputs=outputs, transparent=transparent)
    if legend and scene.colormap and show in ("shaded", "albedo"):
        from hexterra.rendering.post.legend import with_legend

        return with_legend(frame, scene.colormap, scene.land_range)
    return frame
