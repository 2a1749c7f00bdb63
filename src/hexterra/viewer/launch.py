"""Open a viewer."""

import os
import sys
from typing import Any

from hexterra.cameras.views import Size, compose
from hexterra.errors import check_flags, import_extra
from hexterra.files.paths import as_path
from hexterra.loading.sources import as_scene, check_options
from hexterra.rendering.renderer import TWO_PIXELS
from hexterra.scene.camera import Camera
from hexterra.scene.lod import Lod
from hexterra.viewer.origin import Origin
from hexterra.viewer.session import Session

_WIDGET_SIZE = (800, 450)
_EXTRAS = {"viewer": ("glfw", "slimgui", "OpenGL", "tomlkit"), "notebook": ("jupyter_rfb", "tomlkit")}


def view(
    source: Any = None,
    camera: Camera | str | None = None,
    *,
    view: str | None = None,
    size: Size | None = None,
    fov: float | None = None,
    supersample: int = 2,
    lod: Lod = TWO_PIXELS,
    show: str = "shaded",
    notebook: bool | None = None,
    **options: Any,
) -> Any:
    """Explore a scene. The arguments are those of `render`.

    In a notebook this returns a widget. Elsewhere it opens a window, and returns its `Session` once that
    is closed. `notebook` makes the choice outright.
    """
    check_options(options, _view)
    if notebook is None:
        notebook = "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")
    check_flags(notebook=notebook)
    check_frontend(notebook=notebook)
    paths = [] if source is None else source if isinstance(source, list | tuple) else [source]
    from_files = source is None or {isinstance(path, str | os.PathLike) for path in paths} == {True}
    origin = Origin(list(map(as_path, paths)), options) if from_files else None
    scene = origin.scene if origin else as_scene(source, **options)
    composed = compose(
        scene, camera, view=view, size=_WIDGET_SIZE if notebook and size is None else size, fov=fov
    )
    session = Session(*composed, lod=lod, show=show, supersample=supersample, origin=origin)
    if notebook:
        from hexterra.viewer.frontends.widget import Widget

        return Widget(session)
    from hexterra.viewer.frontends.window import show_window

    show_window(session)
    return session


_view = view  # Its own argument hides the name.


def check_frontend(*, notebook: bool) -> None:
    """Refuse, before any slow work, if the extra is not installed or a window has no display."""
    extra = "notebook" if notebook else "viewer"
    for module in _EXTRAS[extra]:
        import_extra(module, extra, "The widget" if notebook else "The window")
    if not notebook:
        from hexterra.viewer.frontends.window import start_glfw

        start_glfw()
