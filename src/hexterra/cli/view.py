"""`hexterra view`."""

from functools import partial

from hexterra.cli.groups import CameraOptions, PictureOptions, SceneOptions, Source
from hexterra.cli.source import SourceOptions


def view(
    source: Source = None,
    *,
    picture: PictureOptions,
    framing: CameraOptions,
    look: SceneOptions,
    reading: SourceOptions,
) -> None:
    """Orbit, fly and walk through a terrain, a scene file or a model, in a window."""
    from hexterra.viewer.launch import check_frontend
    from hexterra.viewer.origin import Origin
    from hexterra.viewer.session import Session

    check_frontend(notebook=False)
    from hexterra.viewer.frontends.window import show_window

    origin = Origin(source or [], reading.keywords(), partial(look.open, source, reading), look.files)
    show_window(
        Session(
            *framing.compose(origin.scene, picture.pixels),
            lod=picture.lod,
            show=picture.show,
            supersample=picture.supersample or 2,
            origin=origin,
        )
    )
