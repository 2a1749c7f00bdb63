"""The protocol of everything that is drawn, and what a frame gives each such thing."""

from dataclasses import dataclass, field

from hexterra.gpu.blocks import Blocks
from hexterra.gpu.drawing import TriangleCounter
from hexterra.gpu.textures import Texture
from hexterra.rendering.gbuffer import GBuffer
from hexterra.rendering.resources import Resources
from hexterra.rendering.settings import Settings
from hexterra.rendering.view import View
from hexterra.scene.scene import Scene


@dataclass
class FrameState:
    """One view of a scene while it is being drawn.

    Attributes:
        view: With one pixel for each sample.
        blocks: For every shader of the frame. Features add those that others need too.
        nearest_ground_m: No ground in view has a lesser depth.
    """

    scene: Scene
    view: View
    settings: Settings
    resources: Resources
    gbuffer: GBuffer
    blocks: Blocks
    triangles: TriangleCounter = field(default_factory=TriangleCounter)
    nearest_ground_m: float = 0.0


class Feature:
    """One kind of thing in a scene. The pipeline makes one for each frame, and calls each stage of all of
    them before the next stage. Whatever should outlast the frame goes in `frame.resources`.
    """

    def __init__(self, frame: FrameState) -> None:
        self.frame = frame

    @staticmethod
    def is_in(scene: Scene) -> bool:
        """Whether the scene has any. If not, the feature costs nothing."""
        return True

    def draw_geometry(self) -> None:
        """Write surfaces into the G-buffer."""

    def prepare_lighting(self) -> None:
        """With the G-buffer complete, add the blocks that shading reads: materials, light and shadows."""

    def shade(self) -> None:
        """Shade its own kinds of pixel, with `frame.gbuffer.shade`. This runs once for each picture."""

    def draw_overlay(self, picture: Texture) -> Texture:
        """The finished picture, with anything painted on it."""
        return picture
