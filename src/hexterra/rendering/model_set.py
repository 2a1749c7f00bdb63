"""A scene's models through a frame: their surfaces, their shadows and their shading."""

from typing import Any

import numpy as np

from hexterra.gpu.programs import program
from hexterra.materials.material import Material
from hexterra.rendering.material_set import MaterialSet, maps_key
from hexterra.rendering.model_pass import Fleet
from hexterra.rendering.shading_pass import DATA, SHOW_MODES
from hexterra.rendering.targets import Kind, Targets
from hexterra.rendering.view import View
from hexterra.scene.lod import ErrorLod, Lod
from hexterra.scene.scene import Scene


class ModelSet:
    """Keeps on the GPU what the last scene's models needed."""

    def __init__(self) -> None:
        self._fleet: Fleet | None = None
        self._materials: list[Material | None] = []
        self._maps: dict[tuple[int, ...], MaterialSet] = {}

    def draw(self, targets: Targets, scene: Scene, view: View, lod: Lod, *, wireframe: bool) -> int:
        """Add the models to the geometry pass. Returns how many triangles that made."""
        if not scene.models:
            self._fleet, self._materials, self._maps = None, [], {}
            return 0
        if self._fleet is None or self._fleet.models != scene.models:
            self._fleet = Fleet(scene.models, self._fleet)
            self._materials = scene.model_materials
            looks = list(dict.fromkeys(model.look for model in scene.models))
            self._kinds = Kind.MODEL + np.array([looks.index(model.look) for model in scene.models])
            self._maps = {
                maps_key(material): self._maps.get(maps_key(material)) or MaterialSet([material])
                for material in self._materials
                if material is not None
            }
        spheres = np.column_stack([self._fleet.centres - view.eye, self._fleet.radii_m])
        pixels = (lod if isinstance(lod, ErrorLod) else ErrorLod()).pixels
        return self._fleet.draw(targets.models, view, spheres, pixels, kinds=self._kinds, wireframe=wireframe)

    def shade(
        self, targets: Targets, view: View, show: str, uniforms: dict[str, Any], switches: dict[str, int]
    ) -> None:
        """Shade the models' pixels, once for each material."""
        if self._fleet is None:
            return
        uniforms = (
            uniforms | targets.model_textures | {"depths": targets.depths, "surfaces": targets.surfaces}
        )
        shadows = {name: value for name, value in switches.items() if name.endswith("SHADOWS")}
        for number, material in enumerate(self._materials):
            maps = {}
            if material is not None:
                maps = self._maps[maps_key(material)].uniforms([material], view.eye, with_maps=True)
            shader = program(
                "cover.vert",
                "model_shade.frag",
                SHOW=(*SHOW_MODES, DATA).index(show),
                MAPS=bool(maps),
                **shadows,
            )
            shader.cover(
                targets.data if show == DATA else targets.shaded,
                uniforms | maps,
                where_depth=(Kind.MODEL + number) / 32,
            )
