"""A material as the two four-channel maps that shaders read, with their mip levels.

| Map    | Red            | Green          | Blue      | Alpha     |
|--------|----------------|----------------|-----------|-----------|
| colour | sRGB           | sRGB           | sRGB      | height    |
| detail | slope across   | slope up       | roughness | occlusion |

A slope of 0 is stored as 128.
"""

from functools import cache

import numpy as np
from PIL import Image

from hexterra.materials.color import linear_from_srgb, srgb_from_linear
from hexterra.materials.maps import quantize, resize
from hexterra.materials.material import Material

MAX_PACKED_SIDE = 2048
_STEEPEST = 4.0  # 76 degrees. A wider range would show 8-bit banding on gentle slopes.
_STEEPEST_IN_FLOATS = 16.0
_MISSING = {"height": 128, "roughness": 255, "occlusion": 255}


def packed_size(material: Material) -> tuple[int, int]:
    """The (width, height) that the maps are brought to: powers of two, so that each level halves."""
    rows, columns = material.color.shape[:2]
    width, height = (min(1 << (side - 1).bit_length(), MAX_PACKED_SIDE) for side in (columns, rows))
    return width, height


def means(material: Material) -> np.ndarray:
    """The mean linear red, green and blue, and the mean height, roughness and occlusion."""
    if material.generated:
        return np.array(material.generated.means)
    values = np.arange(256) / 255

    def histogram(texels: np.ndarray) -> np.ndarray:
        return np.reshape(Image.fromarray(texels).histogram(), (-1, 256)) / np.prod(texels.shape[:2])

    others = [
        (histogram(material.maps[kind]) @ values)[0] if kind in material.maps else missing / 255
        for kind, missing in _MISSING.items()
    ]
    return np.array([*histogram(material.color) @ linear_from_srgb(values), *others])


def color_levels(material: Material) -> list[np.ndarray]:
    """The colour map's levels. They are averaged in linear light, so black and white give 188, not 128."""
    to_linear, to_srgb = _srgb_tables()
    width, height = packed_size(material)
    texels = _resized_in_linear_light(material.color, (height, width))
    colors, linear = [texels], None
    while min(colors[-1].shape[:2]) > 1:
        linear = _halved(to_linear.take(texels) if linear is None else linear)
        colors.append(to_srgb.take(linear))
    heights = linear_levels(_grey(material, "height"))
    return [np.dstack(pair) for pair in zip(colors, heights, strict=True)]


def detail_levels(material: Material) -> tuple[list[np.ndarray], float]:
    """The detail map's levels, and the slope that its range of 0 to 1 spans."""
    width, height = packed_size(material)
    slopes = np.zeros((2, height, width), np.float32)
    if material.normal is not None:
        slopes, _ = _slopes(resize(material.normal, (height, width)), _STEEPEST)
    span = max(float(np.abs(slopes).max()), 0.1) * 255 / 127
    stored = quantize(slopes / span + 128 / 255)
    return linear_levels(
        np.dstack([*stored, _grey(material, "roughness"), _grey(material, "occlusion")])
    ), span


def resampled_maps(
    material: Material, shape: tuple[int, int], enlarge: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two maps at one level, with a one-texel border that wraps round, and the mean slope taken out.

    They are filtered down to `shape` (rows, columns), then enlarged by the factor `enlarge`. The detail map
    is float16, and its range of 0 to 1 spans a slope of 1.
    """
    maps = {}
    for kind, texels in material.maps.items():
        resized = _resized_in_linear_light if kind == "color" else resize
        enlarged = resized(resized(texels, shape), (enlarge * shape[0], enlarge * shape[1]))
        maps[kind] = np.pad(enlarged, [(1, 1), (1, 1), (0, 0)][: texels.ndim], "wrap")
    bordered = maps["color"].shape[:2]
    greys = {kind: map_or_default(maps, kind) for kind in _MISSING}
    slopes, mean_slope = np.zeros((2, 1, 1)), np.zeros(2)
    if "normal" in maps:
        slopes, mean_slope = _slopes(maps["normal"], _STEEPEST_IN_FLOATS)
    details, fractions = np.empty((*bordered, 4), np.float16), (np.arange(256) / 255).astype(np.float16)
    details[..., 0], details[..., 1] = slopes + 128 / 255
    details[..., 2], details[..., 3] = fractions[greys["roughness"]], fractions[greys["occlusion"]]
    return np.dstack([maps["color"], greys["height"]]), details, mean_slope


def map_or_default(maps: dict[str, np.ndarray], kind: str) -> np.ndarray:
    """The height, roughness or occlusion map, or else what a material without one is drawn with."""
    return maps[kind] if kind in maps else np.full(maps["color"].shape[:2], _MISSING[kind], np.uint8)


def _resized_in_linear_light(color: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    if color.shape[:2] == shape:
        return color
    to_linear, to_srgb = _srgb_tables()
    channels = (resize(to_linear.astype(np.float32)[color[..., i]], shape) for i in range(3))
    return np.dstack([to_srgb.take(np.rint(linear).astype(np.int16), mode="clip") for linear in channels])


def _slopes(normal: np.ndarray, steepest: float) -> tuple[np.ndarray, np.ndarray]:
    """(2, rows, columns) slopes across and up, less their mean, and that mean.

    A mean slope would tilt each rotated hex cell another way, and the cells would show.
    """
    vectors = normal.transpose(2, 0, 1).astype(np.float32, order="C")
    vectors -= 127.5
    slopes = np.clip(vectors[:2] / -np.maximum(np.abs(vectors[2]), 1), -steepest, steepest)
    mean = slopes.mean(axis=(1, 2))
    slopes -= mean[:, None, None]
    return slopes, mean


def linear_levels(texels: np.ndarray) -> list[np.ndarray]:
    """A uint8 map and its mip levels, down to a side of one texel."""
    levels, fine = [texels], texels.astype(np.uint16) << 6  # 14 bits, so that rounding does not add up.
    while min(fine.shape[:2]) > 1:
        fine = _halved(fine)
        levels.append(((fine + 32) >> 6).astype(np.uint8))
    return levels


def _halved(texels: np.ndarray) -> np.ndarray:
    """The means of 2 × 2 blocks of 14-bit values."""
    rows = np.add(texels[::2], texels[1::2], order="C")
    # Four channels add as one 64-bit number, since none can carry into the next.
    whole = rows.view(np.uint64) if rows.shape[2:] == (4,) else rows
    return ((whole[:, ::2] + whole[:, 1::2]).view(np.uint16) + 2) >> 2


def _grey(material: Material, kind: str) -> np.ndarray:
    shape = packed_size(material)[::-1]
    return (
        resize(material.maps[kind], shape)
        if kind in material.maps
        else np.full(shape, _MISSING[kind], np.uint8)
    )


@cache
def _srgb_tables() -> tuple[np.ndarray, np.ndarray]:
    """Between sRGB bytes and 14-bit linear values."""
    top = 2**14 - 1
    to_linear = np.round(linear_from_srgb(np.arange(256) / 255) * top).astype(np.uint16)
    return to_linear, quantize(srgb_from_linear(np.arange(top + 1) / top))
