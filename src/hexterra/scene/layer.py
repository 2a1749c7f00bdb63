"""A material, and where on the ground it lies."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from hexterra.errors import InputError
from hexterra.materials.material import MATERIAL_ADVICE, Material
from hexterra.options import ELEVATIONS, Limits, Option, Slider, check_fields, with_options
from hexterra.scene.overlays import Mask
from hexterra.terrain.climate.lines import Line
from hexterra.terrain.climate.zones import Zone

MAX_LAYERS = 8
LayerClimate = Line | Sequence[Zone] | None


@with_options
@dataclass(frozen=True, slots=True)
class Layer:
    """A material between limits, of which None leaves a side open. Later layers paint over earlier ones."""

    material: Annotated[Material, Option("What covers the ground.", advice=MATERIAL_ADVICE)]
    height: Annotated[
        Limits, Option("The lowest and highest true elevation in metres.", -1e9, 1e9, control=ELEVATIONS)
    ] = (None, None)
    slope: Annotated[
        Limits, Option("The least and greatest slope in degrees.", 0, 90, control=Slider(0, 90, "°"))
    ] = (None, None)
    _: KW_ONLY
    noise: Annotated[
        float,
        Option("How far the borders wander. 0 follows the limits exactly.", 0, 10, control=Slider(0, 4)),
    ] = 1.0
    tint: Annotated[
        tuple[float, float, float],
        Option("Multiplies the material's linear red, green and blue.", 0, 100, control=Slider(0, 3)),
    ] = (1.0, 1.0, 1.0)
    mask: Annotated[
        Any, Option("Confines it further: a `Mask`, or its source.", takes=Mask | Path | None, check=Mask.of)
    ] = None
    climate: Annotated[
        LayerClimate, Option("The zones that confine it, or the line that its heights rise and fall with.")
    ] = None

    def __post_init__(self) -> None:
        check_fields(self)
        if self.climate == ():
            raise InputError("Layer climate is empty; give the zones that it lies in, or None.")
