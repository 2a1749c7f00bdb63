"""All that the ground's shader is told of a scene: its cover, paint, light and shadows."""

from typing import Any

from hexterra.rendering.ground_cover import layer_uniforms, relief_uniforms, uses_relief
from hexterra.rendering.ground_paint import GroundPaint
from hexterra.rendering.lighting import light_uniforms
from hexterra.rendering.material_set import MaterialSet
from hexterra.rendering.shadow_maps import ShadowMaps
from hexterra.rendering.view import View
from hexterra.scene.scene import Scene


class GroundLooks:
    """Keeps the last scene's materials, paint and shadows on the GPU."""

    def __init__(self) -> None:
        self._materials: MaterialSet | None = None
        self._paint = GroundPaint()
        self._shadows: ShadowMaps | None = None

    def update(
        self, scene: Scene, view: View, *, with_maps: bool, shadows_from_m: float | None
    ) -> tuple[dict[str, Any], dict[str, int]]:
        """The shader's uniforms and switches.

        Args:
            with_maps: Whether any ground is near enough to show its material's texture.
            shadows_from_m: The depth of the nearest ground. None if no shadows will be read.
        """
        if self._shadows and self._shadows.terrain is not scene.terrain:
            self._shadows = None
        materials = [layer.material for layer in scene.layers]
        if self._materials is None or not self._materials.holds(materials):
            self._materials = MaterialSet(materials)
        uniforms = self._materials.uniforms(materials, view.eye, with_maps=with_maps)
        uniforms |= light_uniforms(scene, view, uniforms["map_mean_color"]) | layer_uniforms(scene)
        switches = {
            "LAYERS": len(materials),
            "RELIEF": uses_relief(scene),
            "GLOSS": any(material.roughness is not None for material in materials),
            "SHADOWS": 0,
            "CUBIC_ELEVATION": bool(scene.colormap)
            or scene.water is not None
            or any(layer.noise < 1 and layer.height != (None, None) for layer in scene.layers),
        }
        paint, paint_switches = self._paint.update(scene)
        uniforms, switches = uniforms | paint, switches | paint_switches
        if switches["RELIEF"]:
            uniforms |= relief_uniforms(scene.terrain, view.eye)
        if scene.shadows and scene.sun.elevation > 0 and shadows_from_m is not None:
            self._shadows = self._shadows or ShadowMaps(scene.terrain)
            shadows, has_windows = self._shadows.update(scene.sun, view.eye, shadows_from_m)
            uniforms |= shadows
            switches["SHADOWS"] = 1 + has_windows
        return uniforms, switches
