"""Everything that is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from numpy.typing import ArrayLike

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.materials.material import Material
from hexterra.options import Option, Slider, check_fields, option_files, with_options
from hexterra.scene.camera import Camera
from hexterra.scene.colormaps import check_colormap
from hexterra.scene.cover import Cover
from hexterra.scene.keyframe import Keyframe, check_order
from hexterra.scene.layer import MAX_LAYERS, Layer
from hexterra.scene.model import Model
from hexterra.scene.overlays import Drape
from hexterra.scene.planet import Atmosphere, natural_atmosphere, planet_bend
from hexterra.scene.styles import StyleLayers, land_range, style_layers
from hexterra.scene.sun import Sun
from hexterra.scene.track import Track
from hexterra.scene.water import WATER, WaterOption, sea_level_m, water_bodies, water_surface, with_bodies
from hexterra.terrain.keywords import TerrainKeywords
from hexterra.terrain.terrain import Terrain, check_terrain
from hexterra.terrain.water.surface import WaterSurface

MAX_MODEL_MATERIALS = 240
_AFTERNOON = Sun()


class StudioFloor(Terrain):
    """Level ground that is only a backdrop for a model, as in `model_scene`."""


@with_options
@dataclass(frozen=True, slots=True)
class Scene:
    """A terrain with its ground cover and light.

    Attributes:
        origin: The scene file that it came from, and the files that were read with that.
    """

    # fmt: off
    terrain: Annotated[Terrain, Option(check=check_terrain)]
    layers: Annotated[Sequence[Layer], Option(
        "Up to eight. With none, they suit the terrain's place.", takes=Sequence[Layer] | None
    )] = ()
    sun: Annotated[Sun, Option(
        "The light, from degrees clockwise from north and above the horizon.",
        advice="a Sun, such as Sun(azimuth=240, elevation=25)", flag="--sun AZ,EL",
    )] = _AFTERNOON
    _: KW_ONLY
    drape: Annotated[Any, Option(
        "A satellite picture or map to lay on the ground.",
        takes=Path | Any | None, check=Drape.of, flag="--drape FILE",
    )] = None
    colormap: Annotated[str | None, Option(
        "Colour by height: viridis, terrain, batlow...", check=check_colormap, flag="--colormap NAME"
    )] = None
    water: Annotated[WaterOption, WATER] = None
    models: Annotated[Sequence[Model], Option("Meshes that stand in the scene.")] = ()
    shadows: Annotated[bool, Option("Cast shadows.", flag="--shadows/--no-shadows", control=True)] = True
    occlusion: Annotated[bool, Option("Give hollows less of the sky's light.")] = True
    haze: Annotated[float, Option(
        "The air's thickness: 1 is a clear day, 0 none.", 0, 100, flag="--haze AMOUNT", control=Slider(0, 5)
    )] = 1.0
    atmosphere: Annotated[Atmosphere | None, Option(
        "The air and its sky. By default the planet's own.", flag="--atmosphere NAME", control=True
    )] = None
    exposure: Annotated[float, Option(
        "Stops to brighten the picture by.", -20, 20, flag="--exposure STOPS", control=Slider(-4, 4)
    )] = 0.0
    auto_exposure: Annotated[bool, Option(
        "Make up for a low sun.", flag="--auto-exposure/--no-auto-exposure", control=True
    )] = True
    curvature: Annotated[bool | None, Option(
        "Bend the ground round its planet. By default in perspective views of a terrain with coordinates.",
        flag="--curvature/--no-curvature", control=True,
    )] = None
    block: Annotated[bool, Option(
        "Close the terrain's sides with walls in any view.", flag="--block"
    )] = False
    cameras: Annotated[Mapping[str, Camera], Option(
        "Viewpoints by name. The first is the default."
    )] = field(default_factory=dict, hash=False)
    track: Annotated[Any, Option(
        "A GPX, KML or GeoJSON route to draw on the ground.", takes=Track | Path | None, flag="--track FILE"
    )] = None
    keyframes: Annotated[Sequence[Keyframe], Option("What `fly` follows.")] = ()
    origin: Annotated[Sequence[Path], Option()] = field(default=(), compare=False, repr=False)
    # fmt: on

    def __post_init__(self) -> None:
        check_fields(self)
        check_order(self.keyframes)
        object.__setattr__(self, "water", with_bodies(self.water))
        sea_m = sea_level_m(self.terrain, self._drawn_water)
        if not self.layers:
            object.__setattr__(self, "layers", style_layers(self.terrain, None, sea_m))
        elif isinstance(self.layers, StyleLayers) and self.layers.water != sea_m:
            object.__setattr__(self, "layers", style_layers(self.terrain, self.layers.style, sea_m))
        if len(self.layers) > MAX_LAYERS:
            raise InputError(f"The scene has {len(self.layers)} layers; give at most {MAX_LAYERS}.")
        if (count := len(self.model_materials)) > MAX_MODEL_MATERIALS:
            raise InputError(f"The models have {count} materials; share at most {MAX_MODEL_MATERIALS}.")
        # These read their own files. Placing them now refuses one that misses the terrain before any drawing.
        if isinstance(self.track, Path):
            object.__setattr__(self, "track", Track.open(self.track, self.terrain))
        for raster in filter(None, [self.drape, *(layer.mask for layer in self.layers)]):
            raster.on(self.terrain)
        _ = self.water_surface

    if TYPE_CHECKING:  # `loading.scene_file` supplies this, since that package lies above this one.

        @staticmethod
        def open(path: StrPath, **options: Unpack[TerrainKeywords]) -> "Scene": ...

    @property
    def subject(self) -> Model | None:
        """The model that views frame in place of the terrain, if the scene shows one on a studio floor."""
        return self.models[0] if isinstance(self.terrain, StudioFloor) and len(self.models) == 1 else None

    @property
    def cover(self) -> Cover | None:
        """What the layers stand for, if a style made them."""
        return self.layers.cover if isinstance(self.layers, StyleLayers) else None

    @property
    def model_materials(self) -> list[Material | None]:
        """The models' distinct materials. None stands for their own colours."""
        return list({model.look: model.material for model in self.models}.values())

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file that the scene was read from. No output will replace one."""
        return tuple(dict.fromkeys([*self.origin, *self.terrain.files, *option_files(self)]))

    @property
    def ground_files(self) -> tuple[Path, ...]:
        """The files of the terrain, the drape, the water, and the layers' materials and masks."""
        layered = [part for layer in self.layers for part in (layer.material, layer.mask)]
        parts = [part for part in (self.terrain, self.drape, *layered) if part is not None]
        parts += water_bodies(self.water)
        return tuple(dict.fromkeys(file for part in parts for file in part.files))

    @property
    def land_range(self) -> tuple[float, float]:
        """The lowest and highest true elevation of the ground that stands out of the water."""
        return land_range(self.terrain, sea_level_m(self.terrain, self._drawn_water))

    @property
    def water_surface(self) -> WaterSurface | None:
        """All the scene's water, if it has any."""
        return water_surface(self.terrain, self._drawn_water)

    @property
    def _drawn_water(self) -> WaterOption:
        """`water`, or if that is left out, whether to find any."""
        if self.water is not None:
            return self.water
        style = (
            self.layers.style if isinstance(self.layers, StyleLayers) else "plain" if self.layers else None
        )
        return style not in ("plain", "regolith") and not (self.colormap or self.drape)

    def water_at(self, x: ArrayLike, y: ArrayLike) -> Any:
        """World z of the water, for scalars or arrays. It is -inf where the ground is dry, and outside."""
        return (self.water_surface or WaterSurface(self.terrain, float("-inf"), ())).height_at(x, y)[()]

    @property
    def sea_z(self) -> float:
        """World z of the water that floods everything, or else of a sea that was found, or else -inf."""
        sea_m = sea_level_m(self.terrain, self._drawn_water)
        return float("-inf") if sea_m is None else sea_m * self.terrain.exaggeration

    @property
    def air(self) -> Atmosphere:
        """The atmosphere that is drawn."""
        return self.atmosphere or natural_atmosphere(self.terrain)

    @property
    def bend(self) -> float:
        """At a level distance d from the eye, a perspective view draws everything this times d² lower."""
        if self.block and not self.curvature:
            return 0.0
        return planet_bend(self.terrain, self.curvature, self.atmosphere)

    def flat_by_default(self) -> "Scene":
        """This scene without curvature, unless that was asked for."""
        return replace(self, curvature=False) if self.curvature is None and self.bend else self

    @property
    def floor_z(self) -> float:
        """World z of the block's underside."""
        return self.terrain.height_range[0] - 0.018 * max(self.terrain.size)
