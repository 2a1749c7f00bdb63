"""A material, and where on the ground it lies."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from hexterra.materials.material import MATERIAL_ADVICE, Material
from hexterra.options import ELEVATIONS, Limits, Option, Slider, check_fields, with_options
from hexterra.scene.overlays import Mask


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

    def __post_init__(self) -> None:
        check_fields(self)
