"""The sky and the light that it gives, from Rayleigh and Mie scattering in a spherical atmosphere.

Coefficients are those of Hillaire 2020, "A Scalable and Production Ready Sky and Atmosphere Rendering
Technique", for red, green and blue. Light that scatters more than once is a uniform glow.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

_PLANET_M, _AIR_M = 6_360e3, 80e3
_SCALE_HEIGHTS_M = np.array([8000.0, 1200.0])  # Of molecules, and of aerosols.
RAYLEIGH_PER_M = np.array([5.802e-6, 13.558e-6, 33.1e-6])
_MIE_PER_M = 12e-6
_OZONE_PER_M = np.array([0.65e-6, 1.881e-6, 0.085e-6])
_EXTINCTION_PER_M = np.array([RAYLEIGH_PER_M, np.full(3, 1.1 * _MIE_PER_M), _OZONE_PER_M])
_MIE_FORWARD = 0.76
_VIEWER_M = 2200.0
_GROUND_ALBEDO = np.array([0.24, 0.23, 0.2])
_LOWEST_SUN = -2.5  # Degrees. After that the sky keeps its colours and only fades.
_BLUE_HOUR = np.array([0.55, 0.85, 1.2])
_NIGHT_SKY = np.array([0.5, 0.8, 1.5])
_SKY_GAIN = 1.3
_BACKDROP = np.array([0.85, 0.97, 1.18])
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])

# The table's columns are the sine of half the bearing from the sun. Its rows are the signed root of the
# sine of the elevation, which spends them near the horizon.
TABLE_COLUMNS, TABLE_ROWS = 64, 128
_HALF_SINES = np.linspace(0, 1, TABLE_COLUMNS)
_SINES_UP = np.linspace(-1, 1, TABLE_ROWS)[TABLE_ROWS // 2 :] ** 2


class Daylight(NamedTuple):
    """Exposed linear light, as a white surface would give it back.

    Attributes:
        table: (rows, columns, 4) the sky's radiance, with the backdrop below the horizon.
        sun: On a surface that faces it.
        ambient: (2, 3) from the sky: on level ground, and its change as a normal leans toward the sun.
    """

    table: np.ndarray
    sun: np.ndarray
    ambient: np.ndarray


def _march(
    height_m: np.ndarray, sine_up: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Along rays out of the air: each step's distance, height, and metres of molecules, aerosols, ozone."""
    radius, sine_up = (part[..., None] for part in np.broadcast_arrays(_PLANET_M + height_m, sine_up))
    length = np.sqrt((_PLANET_M + _AIR_M) ** 2 - radius**2 * (1 - sine_up**2)) - radius * sine_up
    marks = np.linspace(0, 1, steps + 1) ** 2
    distance = length * (marks[:-1] + marks[1:]) / 2
    heights = np.sqrt(radius**2 + distance * (distance + 2 * radius * sine_up)) - _PLANET_M
    ozone = np.maximum(1 - np.abs(heights - 25e3) / 15e3, 0)
    # A ray that dips below the ground meets air so thick that nothing gets through.
    densities = np.concatenate(
        [np.exp(-np.maximum(heights, -30e3)[..., None] / _SCALE_HEIGHTS_M), ozone[..., None]], -1
    )
    return distance, heights, densities * (length * np.diff(marks))[..., None]


def _sunlight(height_m: np.ndarray, sine_up: np.ndarray) -> np.ndarray:
    return np.exp(-_march(height_m, sine_up, 16)[2].sum(axis=-2) @ _EXTINCTION_PER_M)


def daylight(sun_elevation: float) -> Daylight:
    """The light for a sun at this many degrees above the horizon.

    It is blended from the two nearest of a fixed set of suns, so that a moving one seldom needs a new table.
    They are closer together near the horizon, where the light changes quickly.
    """
    step = 0.25 if abs(sun_elevation) < 4 else 1.0 if sun_elevation < 15 else 2.5
    below, blend = divmod(sun_elevation / step, 1)
    low = _scattered_light(below * step)
    if blend == 0:
        return low
    high = _scattered_light((below + 1) * step)
    return Daylight(
        *(first + (second - first) * np.float32(blend) for first, second in zip(low, high, strict=True))
    )


