"""The shadows of scattered objects, in a cascaded shadow map.

Each cascade covers a sphere around the part of the view that lies within its reach. The sphere moves in
steps, and its texels are fixed to the world, so a cascade lasts for many frames and its shadows do not swim.
"""

import math
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from hexterra.gpu.blocks import Blocks
from hexterra.gpu.textures import clear, shadow_texture, target
from hexterra.rendering.lighting.shadows import CascadeBlock
from hexterra.rendering.scatter.placement import Objects, Placer
from hexterra.rendering.scatter.scene_scatters import SceneScatters
from hexterra.rendering.scatter.tiles import objects_in
from hexterra.rendering.view import View
from hexterra.scene.camera import Camera
from hexterra.scene.scatter import Scatter
from hexterra.scene.sun import Sun

CASCADES = 4

_DEPTH = CascadeBlock.CASCADE_DEPTH
_STEP = 1 / 7  # Of a cascade's reach.
_LONGEST_SHADOW = 25  # Times the object's height.
_FURTHEST_M = 2500
_THROUGH_LEAVES = 0.15  # The share of the sun that gets through them, or is scattered by them.
_MOST_CASTERS = 60_000  # Of one scatter, in one map.
_CASTERS_PER_PIXEL = 0.6  # An orthographic view may have this many instead, since it has only one map.


def cascade_side(view: View) -> int:
    """Texels across each map."""
    pixels = (
        math.hypot(*view.size) * view.pixels_per_m / view.focal.max()
        if view.orthographic
        else 1.3 * view.pixels_per_m
    )
    return int(np.clip(256 * round(pixels / 256), 256, 2048))


def longest_shadow_m(scatter: Scatter, sun: Sun) -> np.ndarray:
    """The world vector from the top of the tallest object to the end of its shadow, on level ground."""
    return -sun.direction * scatter.size_m * min(1 / sun.direction[2], _LONGEST_SHADOW)


class Cascades:
    """So many maps, of this many texels a side."""

    def __init__(self, count: int, side: int) -> None:
        self._side, self._maps = side, shadow_texture((count * side, side))
        self._target = target(depth=self._maps)
        self._held: list[Hashable] = [None] * count

    def around_view(
        self, scatters: SceneScatters, reaches_m: dict[Placer, float], view: View, sun: Sun
    ) -> CascadeBlock:
        """For a perspective view, which draws each of these scatters that far."""
        # The smallest sphere around a cone whose rays have a length of 1, widened by half a step's diagonal.
        cosine = view.least_cosine
        ahead = min(1 / (2 * cosine), cosine)
        radius = max(ahead, math.sqrt(1 - cosine**2)) + 0.87 * _STEP
        # The shadows fade out where those of the scatter with the most bulk must end.
        main = max(reaches_m, key=lambda each: each.scatter.per_m2 * each.scatter.size_m**3)
        most_radius_m = math.sqrt(0.99 * _MOST_CASTERS / (math.pi * main.scatter.per_m2))
        last_m = min(reaches_m[main], most_radius_m / radius, _FURTHEST_M)
        spheres = []
        for reach_m in last_m / 4.0 ** np.arange(len(self._held))[::-1]:
            step_m = _STEP * reach_m
            casters = [each for each in reaches_m if reaches_m[each] > reach_m / 4]
            centre = view.eye + ahead * reach_m * view.view_from_world[2]
            spheres.append((np.round(centre / step_m) * step_m, radius * reach_m, casters))
        return self._update(scatters, spheres, view, sun, last_m)

    def around_objects(
        self, scatters: SceneScatters, casters: dict[Placer, Objects], view: View, sun: Sun
    ) -> CascadeBlock:
        """For an orthographic view of these objects' shadows."""
        along_rays = []
        for placer, objects in casters.items():
            # The map is the same along a sun's ray, so each slides down its shadow toward the view's axis.
            shadow_m, across = longest_shadow_m(placer.scatter, sun), view.view_from_world[:2]
            seen = across @ shadow_m
            shares = (view.eye - objects.places) @ across.T @ seen / max(seen @ seen, 1e-9)
            along_rays.append(objects.places + shares.clip(0, 1)[:, None] * shadow_m)
        places = np.concatenate(along_rays)
        low, high = places.min(axis=0), places.max(axis=0)
        margin_m = 2 * max(each.scatter.size_m for each in casters)
        sphere = (low + high) / 2, math.dist(low, high) / 2 + margin_m, list(casters)
        return self._update(scatters, [sphere], view, sun, 1)

    def _update(
        self,
        scatters: SceneScatters,
        spheres: list[tuple[np.ndarray, float, list[Placer]]],
        view: View,
        sun: Sun,
        last_m: float,
    ) -> CascadeBlock:
        axes, placements = _light_camera(sun, 1).axes, []
        most = max(
            _MOST_CASTERS, view.orthographic * _CASTERS_PER_PIXEL * math.prod((view.unmagnified or view).size)
        )
        for number, (centre, radius_m, nearby) in enumerate(spheres):
            casters = [each for each in nearby if each.scatter.per_m2 * math.pi * radius_m**2 <= most]
            texel_m = 2 * radius_m / self._side
            middle = np.round(axes @ centre / texel_m) * texel_m
            if (wanted := (*middle, radius_m, sun, *casters, scatters.content)) != self._held[number]:
                self._held[number] = None
                self._draw(number, scatters, casters, middle @ axes, radius_m, sun)
                self._held[number] = wanted
            placements.append((*(middle - axes @ view.eye), 0.5 / radius_m))
        return CascadeBlock(
            SCATTER_SHADOWS=True,
            CASCADES=len(spheres),
            cascade_maps=self._maps,
            cascade_placements=placements,
            cascade_leak=_THROUGH_LEAVES * any(each.scatter.traits.is_foliage for each in scatters),
            cascade_texel=1 / self._side,
            cascade_reach_per_m=1 / last_m,
            light_from_eye=axes,
        )

    def _draw(
        self,
        number: int,
        scatters: SceneScatters,
        casters: list[Placer],
        centre: np.ndarray,
        radius_m: float,
        sun: Sun,
    ) -> None:
        side = self._side
        self._target.viewport = viewport = number * side, 0, side, side
        clear(self._target, bounds=viewport)
        light = replace(View.of(_light_camera(sun, 2 * radius_m), (side, side)), eye=centre)
        for placer in casters:
            scatter = placer.scatter
            if scatter.size_m * side < 2 * radius_m:
                continue
            half_m = longest_shadow_m(scatter, sun) / 2
            # From well back, the light sees everything that can shade the sphere.
            from_behind = replace(light, eye=centre + 0.5 * _DEPTH * radius_m * sun.direction - 2 * half_m)
            objects = scatters.objects_near(
                placer, from_behind, centre - half_m, radius_m + math.hypot(*half_m)
            )
            objects = objects_in(objects, scatter.traits, from_behind)
            if len(objects.places):
                objects.set_eye(light.eye)
                scatters.drawer(scatter).draw(
                    self._target, light, objects, Blocks(light.block(1)), shadow_depth_m=2 * _DEPTH * radius_m
                )


def _light_camera(sun: Sun, width_m: float) -> Camera:
    x, y, z = sun.direction
    return Camera((0, 0, 0), (-x, -y, -z), ortho_height=width_m)
