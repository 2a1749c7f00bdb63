"""Which colour stands for which value: the options that say so, and the scale that they come to."""

import copy
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, Self

import numpy as np

from hexterra.errors import InputError
from hexterra.options import Option
from hexterra.scene.colormaps import STEPS, Colormap, colormap_option
from hexterra.terrain.terrain import Terrain

_CLIPPED_PERCENT = 1  # Of the values, at each end of a range that is not given.
_ROUNDING = 1e-4  # A value between two colours takes the upper, as in matplotlib.
_LIMIT = 1e37  # Shaders compute in float32.
# The default colour maps. A scene's overlays take them in turn.
_SEQUENTIAL = ("viridis", "Oranges", "RdPu", "Greys", "Blues", "Greens", "Purples", "Reds")
_DIVERGING = ("RdBu", "PRGn", "BrBG", "PiYG", "PuOr", "RdGy", "Spectral", "RdYlGn")
_LEAST_CONTRAST = 48  # The distance in sRGB bytes at which two classes are easily told apart.


@dataclass(frozen=True, slots=True)
class ColorScale:
    """Colours for a range of numbers, or for classes.

    Attributes:
        data: sRGB bytes: one colour for each class, or else `STEPS` of them.
        label: The title of its legend.
        center: The first half of the colours runs from `low` to here, and the second on to `high`.
        exceeded: Whether there are values below `low`, and above `high`.
        names: The legend's text for each class.
        is_default: Whether neither an option nor the file chose the colours.
    """

    data: bytes = field(repr=False)
    label: str
    low: float = 0.0
    center: float = 0.5
    high: float = 1.0
    exceeded: tuple[bool, bool] = (False, False)
    classes: tuple[Any, ...] = ()
    names: tuple[str, ...] = ()
    is_default: bool = field(default=False, compare=False)

    @staticmethod
    def of_range(
        colormap: Colormap, label: str, low: float, high: float, center: float | None = None
    ) -> "ColorScale":
        """A map of sea and land hinges at `center`, or at 0. Any other has its middle colour there."""
        if high <= low:
            low, high = low - max(abs(low) * 1e-3, 0.5), high + max(abs(high) * 1e-3, 0.5)
        end, start = colormap.hinge or (0.5, 0.5)
        if center is None:
            center = 0.0 if colormap.hinge else (low + high) / 2
        if center < low or center >= high:  # Only one half of the map is needed.
            colors = colormap.between(start, 1) if center < low else colormap.between(0, end)
            center = (low + high) / 2
        else:
            colors = np.vstack([colormap.between(0, end, STEPS // 2), colormap.between(start, 1, STEPS // 2)])
        return ColorScale(colors.tobytes(), label, low, center, high)

    @property
    def colors(self) -> np.ndarray:
        """(N, 3) bytes."""
        return np.frombuffer(self.data, np.uint8).reshape(-1, 3)

    @property
    def steps_per_unit(self) -> tuple[float, float]:
        """How many colours one unit spans, below the centre and above it."""
        below, above = self.center - self.low, self.high - self.center
        return STEPS / 2 / (below or above), STEPS / 2 / above

    def indices(self, values: np.ndarray) -> np.ndarray:
        """Into `colors`, and -1 for a value with none. Its twin is in shaders/materials/rasters.glsl."""
        if self.classes and values.dtype.kind in "iuf":
            classes = np.array(self.classes).astype(values.dtype if values.dtype.kind == "f" else float)
            order = np.argsort(classes)
            nearest = order[np.searchsorted(classes[order], values).clip(None, len(order) - 1)]
            return np.where(classes[nearest] == values, nearest, -1)
        if self.classes:
            index_of = {str(value): index for index, value in enumerate(self.classes)}
            return np.array([index_of.get(str(value), -1) for value in values])
        offsets = values - self.center
        steps = np.floor(STEPS / 2 + offsets * np.where(offsets > 0, *self.steps_per_unit[::-1]) + _ROUNDING)
        last = np.where(offsets > 0, STEPS - 1, STEPS / 2 - 1)  # Ground at sea level has the sea's colour.
        return np.nan_to_num(steps.clip(0, last), nan=-1).astype(int)


class KnownValues(NamedTuple):
    """An overlay's values without gaps, its legend's title, and its file's colours for classes."""

    values: np.ndarray
    label: str
    is_classes: bool
    palette: np.ndarray | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class ColorOptions:
    """The options of an overlay whose colour follows its values."""

    # fmt: off
    colormap: Annotated[Any, colormap_option(
        "A name, a list of colours, or a matplotlib or cmap object."
    )] = None
    vmin: Annotated[float | None, Option("The value of the first colour.", -_LIMIT, _LIMIT)] = None
    vmax: Annotated[float | None, Option("The value of the last colour.", -_LIMIT, _LIMIT)] = None
    center: Annotated[float | None, Option("The value of the middle colour.", -_LIMIT, _LIMIT)] = None
    classes: Annotated[Any, Option(
        "The values to draw, each in its own colour; or True for all that there are.",
        takes=bool | Sequence[int | float | str] | None,
    )] = None
    names: Annotated[Sequence[str] | None, Option("The legend's text for each of the classes.")] = None
    opacity: Annotated[float, Option("From 0 to 1.", 0, 1)] = 1.0
    _scales: dict[Any, ColorScale] = field(default_factory=dict, init=False, repr=False)
    _fixed_scale: ColorScale | None = field(default=None, init=False, repr=False)
    _scale_in_scene: ColorScale | None = field(default=None, init=False, repr=False)
    _copy_in_scene: Any = field(default=None, init=False, repr=False)
    # fmt: on

    def on(self, terrain: Terrain) -> Any:
        """What it has read for a terrain."""
        raise NotImplementedError

    def known_values(self, terrain: Terrain) -> KnownValues:
        """Those that lie on a terrain."""
        raise NotImplementedError

    def _unpack_classes(self) -> None:
        """`classes` may be a dict of their names, or an array."""
        if isinstance(self.classes, Mapping):
            object.__setattr__(self, "names", list(self.classes.values()))
        if isinstance(self.classes, Mapping | range) or getattr(self.classes, "ndim", 0) == 1:
            object.__setattr__(self, "classes", list(self.classes))

    def _check_colors(self) -> None:
        kind, listed = type(self).__name__, self.classes if isinstance(self.classes, tuple) else None
        if self.classes and self._has_range:
            raise InputError(f"{kind} classes have no range; leave out vmin, vmax and center.")
        if self.names is not None and (listed is None or len(self.names) != len(listed)):
            raise InputError(f"{kind} has {len(self.names)} names; list as many classes.")
        if listed is not None and not 0 < len(listed) <= STEPS:
            raise InputError(f"{kind} has {len(listed)} classes; give from 1 to {STEPS}.")
        if self.vmin is not None and self.vmax is not None and self.vmin >= self.vmax:
            raise InputError(
                f"{kind} vmin is {self.vmin:g} and vmax is {self.vmax:g}; make vmin the lower. "
                "To reverse a colour map, end its name in _r."
            )

    @property
    def _has_range(self) -> bool:
        return (self.vmin, self.vmax, self.center) != (None, None, None)

    def color_scale(self, terrain: Terrain) -> ColorScale | None:
        """The one that it is drawn with."""
        return self._scale_in_scene or self.own_scale(terrain)

    def own_scale(self, terrain: Terrain) -> ColorScale | None:
        """The one that it has alone. Whatever the options leave open comes from the values on the terrain."""
        if self._fixed_scale:
            return self._fixed_scale
        if (placed := self.on(terrain)) not in self._scales:
            object.__setattr__(self, "_scales", {placed: self.shared_scale([(self, terrain)])})
        return self._scales[placed]

    def with_scale(self, scale: ColorScale) -> Self:
        """This overlay with a scale that its own values do not change. It keeps whatever it has read."""
        return self._copy(_fixed_scale=scale, _scale_in_scene=None)

    def _drawn_with(self, scale: ColorScale | None) -> Self:
        """With other colours than its own, or with None its own again.

        The copy is kept, because the renderer knows an overlay that it has prepared by its identity.
        """
        if scale == self._scale_in_scene:
            return self
        if self._copy_in_scene is None or self._copy_in_scene._scale_in_scene != scale:
            object.__setattr__(self, "_copy_in_scene", self._copy(_scale_in_scene=scale))
        return self._copy_in_scene

    def _copy(self, **changes: Any) -> Self:
        changed = copy.copy(self)
        vars(changed).update(changes, _copy_in_scene=None)
        return changed

    @staticmethod
    def shared_scale(placed: Sequence[tuple["ColorOptions", Terrain]]) -> ColorScale:
        """One for several overlays, each on its terrain, by the options of the first."""
        known = [overlay.known_values(terrain) for overlay, terrain in placed]
        options, first = placed[0][0], known[0]
        arrays = [each.values for each in known if len(each.values)] or [np.zeros(1)]
        if first.is_classes or options.classes:
            return options._class_scale(arrays, first.label, first.palette)
        return options._range_scale(arrays, first.label)

    def _range_scale(self, arrays: Sequence[np.ndarray], label: str) -> ColorScale:
        colormap = Colormap.of(self.colormap or _default_maps(self.center)[0])
        least, most = float(min(map(np.min, arrays))), float(max(map(np.max, arrays)))
        limits = np.array([_usual_range(values) for values in arrays])
        low, high = float(limits.min()), float(limits.max())
        if self.vmin is not None:
            low, high = self.vmin, max(high, self.vmin)
        if self.vmax is not None:
            low, high = min(low, self.vmax), self.vmax
        center, is_open = self.center, self.vmin is None and self.vmax is None
        has_both_signs = least < 0 < most if is_open else low < 0 < high
        if center is None and colormap.is_diverging and has_both_signs:
            center = 0.0
        if is_open and center is not None and not colormap.hinge:
            reach = max(center - low, high - center)
            low, high = center - reach, center + reach
        scale = ColorScale.of_range(colormap, label, low, high, center)
        margin = 1e-6 * (scale.high - scale.low)
        exceeded = least < scale.low - margin, most > scale.high + margin
        return replace(scale, exceeded=exceeded, is_default=self.colormap is None)

    def _class_scale(
        self, arrays: Sequence[np.ndarray], label: str, palette: np.ndarray | None
    ) -> ColorScale:
        values = np.unique(np.concatenate([np.unique(each) for each in arrays]))
        if self._has_range:
            raise InputError(f"{label} holds text, which has no range; leave out vmin, vmax and center.")
        classes = self.classes if isinstance(self.classes, tuple) else tuple(values.tolist())
        if len(classes) > STEPS:
            raise InputError(
                f"{label} has {len(classes):,} values, too many for classes; list up to {STEPS}."
            )
        if values.dtype.kind in "iuf" and any(isinstance(value, str) for value in classes):
            raise InputError(f"{label} holds numbers, so give numbers as its classes.")
        if palette is not None and self.colormap is None:
            colors = palette[np.clip(classes, 0, len(palette) - 1).astype(int), :3]
        else:
            default = "tab10" if len(classes) <= 10 else "tab20" if len(classes) <= 20 else "turbo"
            colors = Colormap.of(self.colormap or default).for_classes(len(classes))
            if 1 < (distinct := len(np.unique(colors, axis=0))) < len(classes):
                warnings.warn(
                    f"{label} has {len(classes)} classes, and only {distinct} colours.", stacklevel=1
                )
        names = self.names or [each if isinstance(each, str) else f"{each:.7g}" for each in classes]
        is_default = palette is None and self.colormap is None
        return ColorScale(colors.tobytes(), label, classes=classes, names=tuple(names), is_default=is_default)


def with_distinct_colors(
    overlays: Sequence[Any], terrain: Terrain, heights: ColorScale | None
) -> tuple[Any, ...]:
    """A scene's overlays, whose default colours avoid those of the other legends and of the `heights`."""
    scaled = [
        (each, own)
        for each in overlays
        if isinstance(each, ColorOptions) and (own := each.own_scale(terrain))
    ]
    drawn = distinct_scales(scaled, heights)
    recolored = {each: each._drawn_with(None if drawn[own] == own else drawn[own]) for each, own in scaled}
    return tuple(recolored.get(each, each) for each in overlays)


def distinct_scales(
    scaled: Sequence[tuple[ColorOptions, ColorScale]], heights: ColorScale | None
) -> dict[ColorScale, ColorScale]:
    """From each overlay's own scale to the one that is drawn. Overlays with equal scales share a legend."""
    drawn = {scale: scale for _, scale in [(None, heights), *scaled] if scale and not scale.is_default}
    for overlay, own in scaled:
        if own not in drawn:
            others = tuple(each for each in drawn.values() if bool(each.classes) == bool(own.classes))
            drawn[own] = (
                _unused_colors(own, others) if own.classes else _unused_map(own, others, overlay.center)
            )
    return drawn


@lru_cache(16)
def _unused_colors(scale: ColorScale, others: tuple[ColorScale, ...]) -> ColorScale:
    """Classes, in colours that contrast with those of the other classes."""

    def contrasts(colors: np.ndarray, taken: np.ndarray) -> np.ndarray:
        return (
            np.linalg.norm(colors[:, None].astype(int) - taken, axis=2).min(axis=1).clip(0, _LEAST_CONTRAST)
        )

    taken = np.vstack([np.full((1, 3), 255), *(each.colors for each in others)])  # White is the page.
    if not others or contrasts(scale.colors, taken).min() == _LEAST_CONTRAST:
        return scale
    spare = np.vstack([Colormap.of(name).between(0, 1) for name in ("tab10", "tab20", "glasbey")])
    contrast, chosen = contrasts(spare, taken), []
    for _ in scale.classes:
        chosen.append(spare[contrast.argmax()])  # The first that has enough, or else the one with the most.
        contrast = np.minimum(contrast, contrasts(spare, chosen[-1][None]))
    return replace(scale, data=np.array(chosen).tobytes())


@lru_cache(16)
def _unused_map(scale: ColorScale, others: tuple[ColorScale, ...], center: float | None) -> ColorScale:
    """A range, in the first default map whose colours do not stand for other numbers already."""
    ends = scale.low, scale.center, scale.high
    taken = {each.data for each in others if (each.low, each.center, each.high) != ends}
    if scale.data not in taken:
        return scale
    for name in _default_maps(center):
        data = ColorScale.of_range(Colormap.of(name), scale.label, scale.low, scale.high, center).data
        if data not in taken:
            break
    return replace(scale, data=data)


def _default_maps(center: float | None) -> tuple[str, ...]:
    return _SEQUENTIAL if center is None else _DIVERGING


def _usual_range(values: np.ndarray) -> tuple[float, float]:
    """Without outliers, if there are enough values to tell those."""
    sample = values[:: len(values) // 1_000_000 + 1].astype(float)
    low, high = np.percentile(sample, [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT])
    return (
        (low, high) if low < high and len(values) >= 100 / _CLIPPED_PERCENT else (values.min(), values.max())
    )
