"""Everything that is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hexterra.errors import InputError, check_flags, check_list, check_number, check_type
from hexterra.files.atomic import StrPath
from hexterra.materials.material import Material
from hexterra.scene.camera import Camera
from hexterra.scene.colormaps import check_colormap
from hexterra.scene.keyframe import Keyframe, check_keyframes
from hexterra.scene.layer import Layer, check_first_layer
from hexterra.scene.model import Model
from hexterra.scene.overlays import Drape
from hexterra.scene.styles import StyleLayers, land_range, style_layers
from hexterra.scene.sun import Sun
from hexterra.scene.track import Track
from hexterra.terrain.terrain import Terrain, check_terrain

MAX_LAYERS = 8
MAX_MODEL_MATERIALS = 24
_AFTERNOON = Sun()


class StudioFloor(Terrain):
    """Level ground that is only a backdrop for a model, as in `model_scene`."""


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
        track: A route that is drawn on the ground: a `Track`, or a GPX, KML or GeoJSON file.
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
        check_type("Scene sun", self.sun, Sun, "a Sun, such as Sun(azimuth=240, elevation=25)")
        check_flags(shadows=self.shadows, occlusion=self.occlusion, block=self.block)
        check_type("Scene cameras", self.cameras, Mapping, "a dict of Camera by name")
        check_list("Scene cameras", list(self.cameras.values()), Camera, "Camera")
        check_list("The cameras' names", list(self.cameras), str, "str")
        check_list("Scene origin", self.origin, Path, "Path")
        water = None if self.water is None else check_number("Scene water", self.water, -1e7, 1e7)
        layers = check_list("Scene layers", () if self.layers is None else self.layers, Layer, "Layer")
        layers = layers or style_layers(self.terrain, water=water)
        if isinstance(layers, StyleLayers) and layers.water != water:
            layers = style_layers(self.terrain, layers.style, water)
        if len(layers) > MAX_LAYERS:
            raise InputError(f"The scene has {len(layers)} layers; give at most {MAX_LAYERS}.")
        check_first_layer(layers, self.terrain.pyramid.height_range)
        checked: dict[str, Any] = {
            "water": water,
            "layers": layers,
            "haze": check_number("Scene haze", self.haze, 0, 100),
            "keyframes": check_keyframes(self.keyframes),
            "models": check_list("Scene models", self.models, Model, "Model"),
        }
        if not isinstance(self.track, Track | None):
            checked["track"] = Track.open(self.track, self.terrain)
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        self._check_paint()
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
        if self.colormap is not None and self.drape is not None and self._drape_hides_colormap():
            raise InputError(
                "The colormap colours the ground by its height, and the drape would hide it. A drape's own "
                "values are not colour-mapped. Give only one of the two."
            )

    def _drape_hides_colormap(self) -> bool:
        """Whether the drape covers all the ground, or is shades of grey, as a raster of data is."""
        overlay, half_m = self.drape.on(self.terrain), np.divide(self.terrain.size, 2)
        step = max(max(overlay.texels.shape) // 256, 1)
        texels = overlay.texels[::step, ::step].reshape(-1, 4)
        opaque = texels[texels[:, 3] == 255, :3]
        overlap_m = np.minimum(overlay.bounds[2:], half_m) - np.maximum(overlay.bounds[:2], -half_m)
        covered = len(opaque) / len(texels) * np.prod(overlap_m / self.terrain.size)
        return covered > 0.99 or ((opaque == opaque[:, :1]).all() and len(np.unique(opaque)) > 1)

    if TYPE_CHECKING:  # `loading.scene_file` supplies this, since that package lies above this one.

        @staticmethod
        def open(path: StrPath, **options: Any) -> "Scene": ...

    @property
    def subject(self) -> Model | None:
        """The model that views frame in place of the terrain, if the scene shows one on a studio floor."""
        return self.models[0] if isinstance(self.terrain, StudioFloor) and len(self.models) == 1 else None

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
