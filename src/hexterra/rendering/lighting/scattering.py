"""The sky and the light that it gives, from Rayleigh and Mie scattering in a spherical atmosphere.

Coefficients are for red, green and blue. The Earth's follow Hillaire 2020, "A Scalable and Production Ready
Sky and Atmosphere Rendering Technique". Light that scatters more than once is a uniform glow.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hexterra.interpolation import smoothstep
from hexterra.scene.planet import Atmosphere

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])

_AIR_M = 80e3
_CLOUD_M = 2500.0  # Above the viewer.
_LOWEST_SUN = -2.5  # Degrees. After that the sky keeps its colours and only fades.
_BLUE_HOUR = np.array([0.5, 0.9, 1.15])
_NIGHT_SKY = np.array([0.5, 0.8, 1.5])
_DUST_TINT = np.array([1.1, 0.54, 0.24])
_ROSE_TINT = np.array([1.0, 0.78, 0.7])  # Of clouds at sunset.
_SKY_GAIN = 1.3

# The table's columns are the sine of half the bearing from the sun. Its rows are the signed root of the
# sine of the elevation, which spends them near the horizon.
TABLE_COLUMNS, TABLE_ROWS = 64, 128
_HALF_SINES = np.linspace(0, 1, TABLE_COLUMNS)
_BEARING_COSINES = 1 - 2 * _HALF_SINES**2
_SINES_UP = np.linspace(-1, 1, TABLE_ROWS)[TABLE_ROWS // 2 :] ** 2
_COSINES_UP = np.sqrt(1 - _SINES_UP**2)
_SOLID_ANGLES = np.outer(np.gradient(_SINES_UP), np.gradient(np.arcsin(_HALF_SINES)))
_SOLID_ANGLES /= _SOLID_ANGLES.sum()  # Each cell's share of the sky.


@dataclass(frozen=True)
class Air:
    """A planet's atmosphere. Coefficients are for each metre, at the ground.

    Attributes:
        scale_heights_m: Of molecules, and of aerosols.
        scattering: (2, 3) by the same two.
        absorption: (3, 3) by those, and by ozone.
        forward: The aerosols' asymmetry, g.
        haze: The extinction between the eye and the ground on a clear day.
        backdrop: The tint of the haze below the horizon.
    """

    radius_m: float
    viewer_m: float
    scale_heights_m: tuple[float, float]
    scattering: np.ndarray
    absorption: np.ndarray
    forward: np.ndarray
    ground_albedo: np.ndarray
    haze: np.ndarray
    backdrop: np.ndarray

    @property
    def extinction(self) -> np.ndarray:
        """(3, 3) as `absorption`."""
        return self.absorption + np.vstack([self.scattering, np.zeros(3)])


_RAYLEIGH_PER_M = np.array([5.802e-6, 13.558e-6, 33.1e-6])
AIRS = {
    "earth": Air(
        radius_m=6_360e3,
        viewer_m=2200,
        scale_heights_m=(8000, 1200),
        scattering=np.array([_RAYLEIGH_PER_M, np.full(3, 12e-6)]),
        absorption=np.array([np.zeros(3), np.full(3, 1.2e-6), [0.65e-6, 1.881e-6, 0.085e-6]]),
        forward=np.full(3, 0.76),
        ground_albedo=np.array([0.24, 0.23, 0.2]),
        haze=1.1 * _RAYLEIGH_PER_M + 5e-6,
        backdrop=np.array([0.85, 0.97, 1.18]),
    ),
    # Dust of optical depth 0.4. It absorbs blue, and scatters what is left of that further forward, so the
    # sky is tan and the sunset blue.
    "mars": Air(
        radius_m=3_390e3,
        viewer_m=0,
        scale_heights_m=(11_000, 11_000),
        scattering=np.array([_RAYLEIGH_PER_M / 100, [35e-6, 28e-6, 21e-6]]),
        absorption=np.array([np.zeros(3), [2e-6, 7e-6, 12e-6], np.zeros(3)]),
        forward=np.array([0.56, 0.64, 0.74]),
        ground_albedo=np.array([0.3, 0.18, 0.1]),
        haze=np.array([26e-6, 25e-6, 24e-6]),
        backdrop=np.array([1.25, 0.95, 0.72]),
    ),
}


class Daylight(NamedTuple):
    """Exposed linear light, as a white surface would give it back.

    Attributes:
        table: (rows, columns, 4) the sky's radiance, with the backdrop below the horizon.
        sun: On a surface that faces it.
        cloud_sun: The same at the clouds' height, where it sets later.
        ambient: (2, 3) from the sky: on level ground, and its change as a normal leans toward the sun.
        exposure: The factor for this height of the sun that is in all of these.
    """

    table: np.ndarray
    sun: np.ndarray
    cloud_sun: np.ndarray
    ambient: np.ndarray
    exposure: np.ndarray


def daylight(atmosphere: Atmosphere, sun_elevation: float) -> Daylight:
    """The light for a sun at this many degrees above the horizon.

    It is blended from the two nearest of a fixed set of suns, so that a moving one seldom needs a new table.
    They are closer together near the horizon, where the light changes quickly.
    """
    step = 0.25 if abs(sun_elevation) < 4 else 1.0 if sun_elevation < 15 else 2.5
    below, blend = divmod(sun_elevation / step, 1)
    low = _exposed_light(atmosphere, below * step)
    if blend == 0:
        return low
    high = _exposed_light(atmosphere, (below + 1) * step)
    return Daylight(
        *(first + (second - first) * np.float32(blend) for first, second in zip(low, high, strict=True))
    )


@lru_cache(maxsize=64)
def _exposed_light(atmosphere: Atmosphere, sun_elevation: float) -> Daylight:
    sine = np.sin(np.radians(max(sun_elevation, _LOWEST_SUN)))
    risen, dusk = np.clip(sun_elevation / 0.5, 0, 1), 1 - smoothstep(0, 14, sun_elevation)
    table = np.zeros((TABLE_ROWS, TABLE_COLUMNS, 4), np.float32)
    if atmosphere == "none":
        exposure = 1.2 / (0.3 + 0.7 * max(sine, 0)) ** 0.8
        return Daylight(table, np.full(3, risen * exposure), np.zeros(3), np.zeros((2, 3)), exposure)

    air = AIRS[atmosphere]
    # The white balance is that of a high sun, and the sky is a little brighter than life, as in a print.
    balance = 1 / _sunlight(air, air.viewer_m, 0.8)
    sun = _sunlight(air, air.viewer_m, max(sine, 0)) * risen * balance
    cloud_sun = _sunlight(air, air.viewer_m + _CLOUD_M, max(sine, 0)) * balance
    cloud_sun *= smoothstep(-5, 2, sun_elevation) ** 1.5 * _ROSE_TINT ** (dusk**3) * (1 - 0.42 * dusk)
    cloud_sun += 0.25 * smoothstep(1, -2, sun_elevation) * (cloud_sun @ LUMINANCE - cloud_sun)
    sky = _scattered_light(air, sine) * balance * _SKY_GAIN
    if atmosphere == "earth":
        sky = _with_earth_colors(sky, sun_elevation)
    # The afterglow ends with nautical twilight, and leaves an even, dark blue.
    night = np.clip((-3 - sun_elevation) / 9, 0, 1)
    sky = sky * (1 - night) + night * (sky[:, -1] @ LUMINANCE).mean() * _NIGHT_SKY

    above = 2 * np.einsum("rc,rcs->s", _SOLID_ANGLES * _SINES_UP[:, None], sky)
    sunward = np.einsum("rc,rcs->s", _SOLID_ANGLES * np.outer(_COSINES_UP, _BEARING_COSINES), sky)
    ambient = 1.25 * np.array([above, sunward])

    # Like an eye, the exposure makes up for most of the loss as the sun sinks.
    level = (above + sun * (0.3 + 0.7 * max(sine, 0))) @ LUMINANCE
    exposure = 1.2 / max(level, 0.8 * sky[:, 12].max(axis=0) @ LUMINANCE * dusk) ** 0.8
    gain = exposure * 2 ** (np.clip(sun_elevation, -18, 0) / 3)
    sky *= gain
    # The glow around a low or dusty sun is held back, as by a graduated filter, or its colour would burn out.
    glare = 2.5 if atmosphere == "mars" else dusk
    sky /= (1 + glare * (sky.max(axis=2, keepdims=True) / 1.5) ** 2) ** 0.42

    # Below the horizon there is only haze, which settles to an even tint.
    fade = -np.expm1(-_SINES_UP * 5)[::-1, None, None]
    backdrop = sky[:1] * (1 - fade) + fade * (sky[0].mean(axis=0) @ LUMINANCE) * air.backdrop
    table[..., :3] = np.concatenate([backdrop, sky])
    return Daylight(table, sun * gain, cloud_sun * gain, ambient * gain, exposure)


def _march(
    air: Air, height_m: np.ndarray | float, sine_up: np.ndarray | float, steps: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Along rays out of the air: each step's distance, height, and metres of molecules, aerosols, ozone."""
    radius, sine = (part[..., None] for part in np.broadcast_arrays(air.radius_m + height_m, sine_up))
    length = np.sqrt((air.radius_m + _AIR_M) ** 2 - radius**2 * (1 - sine**2)) - radius * sine
    marks = np.linspace(0, 1, steps + 1) ** 2
    distance = length * (marks[:-1] + marks[1:]) / 2
    heights = np.sqrt(radius**2 + distance * (distance + 2 * radius * sine)) - air.radius_m
    ozone = np.maximum(1 - np.abs(heights - 25e3) / 15e3, 0)
    # A ray that dips below the ground meets air so thick that nothing gets through.
    densities = np.concatenate(
        [np.exp(-np.maximum(heights, -30e3)[..., None] / air.scale_heights_m), ozone[..., None]], -1
    )
    return distance, heights, densities * (length * np.diff(marks))[..., None]


