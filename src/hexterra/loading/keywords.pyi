# Written by scripts/write_stubs.py from the options' declarations. Do not edit.

from collections.abc import Mapping, Sequence
from datetime import datetime
from os import PathLike
from typing import Any, Literal, TypedDict

from hexterra.materials.material import Material
from hexterra.scene.camera import Camera
from hexterra.scene.keyframe import Keyframe
from hexterra.scene.layer import Layer
from hexterra.scene.model import Model
from hexterra.scene.overlays import Raster
from hexterra.scene.scatter import Scatter
from hexterra.scene.sun import Sun
from hexterra.scene.track import Track
from hexterra.scene.vector import Contours, Vector
from hexterra.scene.water import Water
from hexterra.terrain.keywords import TerrainKeywords

class ModelKeywords(TypedDict, total=False):
    position: Sequence[float]
    scale: float | tuple[float, float, float]
    rotation: float | tuple[float, float, float]
    material: Material | None
    smooth: bool
    crease: float
    texture: str | PathLike[str] | None
    subdivisions: int | None

class ExportKeywords(TerrainKeywords, total=False):
    layers: Sequence[Layer] | None
    style: (
        Literal[
            "ice",
            "tundra",
            "boreal",
            "temperate",
            "mediterranean",
            "steppe",
            "savanna",
            "desert",
            "rainforest",
            "alpine",
            "regolith",
            "plain",
        ]
        | None
    )
    water: (
        float
        | bool
        | str
        | PathLike[str]
        | Water
        | Sequence[float | bool | str | PathLike[str] | Water]
        | None
    )
    detail: float | None
    scatter: Sequence[Scatter]
    scenery_seed: int

class _Shared(ExportKeywords, ModelKeywords, total=False):
    drape: str | PathLike[str] | Any | None
    colormap: str | Sequence[str] | Any | None
    color_range: tuple[float | None, float | None]
    overlays: Sequence[Raster | Vector | Contours]
    light: Literal["natural", "neutral"] | None
    title: str | None
    caption: str | None
    credit: str | None
    font: str | PathLike[str] | None
    north_arrow: bool | None
    scale_bar: bool | None
    models: Sequence[Model]
    shadows: bool
    occlusion: bool
    haze: float
    atmosphere: Literal["earth", "mars", "none"] | None
    clouds: float
    cloud_seed: int
    cloud_time: float
    exposure: float
    auto_exposure: bool
    curvature: bool | None
    cameras: Mapping[str, Camera]
    track: Track | str | PathLike[str] | None
    keyframes: Sequence[Keyframe]
    time: datetime | str | None
    drape_bands: Sequence[int | str] | None
    data: str | PathLike[str] | Any | None
    data_label: str | None
    data_center: float | None
    data_classes: bool
    data_band: int | str | None
    vector: str | PathLike[str] | Any | None
    contours: float | None

class FlightKeywords(_Shared, total=False):
    block: bool

class MeshKeywords(_Shared, total=False):
    sun: Sun

class SourceKeywords(FlightKeywords, total=False):
    sun: Sun
