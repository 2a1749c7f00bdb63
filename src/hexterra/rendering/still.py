"""One picture from one call."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Literal, Unpack, get_args

from hexterra.cameras.views import Fov, ReadyView, Size, Viewpoint, check_size, compose, is_overview
from hexterra.errors import InputError
from hexterra.loading.keywords import SourceKeywords
from hexterra.loading.sources import SceneSource, as_scene
from hexterra.options import Option, with_options
from hexterra.rendering.annotation import ANNOTATED_MODES, is_annotated
from hexterra.rendering.frame import Frame
from hexterra.rendering.maps import (
    computed_band,
    measured_only,
    native_view,
    on_source_grid,
    ready_for_source_grid,
)
from hexterra.rendering.settings import BAND_MODES, SHOW_MODES
from hexterra.scene.lod import TWO_PIXELS, Lod

_TEXTS = "title", "caption", "credit", "north_arrow", "scale_bar"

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
StillSize = Annotated[
    Size | Literal["native"] | None,
    Option(
        "Pixels: by default 1280x720, 2880x720 for a panorama, or for a map the terrain's shape. "
        "A native map lies on the source's own grid.",
        check=lambda size: size if isinstance(size, str) and size == "native" else check_size(size),
        flag="--size WxH|native",
    ),
]
Legend = Annotated[
    bool, Option("Explain a figure, with colour bars, notes and a north arrow.", flag="--legend/--no-legend")
]


@with_options
def render(
    source: SceneSource = None,
    camera: Viewpoint = None,
    *,
    view: ReadyView = None,
    size: StillSize = None,
    fov: Fov = None,
    supersample: Annotated[
        int | None,
        replace(
            get_args(Supersample)[1],
            help="Samples along each side of a pixel, 1 to 4. By default 2, or 1 in a map for a GIS.",
        ),
    ] = None,
    lod: LodRule = TWO_PIXELS,
    show: ShowMode = "shaded",
    outputs: Iterable[str] = (),
    transparent: Annotated[bool, Option("Leave out the sky.", flag="--transparent")] = False,
    legend: Legend = True,
    **options: Unpack[SourceKeywords],
) -> Frame:
    """Draw one picture. For many, keep a `Renderer`.

    Args:
        source: An elevation file, a scene file, a model, an array of heights, a `Terrain` or a `Scene`.
            With none, the built-in landscape.
        outputs: Which of `normal`, `layer`, `instance` and `linear` the frame should hold.
    """
    from hexterra.rendering.renderer import StillRenderer  # `hexterra render --help` does without it.

    if show not in ANNOTATED_MODES and (unused := [name for name in _TEXTS if options.get(name)]):
        advice = "For a figure of shaded relief, leave show out and give the plain style."
        raise InputError(f"show={show!r} gives data, with no {unused[0]} on it. {advice}")
    is_native = size == "native"
    if is_native and (camera is not None or view not in (None, "top")):
        raise InputError("The native size is that of a map; give the top view, or a size in pixels.")
    scene, view = as_scene(source, **options), "top" if is_native else view
    is_fitted = is_overview(scene, camera, view) and fov is None and scene.subject is None
    is_band = view == "top" and show in BAND_MODES
    inputs = scene.files  # A band is drawn without some of them.
    scene = measured_only(scene) if is_band and scene.subject is None else scene
    scene, camera, size = compose(scene, camera, view=view, size=None if size == "native" else size, fov=fov)
    if is_native:
        camera, size = native_view(scene)
        if show in ("hillshade", "shadow") and not (scene.models or scene.water_surface or outputs):
            return replace(computed_band(scene, camera, show, transparent=transparent), inputs=inputs)
        scene = ready_for_source_grid(scene)
    elif is_fitted and is_annotated(scene, show, legend):
        from hexterra.rendering.annotation.annotate import clear_of_annotation

        camera = clear_of_annotation(scene, camera, size, legend)

    with StillRenderer(size, lod, supersample or (1 if is_native or is_band else 2), cache=False) as renderer:
        frame = renderer.render(
            scene, camera, show=show, outputs=outputs, transparent=transparent, legend=legend
        )
    frame = on_source_grid(frame, show, legend=legend) if is_native else frame
    return replace(frame, inputs=inputs) if is_band else frame
