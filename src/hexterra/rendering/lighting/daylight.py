"""A scene's sun, sky and haze, as the shaders in shaders/lighting/ read them."""

from collections.abc import Sequence

import numpy as np

from hexterra.gpu.blocks import Block, Define, Float, Mat3, Sampler, Vec2, Vec3
from hexterra.gpu.textures import TextureSource
from hexterra.interpolation import smoothstep
from hexterra.rendering.lighting.scattering import AIRS, LUMINANCE, TABLE_COLUMNS, TABLE_ROWS, daylight
from hexterra.rendering.materials.hex_tiling import MaterialMeansBlock, material_means
from hexterra.rendering.materials.layers import covers_gentle_ground
from hexterra.rendering.resources import Resources
from hexterra.scene.layer import Layer
from hexterra.scene.planet import Atmosphere
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun
from hexterra.terrain.overlay.placing import Overlay
from hexterra.terrain.terrain import Terrain

_FIXED_EXPOSURE_SUN = 35.0  # Degrees. Without automatic exposure, every sun is exposed as this one is.
_OVERCAST_TINT = np.array([0.56, 0.6, 0.68])
_WIDEST_HAZY_M = 30_000  # A wider terrain gets thinner air, or its far side would be lost.


class DaylightBlock(Block):
    SKY_TABLE_COLUMNS: Define = TABLE_COLUMNS
    SKY_TABLE_ROWS: Define = TABLE_ROWS
    AIRLESS: Define
    sky_table: Sampler
    sun_direction: Vec3
    sun_bearing: Vec2
    sun_light: Vec3
    cloud_sun_light: Vec3
    sky_light_mean: Vec3  # The sky and the ground around light a surface by mean + slope * normal.
    sky_light_slope: Mat3
    bounce_light: Vec3  # From sunlit slopes, where they hide the sky.
    sun_over_sky_tint: Vec3  # See `with_less_sun`.
    sheen_per_sun_over_sky: Float
    far_land_light: Vec3  # From the land beyond the terrain's edge.


class AtmosphereBlock(Block):
    HAZY: Define
    haze_extinction: Vec3  # For each metre, at the base.
    haze_base_z: Float
    haze_falloff_per_m: Float  # 1 / the scale height.
    haze_box_centre: Vec3  # The terrain's bounds.
    haze_box_half: Vec3


class ExposureBlock(Block):
    """What the tone curve multiplies all light by. Lit pages outlast a change in it."""

    exposure_gain: Float


def light_blocks(scene: Scene, resources: Resources) -> list[Block]:
    """The blocks, made on the CPU alone."""
    means = material_means([layer.material for layer in scene.layers], resources)
    ground_albedo = resources.get(_ground_albedo, scene.terrain, scene.layers, means)
    return [
        resources.get(_daylight_block, scene.air, scene.sun, ground_albedo, scene.clouds),
        resources.get(
            _atmosphere_block, scene.air, scene.terrain, 0 if scene.has_neutral_light else scene.haze
        ),
        ExposureBlock(exposure_gain=exposure_gain(scene)),
    ]


def exposure_gain(scene: Scene) -> float:
    """The factor from the light in the shaders to that in the picture."""
    gain = 2**scene.exposure
    if scene.auto_exposure or scene.has_neutral_light:
        return gain
    fixed, automatic = (
        daylight(scene.air, sun).exposure for sun in (_FIXED_EXPOSURE_SUN, scene.sun.elevation)
    )
    return gain * float(fixed / automatic)