def _sunlight(air: Air, height_m: np.ndarray | float, sine_up: np.ndarray | float) -> np.ndarray:
    return np.exp(-_march(air, height_m, sine_up, 16)[2].sum(axis=-2) @ air.extinction)


def _scattered_light(air: Air, sine: float) -> np.ndarray:
    """(rows, columns, 3) the radiance above the horizon, for a sun whose elevation has this sine."""
    toward_sun = np.outer(_COSINES_UP, _BEARING_COSINES) * np.sqrt(1 - sine**2) + _SINES_UP[:, None] * sine
    distance, heights, amounts = _march(air, air.viewer_m, np.hypot(_SINES_UP, 0.045).clip(0, 1), 14)
    depth = amounts @ air.extinction
    seen = np.exp(depth - np.cumsum(depth, axis=1)) * -np.expm1(-depth) / depth
    # The sun is higher over far air that lies toward it. That changes slowly with bearing,
    # so three bearings stand for all.
    rise_m = sine * (air.radius_m + air.viewer_m) + distance * toward_sun.T[[0, 45, -1], :, None]
    reaching = _sunlight(air, heights, rise_m / (air.radius_m + heights)) * seen
    shares = np.array([np.interp(_BEARING_COSINES, (-1, 0, 1), row) for row in np.eye(3)[::-1]])
    rayleigh, mie = np.einsum(
        "bc,kbrs,ks->krcs", shares, np.einsum("brts,rtk->kbrs", reaching, amounts[..., :2]), air.scattering
    )
    cosines, g = toward_sun[..., None], air.forward
    sky = (rayleigh * 0.75 * (1 + cosines**2) + mie * (1 - g * g) / (1 + g * g - 2 * g * cosines) ** 1.5) / 4

    bounced = air.ground_albedo * _sunlight(air, air.viewer_m, max(sine, 0)) * max(sine, 0)
    glow = 0.75 * np.einsum("rc,rcs->s", _SOLID_ANGLES, sky) + 0.25 * bounced
    return sky + np.einsum("rts,rtk,ks->rs", seen, amounts[..., :2], air.scattering)[:, None] * glow


