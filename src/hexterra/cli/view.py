"""`hexterra view`."""

from typing import Annotated

from hexterra.cameras.views import compose
from hexterra.cli.options import Given
from hexterra.cli.source import CameraFlags, SceneFlags, Source, own_flags, print_notes
from hexterra.viewer import launch
from hexterra.viewer.origin import Origin
from hexterra.viewer.session import Session


def view(
    source: Source = None,
    *,
    picture: Annotated[Given, own_flags("Picture", launch.view)],
    framing: CameraFlags,
    options: SceneFlags,
) -> None:
    show = launch.load_frontend(notebook=False)
    origin = Origin(source or [], options)
    if source:
        print_notes(origin.scene.terrain)
    composed = compose(origin.scene, **framing, size=picture.pop("size", None))
    show(Session(*composed, **picture, origin=origin))