@lru_cache(maxsize=64)
def _scattered_light(sun_elevation: float) -> Daylight:
    elevation = np.radians(max(sun_elevation, _LOWEST_SUN))
    sine, cosine = np.sin(elevation), np.cos(elevation)
    bearing_cosines = 1 - 2 * _HALF_SINES**2
    toward_sun = np.outer(np.sqrt(1 - _SINES_UP**2), bearing_cosines) * cosine + _SINES_UP[:, None] * sine

    distance, heights, amounts = _march(np.array(_VIEWER_M), np.hypot(_SINES_UP, 0.045).clip(0, 1), 14)
    depth = amounts @ _EXTINCTION_PER_M
    seen = np.exp(depth - np.cumsum(depth, axis=1)) * -np.expm1(-depth) / depth
    # The sun is higher over far air that lies toward it. That changes slowly with bearing,
    # so three bearings stand for all.
    local_sines = (sine * (_PLANET_M + _VIEWER_M) + distance * toward_sun.T[[0, 45, -1], :, None]) / (
        _PLANET_M + heights
    )
    reaching = _sunlight(heights, local_sines) * seen
    shares = np.array([np.interp(bearing_cosines, (-1, 0, 1), row) for row in np.eye(3)[::-1]])
    rayleigh, mie = np.einsum(
        "bc,kbrs->krcs", shares, np.einsum("brts,rtk->kbrs", reaching, amounts[..., :2])
    )

    g = _MIE_FORWARD
    mie_phase = (1 - g * g) / (1 + g * g - 2 * g * toward_sun) ** 1.5
    sky = (
        rayleigh * RAYLEIGH_PER_M * (0.75 + 0.75 * toward_sun**2)[..., None]
        + mie * _MIE_PER_M * mie_phase[..., None]
    ) / 4

    bearing_shares = np.gradient(np.arcsin(_HALF_SINES))
    solid = np.outer(np.gradient(_SINES_UP), bearing_shares)
    solid /= solid.sum()
    scattering = np.einsum("rts,rtk,ks->rs", seen, amounts[..., :2], [RAYLEIGH_PER_M, np.full(3, _MIE_PER_M)])
    sun = _sunlight(np.array(_VIEWER_M), np.array(max(sine, 0))) * np.clip(sun_elevation / 0.5, 0, 1)
    glow = 0.75 * np.einsum("rc,rcs->s", solid, sky) + 0.25 * _GROUND_ALBEDO * sun * max(sine, 0)
    sky += scattering[:, None] * glow

    # The white balance is that of a high sun, and the sky is a little brighter than life, as in a print.
    balance = 1 / _sunlight(np.array(_VIEWER_M), np.array(0.8))
    sun, sky = sun * balance, sky * balance * _SKY_GAIN

    # Three wavelengths turn a low sky green; a whole spectrum keeps it between blue and white.
    sky[..., 0] = np.maximum(sky[..., 0], sky[..., 1] ** 2 / np.maximum(sky[..., 2], sky[..., 1]) * 0.93)
    sky[..., 1] = np.minimum(sky[..., 1], 0.52 * (sky[..., 0] + sky[..., 2]))

    # Twilight has crossed far more ozone than one scattering accounts for, and is blue away from the horizon.
    sky *= _BLUE_HOUR ** (np.clip((4 - sun_elevation) / 6, 0, 1) * -np.expm1(-7 * _SINES_UP))[:, None, None]

    # The afterglow ends with nautical twilight, and leaves an even, dark blue.
    night = np.clip((-3 - sun_elevation) / 9, 0, 1)
    sky = sky * (1 - night) + night * (sky[:, -1] @ _LUMINANCE).mean() * _NIGHT_SKY

    above = 2 * np.einsum("rc,rcs->s", solid * _SINES_UP[:, None], sky)
    sunward = np.einsum("rc,rcs->s", solid * np.outer(np.sqrt(1 - _SINES_UP**2), bearing_cosines), sky)
    ambient = 1.25 * np.array([above, sunward])

    # Like an eye, the exposure makes up for most of the loss as the sun sinks.
    level = float((above + sun * (0.3 + 0.7 * max(sine, 0))) @ _LUMINANCE)
    level = max(level, 0.5 * float(sky[:, 12].max(axis=0) @ _LUMINANCE))  # The afterglow must not burn out.
    exposure = 1.2 / level**0.8 * 2 ** (np.clip(sun_elevation, -18, 0) / 3)
    # Below the horizon there is only haze, which settles to an even blue-grey.
    fade = -np.expm1(-_SINES_UP * 5)[::-1, None, None]
    backdrop = sky[:1] * (1 - fade) + fade * (sky[0].mean(axis=0) @ _LUMINANCE) * _BACKDROP
    table = np.ones((TABLE_ROWS, TABLE_COLUMNS, 4), np.float32)
    table[..., :3] = np.concatenate([backdrop, sky]) * exposure
    return Daylight(table, sun * exposure, ambient * exposure)
