"""The sky as a feature: it lights every surface, and fills the pixels that nothing covers."""

from hexterra.gpu.fences import flush
from hexterra.rendering.feature import Feature
from hexterra.rendering.gbuffer import Kind
from hexterra.rendering.lighting.daylight import light_blocks


class Sky(Feature):
    def prepare_lighting(self) -> None:
        self.frame.blocks.add(*light_blocks(self.frame.scene, self.frame.resources))

    def shade(self) -> None:
        self.frame.gbuffer.shade(Kind.SKY, "lighting/sky.frag", self.frame.blocks)
        flush()
