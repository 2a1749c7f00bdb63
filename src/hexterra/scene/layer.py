"""A material, and where on the ground it lies."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from hexterra.errors import InputError, as_items, check_number, check_numbers, check_type
from hexterra.materials.material import Material
from hexterra.scene.overlays import Mask

Limits = tuple[float | None, float | None]


@dataclass(frozen=True, slots=True)
class Layer:
    """A material between limits. Later layers paint over earlier ones, and the first lies under all.

    Attributes:
        height: The lowest and highest true elevation in metres. None leaves that side open.
        slope: The least and greatest slope in degrees.
        noise: How far the borders wander about their limits. 0 follows them exactly.
        tint: Multiplies the material's linear red, green and blue.
        mask: Confines the layer further: a `Mask`, or the path or array of one.
    """

    material: Material
    height: Limits = (None, None)
    slope: Limits = (None, None)
    _: KW_ONLY
    noise: float = 1.0
    tint: tuple[float, float, float] = (1.0, 1.0, 1.0)
    mask: Any = None

    def __post_init__(self) -> None:
        check_type("Layer material", self.material, Material, "a Material, such as Material.builtin('rock')")
        object.__setattr__(self, "height", _limits("Layer height", self.height, -1e9, 1e9))
        object.__setattr__(self, "slope", _limits("Layer slope", self.slope, 0, 90))
        object.__setattr__(self, "noise", check_number("Layer noise", self.noise, 0, 10))
        tint = check_numbers("Layer tint", self.tint, 3)
        object.__setattr__(self, "tint", tuple(check_number("Layer tint", gain, 0, 100) for gain in tint))
        if self.mask is not None and not isinstance(self.mask, Mask):
            object.__setattr__(self, "mask", Mask(self.mask))


def check_first_layer(layers: Sequence[Layer], height_range: tuple[float, float]) -> None:
    """The first layer fills what the others leave, so refuse a mask or limits that it could not follow."""
    first, *others = layers
    unused = [
        name
        for name, (least, most) in (("height", height_range), ("slope", (0, 90)))
        if _confines(getattr(first, name), least, most)
        and all(getattr(layer, name) == (None, None) for layer in others)
    ]
    # The first band of a splat map is what the other bands leave.
    if first.mask and (
        first.mask.classes or not any(x.mask and x.mask.shares_source(first.mask) for x in others)
    ):
        unused.append("mask")
    if unused:
        raise InputError(
            f"The first layer lies under all the others, so its {unused[0]} would be ignored. "
            "Put a layer without one before it, for the rest of the ground."
        )


def _confines(limits: Limits, least: float, most: float) -> bool:
    low, high = limits
    return (low is not None and low > least) or (high is not None and high < most)


def _limits(name: str, value: Any, least: float, most: float) -> Limits:
    try:
        low, high = (None, None) if value is None else as_items(value)
    except ValueError:
        raise InputError(f"{name} is {value!r}; give (low, high), with None for an open side.") from None
    low, high = (None if end is None else check_number(name, end, least, most) for end in (low, high))
    if low is not None and high is not None and low >= high:
        raise InputError(f"{name} is {value!r}; give the lower limit first.")
    return low, high