def _with_earth_colors(sky: np.ndarray, sun_elevation: float) -> np.ndarray:
    """The sky with what three wavelengths and one scattering leave out."""
    # They turn a low sky green; a whole spectrum keeps it between blue and white.
    sky[..., 0] = np.maximum(sky[..., 0], sky[..., 1] ** 2 / np.maximum(sky[..., 2], sky[..., 1]) * 0.93)
    sky[..., 1] = np.minimum(sky[..., 1], 0.52 * (sky[..., 0] + sky[..., 2]))

    # Twilight has crossed far more ozone than one scattering accounts for, and is blue away from the horizon.
    sky *= _BLUE_HOUR ** (np.clip((4 - sun_elevation) / 6, 0, 1) * -np.expm1(-7 * _SINES_UP))[:, None, None]

    # Dust in the lowest air reddens the glow of a low sun. On the far side that air is in the Earth's
    # shadow, and has the colour of the sky above it.
    dusk, sunward = 1 - smoothstep(-2, 13, sun_elevation), (0.5 + 0.5 * _BEARING_COSINES)[:, None]
    up = _SINES_UP[:, None, None]
    sky *= _DUST_TINT ** (
        dusk
        * (0.25 + 0.75 * sunward)
        * (0.55 * np.exp(-up / 0.035) + 0.6 * np.exp(-up / (0.12 + 0.16 * sunward**6)))
    )
    shadow = (
        dusk
        * (1 - sunward**2)
        * np.exp(-((up / (0.07 - 0.012 * max(sun_elevation, _LOWEST_SUN) * dusk)) ** 2))
    )
    return sky + shadow * (sky[40, -1] * 1.1 - sky)
