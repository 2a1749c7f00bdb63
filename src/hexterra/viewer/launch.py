"""Open a viewer."""

import sys
from collections.abc import Callable
from typing import Annotated, Any, Unpack

from hexterra.cameras.views import Fov, PictureSize, ReadyView, Viewpoint, compose
from hexterra.errors import import_extra
from hexterra.loading.keywords import SourceKeywords
from hexterra.loading.sources import SceneSource, as_scene, named_files
from hexterra.options import Option, with_options
from hexterra.rendering.still import LodRule, ShowMode, Supersample
from hexterra.scene.lod import TWO_PIXELS
from hexterra.viewer.origin import Origin
from hexterra.viewer.session import Session

_WIDGET_SIZE = (800, 450)


@with_options
def view(
    source: SceneSource = None,
    camera: Viewpoint = None,
    *,
    view: ReadyView = None,
    size: PictureSize = None,
    fov: Fov = None,
    supersample: Supersample = 2,
    lod: LodRule = TWO_PIXELS,
    show: ShowMode = "shaded",
    notebook: Annotated[
        bool | None, Option("Make a widget, or open a window. By default whichever suits.")
    ] = None,
    **options: Unpack[SourceKeywords],
) -> Any:
    """Explore a scene.

    In a notebook this returns a widget. Elsewhere it opens a window, and returns its `Session` once that
    is closed.
    """
    if notebook is None:
        notebook = "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")
    frontend = load_frontend(notebook=notebook)
    paths = named_files(source)
    origin = None if paths is None else Origin(paths, dict(options))
    scene = origin.scene if origin else as_scene(source, **options)
    if notebook and size is None:
        size = _WIDGET_SIZE
    composed = compose(scene, camera, view=view, size=size, fov=fov)
    return frontend(Session(*composed, lod=lod, show=show, supersample=supersample, origin=origin))


def load_frontend(*, notebook: bool) -> Callable[[Session], Any]:
    """What shows a session. A missing extra or display is refused now, before any slow work."""
    if notebook:
        for module in ("jupyter_rfb", "tomlkit"):
            import_extra(module, "notebook", "The widget")
        from hexterra.viewer.frontends.widget import Widget

        return Widget
    for module in ("glfw", "slimgui", "OpenGL", "tomlkit"):
        import_extra(module, "viewer", "The window")
    from hexterra.viewer.frontends.window import show_window, start_glfw

    start_glfw()
    return show_window
