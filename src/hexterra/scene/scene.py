"""Everything that is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from hexterra.errors import InputError, check_number
from hexterra.files.atomic import StrPath
from hexterra.materials.material import Material
from hexterra.scene.camera import Camera
from hexterra.scene.colormaps import check_colormap
from hexterra.scene.keyframe import Keyframe, check_keyframes
from hexterra.scene.layer import Layer
from hexterra.scene.model import Model
from hexterra.scene.overlays import Drape
from hexterra.scene.styles import StyleLayers, land_range, style_layers
from hexterra.scene.sun import Sun
from hexterra.scene.track import Track
from hexterra.terrain.terrain import Terrain, check_terrain

MAX_LAYERS = 8
MAX_MODEL_MATERIALS = 24
_AFTERNOON = Sun()


@dataclass(frozen=True, slots=True)
class Scene:
    """A terrain with its ground cover and light.

    Attributes:
        layers: Up to eight. With none, they suit the terrain and its place.
        drape: A picture that colours the ground: a path, placed by any coordinates it has, or an array.
        colormap: Colour the ground by its height instead, with a map such as "viridis".
        water: The true elevation of a still sea or lake.
        models: Meshes that stand in the scene.
        shadows: Whether the ground and the models cast shadows.
        occlusion: Whether hollows get less of the sky's light.
        haze: How thick the air is, against a clear day's 1. 0 removes it.
        block: Close the terrain's sides with walls, like a block cut from the ground.
        cameras: Viewpoints by name. `render` takes the first unless it is told otherwise.
        track: A route that is drawn on the ground: a `Track`, or a GPX or GeoJSON file.
        keyframes: What `fly` follows.
        origin: The scene file that it came from, and the files that were read with that.
    """

    terrain: Terrain
    layers: Sequence[Layer] = ()
    sun: Sun = _AFTERNOON
    _: KW_ONLY
    drape: Any = None
    colormap: str | None = None
    water: float | None = None
    models: Sequence[Model] = ()
    shadows: bool = True
    occlusion: bool = True
    haze: float = 1.0
    block: bool = False
    cameras: Mapping[str, Camera] = field(default_factory=dict, hash=False)
    track: Any = None
    keyframes: Sequence[Keyframe] = ()
    origin: tuple[Path, ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        check_terrain(self.terrain)
        if not isinstance(self.sun, Sun):
            raise InputError(
                f"Scene sun is {self.sun!r}; give a Sun, such as Sun(azimuth=240, elevation=25)."
            )
        if isinstance(self.water, bool):
            raise InputError(f"Scene water is {self.water}; give its elevation, such as 0, or None.")
        if self.water is not None:
            object.__setattr__(self, "water", check_number("Scene water", self.water, -1e7, 1e7))
        layers = self.layers or style_layers(self.terrain, water=self.water)
        if isinstance(layers, StyleLayers) and layers.water != self.water:
            layers = style_layers(self.terrain, layers.style, self.water)
        if not isinstance(layers, Sequence) or not all(isinstance(layer, Layer) for layer in layers):
            raise InputError(f"Scene layers is {layers!r}; give a list of Layer.")
        if len(layers) > MAX_LAYERS:
            raise InputError(f"The scene has {len(layers)} layers; give at most {MAX_LAYERS}.")
        object.__setattr__(self, "layers", layers if isinstance(layers, tuple) else tuple(layers))
        self._check_paint()
        if not isinstance(self.track, Track | None):
            object.__setattr__(self, "track", Track.open(self.track, self.terrain))
        object.__setattr__(self, "keyframes", check_keyframes(self.keyframes))
        object.__setattr__(self, "haze", check_number("Scene haze", self.haze, 0, 100))
        if not isinstance(self.models, Sequence) or not all(
            isinstance(model, Model) for model in self.models
        ):
            raise InputError(
                "Scene models holds something else than Model; give a list such as [Model(mesh)]."
            )
        object.__setattr__(self, "models", tuple(self.models))
        if len(self.model_materials) > MAX_MODEL_MATERIALS:
            raise InputError(
                f"The models have {len(self.model_materials)} materials; share at most {MAX_MODEL_MATERIALS}."
            )

    def _check_paint(self) -> None:
        """Rasters are placed now, so that one that does not fit is refused before anything is drawn."""
        if self.colormap is not None:
            check_colormap(self.colormap)
        if self.drape is not None and not isinstance(self.drape, Drape):
            object.__setattr__(self, "drape", Drape(self.drape))
        for raster in filter(None, [self.drape, *(layer.mask for layer in self.layers)]):
            raster.on(self.terrain)

    @staticmethod
    def open(path: StrPath, **options: Any) -> "Scene":
        """Read a scene file. `options`, those of `Terrain.open`, beat what it says of its terrain."""
        from hexterra.scene.file import open_scene

        return open_scene(path, options)

    @property
    def model_materials(self) -> list[Material | None]:
        """The models' distinct materials. None stands for their own colours."""
        return list({model.look: model.material for model in self.models}.values())

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file that the scene was read from. No output will replace one."""
        track = [self.track.source] if self.track and self.track.source else []
        models = [file for model in self.models for file in model.files]
        return tuple(dict.fromkeys([*self.origin, *self.ground_files, *models, *track]))

    @property
    def ground_files(self) -> tuple[Path, ...]:
        """The files of the terrain, the drape, and the layers' materials and masks."""
        layered = [part for layer in self.layers for part in (layer.material, layer.mask)]
        parts = [part for part in (self.terrain, self.drape, *layered) if part is not None]
        return tuple(dict.fromkeys(file for part in parts for file in part.files))

    @property
    def land_range(self) -> tuple[float, float]:
        """The lowest and highest true elevation of the ground that stands out of the water."""
        return land_range(self.terrain, self.water)

    @property
    def water_z(self) -> float:
        """World z of the water, or -inf if there is none."""
        return float("-inf") if self.water is None else self.water * self.terrain.exaggeration

    @property
    def floor_z(self) -> float:
        """World z of the block's underside."""
        return self.terrain.height_range[0] - 0.018 * max(self.terrain.size)
