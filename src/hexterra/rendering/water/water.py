"""Still water at one level."""

from hexterra.gpu.drawing import draw_fullscreen
from hexterra.rendering.feature import Feature, FrameState
from hexterra.rendering.gbuffer import Kind
from hexterra.rendering.water.bathymetry import water_block
from hexterra.scene.scene import Scene


class Water(Feature):
    """Its surface is found for each pixel, so it has no triangles."""

    @staticmethod
    def is_in(scene: Scene) -> bool:
        return scene.water is not None

    def __init__(self, frame: FrameState) -> None:
        super().__init__(frame)
        frame.gbuffer.kinds.add(Kind.WATER)

    def draw_geometry(self) -> None:
        frame = self.frame
        frame.blocks.add(frame.resources.get(water_block, frame.scene.terrain, frame.scene.water))
        draw_fullscreen(frame.gbuffer.geometry, "water/surface.frag", frame.blocks, depth_test="<")

    def shade(self) -> None:
        self.frame.gbuffer.shade(Kind.WATER, "water/shade.frag", self.frame.blocks)
