"""A scene's models through a frame: their surfaces, their shadows and their shading."""

from typing import Any

import numpy as np

from hexterra.gpu.programs import program
from hexterra.materials.material import Material
from hexterra.rendering.material_set import MaterialSet
from hexterra.rendering.model_pass import Fleet
from hexterra.rendering.model_shadows import ModelShadows
from hexterra.rendering.shading_pass import DATA, SHOW_MODES
from hexterra.rendering.targets import Kind, Targets
from hexterra.rendering.view import View
from hexterra.scene.lod import Lod, tolerance_px
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun
from hexterra.terrain.terrain import Terrain


class ModelSet:
    """Keeps on the GPU what the last scene's models needed."""

    def __init__(self) -> None:
        self._fleet: Fleet | None = None
        self._materials: list[Material | None] = []
        self._terrain: Terrain | None = None
        self._shadows: dict[Sun | None, ModelShadows] = {}
        self._maps: dict[tuple[int, ...], MaterialSet] = {}

    def draw(self, targets: Targets, scene: Scene, view: View, lod: Lod, *, wireframe: bool) -> int:
        """Add the models to the geometry pass. Returns how many triangles that made."""
        if not scene.models:
            self._fleet, self._materials, self._maps, self._shadows = None, [], {}, {}
            return 0
        if self._fleet is None or self._fleet.models != scene.models:
            self._fleet, self._shadows = Fleet(scene.models, self._fleet), {}
            self._materials = scene.model_materials
            looks = list(dict.fromkeys(model.look for model in scene.models))
            self._kinds = Kind.MODEL + np.array([looks.index(model.look) for model in scene.models])
            self._maps = {
                material.maps_key: self._maps.get(material.maps_key) or MaterialSet([material])
                for material in self._materials
                if material is not None
            }
        spheres = np.column_stack([self._fleet.centres - view.eye, self._fleet.radii_m])
        self._pixels = tolerance_px(lod)
        return self._fleet.draw(
            targets.models, view, spheres, self._pixels, kinds=self._kinds, wireframe=wireframe
        )

    def cast_shadows(self, targets: Targets, scene: Scene, view: View, shows: list[str]) -> bool:
        """Fill `targets.model_shade`, if any of these pictures needs it. Returns whether one does."""
        lights: dict[Sun | None, np.ndarray | None] = {}
        if scene.shadows and scene.sun.elevation > 0 and {"shaded", "shadow"} & set(shows):
            lights[scene.sun] = scene.sun.direction
        if scene.occlusion and "shaded" in shows:
            lights[None] = None
        if self._fleet is None or not lights:
            return False
        held = self._shadows if self._terrain is scene.terrain else {}
        self._terrain = scene.terrain
        self._shadows = {
            light: held.get(light) or ModelShadows(self._fleet, scene.terrain, direction)
            for light, direction in lights.items()
        }
        targets.model_shade.clear()
        for shadows in self._shadows.values():
            shadows.add(targets, view, self._pixels)
        return True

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
                maps = self._maps[material.maps_key].uniforms([material], view.eye, with_maps=True)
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
                where_depth=Kind.MODEL.depth(number),
            )
