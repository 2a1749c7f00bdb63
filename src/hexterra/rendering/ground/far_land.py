"""The land beyond a terrain's edge. It is a backdrop, so it has the sky's depth and label."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from hexterra.gpu.blocks import Block, Float, Vec3, Vec4
from hexterra.rendering.feature import Feature
from hexterra.rendering.gbuffer import Kind, OutputBlock
from hexterra.rendering.materials.canopy import mean_canopy
from hexterra.rendering.materials.hex_tiling import MaterialMeansBlock, material_means
from hexterra.rendering.materials.mean_albedos import mean_albedos
from hexterra.rendering.settings import Show
from hexterra.scene.layer import Layer
from hexterra.scene.scatter import Scatter
from hexterra.scene.scene import Scene
from hexterra.scene.scenery import style_scatter
from hexterra.scene.styles import StyleLayers, style_layers
from hexterra.terrain.regions import border
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.water.surveys import is_surveyed_bed

_MOST_POSTS = 100**2
_DRYING = 0.3, 0.11, 0.27  # That of weathering.glsl, times the share of it that grass shows.
_PASSED = 1.6  # A low line of sight passes through this many times more plants.


class FarLandBlock(Block):
    far_land_z: Float
    far_land_lowest_z: Float
    far_land_slope: Float  # That of its hills, for each unit of the relief's map.
    # Multiplies the extinction. A plain is unlike mountains, so beside them it is veiled.
    far_land_haze: Float
    far_land_tiles_per_m: Float
    far_land_low_albedo: Vec3
    far_land_high_albedo: Vec3
    far_land_drying: Vec3  # The share by which dry ground is paler. Only what is green dries.
    far_land_canopy: Vec4  # Its albedo, and the share of the ground that it hides within a stand.
    far_land_stand_noise: Float  # Stands are where a noise is above this.


class FarLand(Feature):
    """It has the colours and the ruggedness of the terrain. It is scenery, so `detail=0` has none."""

    @staticmethod
    def is_in(scene: Scene) -> bool:
        return scene.cover is not None and bool(scene.drawn_detail) and not (scene.block or scene.shows_data)

    def shade(self) -> None:
        frame, scene, output = self.frame, self.frame.scene, self.frame.blocks[OutputBlock]
        if output.SHOW != Show.SHADED or frame.view.orthographic or frame.settings.transparent:
            return
        if (bounds := frame.view.below_horizon()) is not None:
            layers, scatters = frame.resources.get(
                _cover_beyond, scene.terrain, scene.layers, scene.drawn_scatter
            )
            means = material_means([layer.material for layer in layers], frame.resources)
            land = frame.resources.get(_far_land_block, scene.terrain, layers, scatters, means, scene.sea_z)
            blocks, (_, top, _, height) = frame.blocks.plus(land, replace(output, WITH_DATA=False)), bounds
            frame.gbuffer.shade(Kind.SKY, "terrain/far_land.frag", blocks, rows=range(top, top + height))


def _cover_beyond(
    terrain: Terrain, layers: Sequence[Layer], scatters: Sequence[Scatter]
) -> tuple[Sequence[Layer], Sequence[Scatter]]:
    """The scene's own, unless those are of a lake's or a river's bed."""
    if not (isinstance(layers, StyleLayers) and layers.style is None and is_surveyed_bed(terrain)):
        return layers, scatters
    banks = style_layers(terrain, layers.cover.style)
    return banks, style_scatter(banks.cover, banks, terrain.pyramid.height_range[1], 1.0)


def _far_land_block(
    terrain: Terrain,
    layers: Sequence[Layer],
    scatters: Sequence[Scatter],
    means: MaterialMeansBlock,
    sea_z: float,
) -> FarLandBlock:
    level = terrain.pyramid.level_within(_MOST_POSTS)
    z = np.asarray(terrain.pyramid.heights[level]) * terrain.exaggeration
    albedos = mean_albedos(terrain, layers, (), means, level)
    # The lower land stands for it, since a range's summits are seldom what lies beyond.
    is_land = z > sea_z if (z > sea_z).any() else np.ones(z.shape, bool)
    ranked = albedos[is_land][np.argsort(z[is_land], kind="stable")]
    low, high = (
        ranked[int(start * len(ranked)) : int(stop * len(ranked)) + 1].mean(axis=0)
        for start, stop in ((0, 0.1), (0.1, 0.4))
    )
    slope = terrain.statistics.slope * terrain.exaggeration
    low_m = np.quantile(z[is_land], 0.1) / terrain.exaggeration
    plants = [each for each in scatters if each.mask is None and low_m < (each.height[1] or np.inf)]
    plants.sort(key=lambda each: each.stands * mean_canopy(each)[1])
    (color, hidden), stands = (mean_canopy(plants[-1]), plants[-1].stands) if plants else ((low, 0.0), 0.5)
    return FarLandBlock(
        far_land_canopy=(*color, 1 - (1 - hidden) ** _PASSED),
        far_land_stand_noise=NormalDist().inv_cdf(np.clip(1 - stands, 0.001, 0.999)),
        far_land_z=max(sea_z, np.quantile(border(z), 0.2)),
        far_land_lowest_z=max(sea_z, terrain.height_range[0]),
        far_land_slope=np.clip(0.7 * slope, 0.05, 0.18),
        far_land_haze=1 + np.clip(4 * slope - 0.25, 0, 1.2),
        far_land_tiles_per_m=1 / np.clip(0.7 * max(terrain.size), 18_000, 150_000),
        far_land_low_albedo=low,
        far_land_high_albedo=high,
        far_land_drying=np.multiply(_DRYING, low[1] > low[0]),
    )
