"""What every shot of a batch shares, and how one shot is drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hexterra.cameras.paths.shots import Shot
from hexterra.cameras.views import Size
from hexterra.rendering.frame import Frame
from hexterra.rendering.renderer import Renderer, check_quality
from hexterra.scene.lod import Lod
from hexterra.scene.scene import Scene

# Raise this with any change that makes the same job draw other pictures, as one that renews the goldens does.
_PICTURE_FORMAT = 1


def renderer_version() -> str:
    """Frames may go into one video or dataset only if they were drawn under the same value of this."""
    from importlib.metadata import version

    return f"{version('hexterra')}+{_PICTURE_FORMAT}"


@dataclass(frozen=True, slots=True)
class Job:
    """A scene and the settings to draw it with.

    Attributes:
        encode: Turns a frame into the shot's result. It runs in the process that drew the frame.
    """

    scene: Scene
    size: Size
    lod: Lod
    supersample: int
    show: str
    encode: Callable[[Frame], Any]
    outputs: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_quality(self.lod, self.supersample)

    def renderer(self) -> Renderer:
        """A new renderer for this job."""
        return Renderer(self.size, self.lod, self.supersample)

    def result(self, renderer: Renderer, shot: Shot) -> Any:
        """Draw and encode one shot."""
        frame = renderer.render(shot.staged(self.scene), shot.camera, show=self.show, outputs=self.outputs)
        return self.encode(frame)
