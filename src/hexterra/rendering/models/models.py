"""A scene's models as a feature: their surfaces, their shadows and their shading."""

from collections.abc import Sequence

import numpy as np

from hexterra.gpu.llvmpipe import profile
from hexterra.gpu.textures import Target, blank_texture, clear, target
from hexterra.rendering.displacement.amplitudes import Displacement
from hexterra.rendering.feature import Feature, FrameState
from hexterra.rendering.gbuffer import Kind
from hexterra.rendering.lighting.shadows import ObjectShadowBlock
from hexterra.rendering.materials.hex_tiling import TEXTURED, UNTEXTURED, material_maps, material_means
from hexterra.rendering.models.instances import InstanceSet
from hexterra.rendering.models.meshes import upload
from hexterra.rendering.models.shadows import ModelShadows
from hexterra.rendering.settings import Show
from hexterra.scene.lod import tolerance_px
from hexterra.scene.model import Model
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun


class Models(Feature):
    """Each material has a kind of its own in the G-buffer."""

    @staticmethod
    def is_in(scene: Scene) -> bool:
        return bool(scene.models)

    def __init__(self, frame: FrameState) -> None:
        super().__init__(frame)
        models, resources = frame.scene.models, frame.resources
        shapes = dict.fromkeys(model.shape for model in models)
        meshes = tuple((shape, resources.get(upload, shape)) for shape in shapes)
        self._instances = resources.get(InstanceSet, models, tuple(frame.scene.ground_under_models), meshes)
        self._kinds = resources.get(_kinds, models)
        frame.gbuffer.kinds.update(self._kinds.tolist())

    def draw_geometry(self) -> None:
        frame, instances = self.frame, self._instances
        with frame.triangles.counting():
            instances.draw(
                frame.gbuffer.model_geometry(numbers="instance" in frame.settings.outputs),
                frame.view,
                np.column_stack([instances.centres - frame.view.eye, instances.radii_m]),
                tolerance_px(frame.settings.lod),
                kinds=self._kinds,
                wireframe=frame.settings.wireframe,
            )
        frame.blocks.add(frame.gbuffer.model_block)

    def prepare_lighting(self) -> None:
        frame, scene = self.frame, self.frame.scene
        lights: list[Sun | None] = []
        if scene.casts_shadows and frame.settings.reads_shadows:
            lights.append(scene.sun)
        if scene.occlusion and frame.settings.shows_any(Show.SHADED):
            lights.append(None)
        if not lights:
            return
        hidden = frame.resources.get(_shadow_image, frame.view.size)
        clear(hidden)
        displacement = Displacement.of(scene)
        displacement_m = displacement.limits_m[1] if displacement else 0
        # The sky comes first: its maps are then kept while a moving sun's are replaced.
        for light in reversed(lights):
            shadows = frame.resources.get(ModelShadows, self._instances, scene.terrain, displacement_m, light)
            shadows.add(hidden, frame.view, frame.blocks)
        frame.blocks.add(ObjectShadowBlock(OBJECT_SHADOWS=True, object_shadows=hidden.color_attachments[0]))

    def shade(self) -> None:
        frame = self.frame
        for number, material in enumerate(frame.scene.model_materials):
            blocks = frame.blocks.plus(UNTEXTURED)
            if material is not None:
                maps = material_maps((material,), frame.resources, atlas=bool(profile().MIP_ATLAS))
                blocks.add(TEXTURED, material_means([material], frame.resources), maps)
            frame.gbuffer.shade(Kind.MODEL + number, "models/shade.frag", blocks)


def _kinds(models: Sequence[Model]) -> np.ndarray:
    """In the order of `Scene.model_materials`."""
    looks = list(dict.fromkeys(model.look for model in models))
    return Kind.MODEL + np.array([looks.index(model.look) for model in models])


def _shadow_image(size: tuple[int, int]) -> Target:
    return target(blank_texture(size, 2, "uint8"))
