"""A layer of cumulus clouds, and its shadows.

The layer lies above all the ground. So from below it is behind everything, and from above it is in front of
everything, and it can be drawn at a low resolution with no regard to depth.
"""

import math

import numpy as np

from hexterra.gpu.blocks import Block, Define, Float, Sampler, Vec2, Vec3, Vec4
from hexterra.gpu.drawing import draw_fullscreen
from hexterra.gpu.fences import flush
from hexterra.gpu.llvmpipe import profile
from hexterra.gpu.textures import Target, TextureSource, blank_texture, target
from hexterra.rendering.clouds import shapes
from hexterra.rendering.clouds.shapes import LAYER_STEP, SIDE, SLICES_KM
from hexterra.rendering.feature import Feature
from hexterra.rendering.settings import Show
from hexterra.rendering.water.water import WaterImageBlock
from hexterra.scene.clouds import MAP_KM, cloud_layer
from hexterra.scene.scene import Scene

_PIXELS_PER_TEXEL = 4
_TONE_MAPPED_PIXELS_PER_TEXEL = 5  # A bright edge that is filtered after tone mapping shows its texels less.
# A picture this small has time to filter the clouds in linear light, from finer texels.
_SMALL_PX = 160**2
_WIND_M_PER_S = np.array([18.0, 6.0])
# From here the default pattern is typical of its cover, and lets the default sun reach a small terrain.
_START_KM = np.array([2.1, 13.5])
_RISE_KM_PER_S = 0.003  # Billows rise through a cloud, so its shape changes slowly.


class CloudBlock(Block):
    """A name that ends in _km is in the layer's space: kilometres east, north and above its base."""

    CLOUDS: Define
    CLOUD_SHADOWS: Define
    CLOUD_SIDE: Define = SIDE
    CLOUD_LAYER_X: Define = LAYER_STEP[0]
    CLOUD_LAYER_Y: Define = LAYER_STEP[1]
    cloud_map: Sampler  # See shapes.py for both.
    cloud_billows: Sampler
    cloud_maps_per_km: Float
    cloud_slices_km: Vec4
    cloud_slices_per_km: Vec3  # One over the gap from each to the next.
    cloud_growth_km: Vec4  # How far the cover moves each slice's surface outward.
    cloud_km_per_m: Float
    cloud_eye_km: Vec3
    cloud_rise_km: Float
    cloud_cover: Float


class CloudImageBlock(Block):
    CLOUDS_BEHIND: Define
    CLOUDS_IN_FRONT: Define
    CLOUDS_ON_MAP: Define
    CLOUDS_MIRRORED: Define  # Whether the image holds the clouds' reflection wherever water is seen.
    FINE_CLOUDS: Define  # Draw them crisp, as all but flights do, rather than steady.
    CLOUDY_SKY: Define  # Whether the sky is shaded with the clouds, at their resolution.
    cloud_image: Sampler  # Radiance, multiplied by the opacity that is in alpha.
    cloudy_sky: Sampler  # The sky with its clouds, tone-mapped; and the share of it that is clear.
    cloud_image_step: Float  # Pixels from one texel to the next.
    cloud_image_corner: Vec2  # The pixel at its corner.
    cloud_image_uv_per_pixel: Vec2


class Clouds(Feature):
    """Its shadows and its image are applied by the shading passes, through shaders/clouds/clouds.glsl."""

    @staticmethod
    def is_in(scene: Scene) -> bool:
        return scene.clouds > 0

    def prepare_lighting(self) -> None:
        frame, view = self.frame, self.frame.view
        if not frame.settings.shows_any(Show.SHADED):
            return
        layer = self._layer_block()
        # A map is seen from above everything, wherever its eye is.
        is_below, settings = layer.cloud_eye_km[2] < 0 and not view.is_map, frame.settings
        with_sky = bool(profile().FUSE_PASSES and not settings.linear and math.prod(view.size) > _SMALL_PX)
        # Texels are fixed to the whole picture, so that its parts join.
        step = _TONE_MAPPED_PIXELS_PER_TEXEL if with_sky else _PIXELS_PER_TEXEL
        size = view.size[0] // step + 4, view.size[1] // step + 4
        image = frame.resources.get(_image, size)
        block = CloudImageBlock(
            CLOUDS_BEHIND=is_below,
            CLOUDS_IN_FRONT=not is_below,
            CLOUDS_ON_MAP=view.is_map,
            CLOUDS_MIRRORED=is_below and WaterImageBlock in frame.blocks.by_type and not view.orthographic,
            FINE_CLOUDS=not settings.is_flight,
            CLOUDY_SKY=with_sky,
            cloud_image=image.color_attachments[0],
            cloudy_sky=image.color_attachments[1],
            cloud_image_step=step,
            cloud_image_corner=-np.mod(view.corner, step) - step,
            cloud_image_uv_per_pixel=1 / np.multiply(size, step),
        )
        frame.blocks.add(layer, block)
        draw_fullscreen(image, "clouds/image.frag", frame.blocks)
        flush()

    def _layer_block(self) -> CloudBlock:
        scene, resources = self.frame.scene, self.frame.resources
        scale, base_z = cloud_layer(scene, orthographic=self.frame.view.orthographic)
        eye_km = (self.frame.view.eye - np.append(_WIND_M_PER_S * scene.cloud_time, base_z)) / (1000 * scale)
        eye_km[:2] = (eye_km[:2] + _START_KM) % MAP_KM
        return CloudBlock(
            CLOUDS=True,
            CLOUD_SHADOWS=scene.shadows,
            cloud_map=resources.get(_map_texture, scene.cloud_seed),
            cloud_billows=resources.get(_billow_texture),
            cloud_maps_per_km=1 / MAP_KM,
            cloud_slices_km=SLICES_KM,
            cloud_slices_per_km=1 / np.diff(SLICES_KM),
            cloud_growth_km=resources.get(_growth_km, scene.cloud_seed, scene.clouds),
            cloud_km_per_m=1 / (1000 * scale),
            cloud_eye_km=eye_km,
            cloud_rise_km=_RISE_KM_PER_S * scene.cloud_time / scale % MAP_KM,
            cloud_cover=scene.clouds,
        )


def _growth_km(seed: int, clouds: float) -> np.ndarray:
    # Seen from the ground, the clouds' sides hide more of the sky than their bases do.
    growth_km = shapes.growth_km(seed, clouds**1.55) + 0.25 * clouds**20
    # They spread and merge more than they grow taller. If the tops did not grow at all, distances would
    # change too fast with height, and rays from above would step past the surface.
    return np.minimum(growth_km * np.array([1, 0.9, 0.6, 0.3]), growth_km)


def _map_texture(seed: int) -> TextureSource:
    return TextureSource(lambda: shapes.cloud_map(seed), repeat=True)


def _billow_texture() -> TextureSource:
    return TextureSource(shapes.billows, repeat=True)


def _image(size: tuple[int, int]) -> Target:
    return target(*(blank_texture(size, 4, "float32", bilinear=True) for _ in range(2)))
