"""Everything that is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike

from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.materials.material import Material
from hexterra.options import Limits, Option, Slider, check_fields, option_files, with_options
from hexterra.scene.camera import Camera
from hexterra.scene.color_scale import ColorScale, with_distinct_colors
from hexterra.scene.colormaps import Colormap, colormap_option
from hexterra.scene.cover import Cover, Style
from hexterra.scene.keyframe import Keyframe, check_order
from hexterra.scene.layer import MAX_LAYERS, Layer
from hexterra.scene.model import Model, ground_under
from hexterra.scene.overlays import Drape, Raster
from hexterra.scene.placement import top_z
from hexterra.scene.planet import Atmosphere, natural_atmosphere, planet_bend
from hexterra.scene.scatter import Scatter, check_scatters
from hexterra.scene.scenery import style_scatter
from hexterra.scene.styles import StyleLayers, land_range, style_layers
from hexterra.scene.sun import Sun
from hexterra.scene.track import Track
from hexterra.scene.vector import Contours, Vector
from hexterra.scene.water import WATER, WaterOption, sea_level_m, water_bodies, water_surface, with_bodies
from hexterra.terrain.keywords import TerrainKeywords
from hexterra.terrain.terrain import Terrain, check_terrain
from hexterra.terrain.water.surface import WaterSurface

MAX_MODEL_MATERIALS = 240
MAX_OVERLAYS = 8
# The suns that stand in when none is given. They are told from a given one by their identity.
_AFTERNOON, _OVER_FIGURE, _OVER_MAP = Sun(), Sun(275, 40), Sun(315, 45)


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
    colormap: Annotated[Any, colormap_option(
        "Colour the heights, or the --data: viridis, terrain, batlow...", flag="--colormap NAME"
    )] = None
    color_range: Annotated[Limits, Option(
        "The values of the colour map's two ends.", -1e37, 1e37, flag="--color-range LOW,HIGH"
    )] = (None, None)
    overlays: Annotated[Sequence[Raster | Vector | Contours], Option("Data to draw on the ground.")] = ()
    light: Annotated[Literal["natural", "neutral"] | None, Option(
        "Neutral light is soft and white, on a white ground. It is the default where colours have a legend.",
        flag="--light KIND", control=True,
    )] = None
    title: Annotated[str | None, Option("Written at the top.", flag="--title TEXT")] = None
    caption: Annotated[str | None, Option("Written under the title.", flag="--caption TEXT")] = None
    credit: Annotated[str | None, Option("The data's sources, at the bottom.", flag="--credit TEXT")] = None
    font: Annotated[Path | None, Option(
        "A font file, for scripts that Roboto lacks.", flag="--font FILE"
    )] = None
    north_arrow: Annotated[bool | None, Option(
        "By default, a figure with overlays or a title has one.", flag="--north-arrow/--no-north-arrow"
    )] = None
    scale_bar: Annotated[bool | None, Option(
        "The same, but only on a map whose scale is even.", flag="--scale-bar/--no-scale-bar"
    )] = None
    water: Annotated[WaterOption, WATER] = None
    detail: Annotated[float | None, Option(
        "Crags, stones and plants, from 0 for the measured surface to 1.", 0, 1, flag="--detail AMOUNT",
        control=Slider(0, 1),
    )] = None
    scatter: Annotated[Sequence[Scatter], Option("Plants, boulders or meshes, besides the style's own.")] = ()
    scenery_seed: Annotated[int, Option(
        "Another puts all plants and boulders in other places.", 0, 2**32 - 1, flag="--scenery-seed N"
    )] = 0
    models: Annotated[Sequence[Model], Option("Meshes that stand in the scene.")] = ()
    shadows: Annotated[bool, Option("Cast shadows.", flag="--shadows/--no-shadows", control=True)] = True
    occlusion: Annotated[bool, Option("Give hollows less of the sky's light.")] = True
    haze: Annotated[float, Option(
        "The air's thickness: 1 is a clear day, 0 none.", 0, 100, flag="--haze AMOUNT", control=Slider(0, 5)
    )] = 1.0
    atmosphere: Annotated[Atmosphere | None, Option(
        "The air and its sky. By default the planet's own.", flag="--atmosphere NAME", control=True
    )] = None
    clouds: Annotated[float, Option(
        "The share of the sky that is covered, up to 1.", 0, 1, flag="--clouds SHARE", control=Slider(0, 1)
    )] = 0.0
    cloud_seed: Annotated[int, Option("Chooses the clouds' shapes.", 0, 2**63, flag="--cloud-seed N")] = 0
    cloud_time: Annotated[float, Option(
        "Seconds that the clouds have drifted for.", -1e9, 1e9, flag="--cloud-time SECONDS"
    )] = 0.0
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
        if self.clouds and (self.air == "none" or self.light == "neutral"):
            raise InputError("Clouds need an atmosphere and natural light; give those, or leave them out.")
        object.__setattr__(self, "water", with_bodies(self.water))
        object.__setattr__(self, "layers", self._suited_layers())
        if len(self.layers) > MAX_LAYERS:
            raise InputError(f"The scene has {len(self.layers)} layers; give at most {MAX_LAYERS}.")
        check_scatters(self.scatter, len(self.layers))
        if (count := len(self.model_materials)) > MAX_MODEL_MATERIALS:
            raise InputError(f"The models have {count} materials; share at most {MAX_MODEL_MATERIALS}.")
        if len(self.overlays) > MAX_OVERLAYS:
            raise InputError(f"The scene has {len(self.overlays)} overlays; give at most {MAX_OVERLAYS}.")
        self._place_on_terrain()
        self._aim_cameras()
        if self._has_default_sun:
            object.__setattr__(self, "sun", _OVER_FIGURE if self.has_neutral_light else _AFTERNOON)

    def _suited_layers(self) -> Sequence[Layer]:
        """Those that were given, or a style's, which are made again if the sea or the data has changed."""
        layers, sea_m = self.layers, sea_level_m(self.terrain, self._drawn_water)
        default: Style | None = "plain" if self._has_colored_overlay else None
        if not layers:
            return style_layers(self.terrain, None, sea_m, default)
        if isinstance(layers, StyleLayers) and (layers.water, layers.default) != (sea_m, default):
            return style_layers(self.terrain, layers.style, sea_m, default)
        return layers

    def _place_on_terrain(self) -> None:
        """Read and place all that lies on it, so that whatever misses it is refused before any drawing."""
        if isinstance(self.track, Path):
            object.__setattr__(self, "track", Track.open(self.track, self.terrain))
        masks = [each.mask for each in self.layers] + [each.mask for each in self.scatter]
        for raster in filter(None, [self.drape, *masks]):
            raster.on(self.terrain)
        ground_under(self.models, partial(top_z, self.terrain.height_at, self.water_surface))
        if self.overlays:
            overlays = with_distinct_colors(self.overlays, self.terrain, self.height_scale)
            object.__setattr__(self, "overlays", overlays)

    def _aim_cameras(self) -> None:
        """Those that look at a place keep it in the middle, however the curvature has changed."""
        cameras = {name: self.aimed(camera) for name, camera in self.cameras.items()}
        keyframes = tuple(replace(key, camera=self.aimed(key.camera)) for key in self.keyframes)
        object.__setattr__(self, "cameras", cameras)
        object.__setattr__(self, "keyframes", keyframes)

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
    def shows_data(self) -> bool:
        """Whether the ground shows measurements, so that nothing on it may be invented."""
        is_plain = self.cover is not None and not self.cover.is_natural
        return is_plain or bool(self.colormap or self.drape) or self._has_colored_overlay

    @property
    def _has_colored_overlay(self) -> bool:
        return any(
            isinstance(each, Raster) or (isinstance(each, Vector) and each.column) for each in self.overlays
        )

    @property
    def height_scale(self) -> ColorScale | None:
        """That of the colour map."""
        if self.colormap is None:
            return None
        (least, most), (low, high) = self.land_range, self.color_range
        if low is None:
            low = least if high is None else min(least, high)
        high = most if high is None else high
        scale = ColorScale.of_range(Colormap.of(self.colormap), "Elevation (m)", low, high)
        return replace(scale, exceeded=(least < scale.low, most > scale.high))

    @property
    def color_scales(self) -> list[ColorScale]:
        """All that need a legend, from the lowest overlay up."""
        scales = [each.color_scale(self.terrain) for each in self.overlays if not isinstance(each, Contours)]
        return list(dict.fromkeys(filter(None, [self.height_scale, *scales])))

    @property
    def has_neutral_light(self) -> bool:
        """Whether it is lit so that its colours can be read against a legend."""
        if self.light is not None:
            return self.light == "neutral"
        return not self.clouds and (bool(self.colormap) or self._has_colored_overlay)

    def with_map_sun(self) -> "Scene":
        """With the sun in the north-west, where relief on a map reads rightly, unless one was given."""
        return replace(self, sun=_OVER_MAP) if self._has_default_sun else self

    @property
    def _has_default_sun(self) -> bool:
        return self.sun is _AFTERNOON or self.sun is _OVER_FIGURE

    @property
    def drawn_detail(self) -> float:
        """`detail`, or else 1 for scenery and 0 for data."""
        if self.detail is not None:
            return self.detail
        return float(not (self.shows_data or isinstance(self.terrain, StudioFloor)))

    @property
    def drawn_scatter(self) -> tuple[Scatter, ...]:
        """Its own `scatter`, then that of its style."""
        own = tuple(each for each in self.scatter if each.per_m2 and each.stands)
        if self.cover is None or not self.drawn_detail:
            return own
        return own + style_scatter(self.cover, self.layers, self.land_range[1], self.drawn_detail)

    @property
    def tallest_scatter_m(self) -> float:
        """How far its scattered objects may stand above the ground."""
        return max((each.traits.top_m * each.scale[1] for each in self.drawn_scatter), default=0.0)

    def height_at(self, x: ArrayLike, y: ArrayLike) -> Any:
        """World z of the drawn ground, for scalars or arrays. NaN in holes and outside."""
        return self._displaced_z(x, y, stones=True)

    def height_without_stones(self, x: ArrayLike, y: ArrayLike) -> Any:
        """The same without the materials' height maps, which are low, and slow to load."""
        return self._displaced_z(x, y, stones=False)

    def _displaced_z(self, x: ArrayLike, y: ArrayLike, *, stones: bool) -> Any:
        z = self.terrain.height_at(x, y)
        if not self.drawn_detail:
            return z
        # The displacement exists only in shaders, so this is the one import that points upward.
        from hexterra.rendering.displacement.queries import displacement_at

        x, y, z = (np.array(values, float) for values in np.broadcast_arrays(x, y, z))
        known = np.isfinite(z)
        z[known] += displacement_at(self, x[known], y[known], stones=stones)
        return z if z.ndim else float(z)

    @property
    def ground_under_models(self) -> np.ndarray:
        """World z of the drawn ground or the water under each model that stands, and 0 for the others."""
        return ground_under(self.models, partial(top_z, self.height_at, self.water_surface))

    @property
    def model_spheres(self) -> list[tuple[np.ndarray, float]]:
        """The world centre and the radius of each model."""
        lifted = zip(self.models, self.ground_under_models, strict=True)
        return [(np.add(model.centre, (0, 0, z)), model.radius_m) for model, z in lifted]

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
        """The files of the terrain, and of all that lies on it: drape, overlays, water and layers."""
        layered = [part for layer in self.layers for part in (layer.material, layer.mask)]
        overlays = [overlay for overlay in self.overlays if not isinstance(overlay, Contours)]
        parts = [part for part in (self.terrain, self.drape, *layered, *overlays) if part is not None]
        parts += [each.mask for each in self.scatter if each.mask]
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
        if isinstance(self.layers, StyleLayers):
            is_scenery = self.layers.style not in ("plain", "regolith")
        else:
            is_scenery = not self.layers
        return is_scenery and not (self.colormap or self.drape or self._has_colored_overlay)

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

    @property
    def orthographic_bend(self) -> float:
        """Such a view is flat, unless curvature was asked for."""
        return self.bend if self.curvature else 0.0

    def aimed(self, camera: Camera) -> Camera:
        """A camera that looks at a place on the map, aimed at where this scene draws it. Others stay."""
        return camera.aimed_for(self.orthographic_bend if camera.ortho_height else self.bend)

    def flat_by_default(self) -> "Scene":
        """This scene without curvature, unless that was asked for."""
        return replace(self, curvature=False) if self.curvature is None and self.bend else self

    @property
    def casts_shadows(self) -> bool:
        """Whether shadows are on, and the sun is up."""
        return self.shadows and self.sun.elevation > 0

    @property
    def floor_z(self) -> float:
        """World z of the block's underside."""
        return self.terrain.height_range[0] - 0.018 * max(self.terrain.size)