def _daylight_block(air: Atmosphere, sun: Sun, ground_albedo: float, clouds: float) -> DaylightBlock:
    # Open up for dark ground, as a camera would. It does not depend on the view, so a flight is steady.
    exposure = float(np.clip((0.5 / max(ground_albedo, 0.01)) ** 0.3, 1, 1.5))
    light, azimuth = daylight(air, sun.elevation), np.radians(sun.azimuth)
    bearing = np.array([np.sin(azimuth), np.cos(azimuth)])
    above, sunward = light.ambient * exposure
    from_sun = exposure * light.sun * max(sun.direction[2], 0)
    # Clouds take the place of the blue sky, and turn some of the sun's light into theirs.
    overcast = clouds**2
    above = above + overcast * (0.8 * above @ LUMINANCE + 0.2 * above + 0.4 * from_sun - above)
    above += 0.3 * clouds * (1 - clouds) * from_sun  # From their sunlit sides.
    from_sun *= 1 - overcast
    # Light comes back off the ground, and most of it off the slopes that face the sun. Snow's
    # full share would wash the shadows out.
    below = min(ground_albedo, 0.33) * (above + from_sun)
    below *= air != "none"  # With no sky, shadows are black.
    sun_over_sky = (light.sun * exposure + 1e-6) / (0.85 * above + 0.15 * below + 1e-6)
    return DaylightBlock(
        AIRLESS=air == "none",
        sky_table=TextureSource(lambda: _greyed(light.table * np.float32(exposure**0.6), overcast)),
        sun_direction=sun.direction,
        sun_bearing=bearing,
        sun_light=light.sun * exposure,
        cloud_sun_light=light.cloud_sun * exposure,
        sky_light_mean=(above + below) / 2,
        sky_light_slope=np.column_stack([np.outer(sunward - 0.2 * below, bearing), (above - below) / 2]),
        bounce_light=0.35 * below + 0.25 * above,
        sun_over_sky_tint=sun_over_sky / sun_over_sky[1],
        sheen_per_sun_over_sky=0.4 / max(sun_over_sky[1], 0.1),
        far_land_light=0.4 * below * (AIRS[air].haze / AIRS[air].haze.max() if air in AIRS else 0)
        + 0.2 * above,
    )


def _greyed(table: np.ndarray, overcast: float) -> np.ndarray:
    """The sky's table with the haze that lies under clouds: the horizon and all below it are duller."""
    if overcast:
        shares = 0.85 * overcast * smoothstep(0.45, 0.1, np.linspace(-1, 1, TABLE_ROWS))[:, None, None]
        table[..., :3] += shares * ((table[..., :3] @ LUMINANCE)[..., None] * _OVERCAST_TINT - table[..., :3])
    return table


def _atmosphere_block(air: Atmosphere, terrain: Terrain, haze: float) -> AtmosphereBlock:
    low, high = terrain.height_range
    clear_day = AIRS[air].haze if air in AIRS else np.zeros(3)
    return AtmosphereBlock(
        HAZY=bool(haze and clear_day.any()),
        haze_extinction=clear_day * haze / max(max(terrain.size) / _WIDEST_HAZY_M, 1),
        haze_base_z=low,
        haze_falloff_per_m=1 / max(0.7 * (high - low), 2000),
        haze_box_centre=(0, 0, (low + high) / 2),
        haze_box_half=np.array([*terrain.size, high - low]) / 2,
    )


def _ground_albedo(terrain: Terrain, layers: Sequence[Layer], means: MaterialMeansBlock) -> float:
    """About how much light the terrain gives back, going by its layers' heights and masks."""
    greens = means.map_mean_color[:, 1] * [layer.tint[1] for layer in layers]
    elevations_m = terrain.statistics.elevations_m
    albedos = np.full(len(elevations_m), greens[0])
    for layer, green in zip(layers, greens, strict=True):
        share = 1.0 if layer.mask is None else _mean_weight(layer.mask.on(terrain), terrain)
        albedos += share * covers_gentle_ground(layer, elevations_m) * (green - albedos)
    return float(min(albedos.mean(), 1))


def _mean_weight(mask: Overlay, terrain: Terrain) -> float:
    west, south, east, north = mask.bounds
    area_share = min((east - west) * (north - south) / np.prod(terrain.size), 1)
    step = max(mask.texels.shape) // 256 + 1
    return float(area_share * mask.texels[::step, ::step].mean() / 255)
