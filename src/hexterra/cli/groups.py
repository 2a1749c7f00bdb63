"""The options of the scene, the camera and the picture, shared by every command that draws.

Each group checks its values as it is made, so a mistake is reported before any slow work.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hexterra.cli.options import option_panel, parse_numbers, parse_size
from hexterra.cli.source import SourceOptions, parse_bands, print_notes
from hexterra.errors import InputError, check_choice, check_integer, check_number
from hexterra.files.paths import as_path

if TYPE_CHECKING:
    from hexterra.cameras.views import Size
    from hexterra.loading.terrain import RasterCheck
    from hexterra.scene.camera import Camera
    from hexterra.scene.lod import Lod
    from hexterra.scene.placement import Placement
    from hexterra.scene.scene import Scene

Source = Annotated[
    list[Path] | None,
    typer.Argument(
        help="An elevation file, tiles, a scene file or a model. Without one, the built-in landscape.",
        show_default=False,
    ),
]
_scene, _model, _camera, _picture = map(option_panel, ("Scene", "A model as SOURCE", "Camera", "Picture"))
PixelError = Annotated[float, _picture("How far the drawn ground may stray on screen.", "PIXELS")]
Scheduler = Annotated[str | None, typer.Option(help="Draw on this Dask cluster.", metavar="ADDRESS")]


@dataclass(frozen=True)
class SceneOptions:
    """Changes to the SOURCE's scene. Each beats what a scene file says."""

    style: Annotated[str | None, _scene("alpine, temperate or desert.", "NAME")] = None
    drape: Annotated[Path | None, _scene("A satellite picture or map to lay on the ground.", "FILE")] = None
    drape_bands: Annotated[str | None, _scene("Its bands: numbers from 1, or names.", "R,G,B[,A]")] = None
    colormap: Annotated[str | None, _scene("Colour by height: viridis, terrain, batlow...", "NAME")] = None
    water: Annotated[float | None, _scene("Fill with water up to this true elevation.", "METRES")] = None
    sun: Annotated[str | None, _scene("Degrees clockwise from north, and above the horizon.", "AZ,EL")] = None
    time: Annotated[str | None, _scene("Set the sun by the clock: 2025-06-21T18:30+02:00.", "TIME")] = None
    haze: Annotated[float | None, _scene("The air's thickness: 1 is a clear day, 0 none.", "AMOUNT")] = None
    shadows: Annotated[bool | None, _scene("Cast shadows.", None, "--shadows/--no-shadows")] = None
    block: Annotated[bool, _scene("Close the sides with walls in any view.", None, "--block")] = False
    track: Annotated[Path | None, _scene("A GPX, KML or GeoJSON route to draw on the ground.", "FILE")] = None
    texture: Annotated[Path | None, _model("An image to use in place of its materials.", "FILE")] = None
    crease: Annotated[float | None, _model("Edges that bend by more stay sharp (60).", "DEGREES")] = None
    flat: Annotated[bool, _model("Leave its triangles flat.", None, "--flat")] = False
    turn: Annotated[float | None, _model("Turn it anticlockwise, seen from above.", "DEGREES")] = None
    subdivisions: Annotated[int | None, _model("Of the built-in model, icosahedron: 0 to 8.", "N")] = None

    def __post_init__(self) -> None:
        from hexterra.scene.colormaps import check_colormap
        from hexterra.scene.styles import STYLES
        from hexterra.scene.sun import check_time

        if self.style is not None:
            check_choice("--style", self.style, STYLES)
        if self.time is not None:
            check_time(self.time)
            if self.sun is not None:
                raise InputError("--sun and --time both place the sun; give only one.")
        if self.colormap is not None:
            check_colormap(self.colormap)
        if self.drape is not None and not as_path(self.drape).exists():
            raise InputError(f"The drape {self.drape} does not exist. Check the path.")
        if self.drape_bands is not None and self.drape is None:
            raise InputError("--drape-bands chooses the bands of --drape; give both.")
        self.changes()

    @property
    def files(self) -> list[Path]:
        """The files that these options read."""
        return [path for path in (self.texture, self.drape, self.track) if path is not None]

    def open(
        self, source: list[Path] | None, reading: SourceOptions, check: "RasterCheck | None" = None
    ) -> "Scene":
        """The scene to draw. What had to be assumed is printed to standard error."""
        from hexterra.loading.sources import as_scene

        scene = as_scene(
            source or None, check, **reading.keywords(), **self._model_options(), **self.changes()
        )
        if source:
            print_notes(scene.terrain)
        return scene

    def _model_options(self) -> dict[str, Any]:
        options = {
            "texture": self.texture,
            "crease": self.crease,
            "smooth": False if self.flat else None,
            "rotation": self.turn,
            "subdivisions": self.subdivisions,
        }
        return {name: value for name, value in options.items() if value is not None}

    def changes(self) -> dict[str, Any]:
        """The options of `as_scene` that were given."""
        from hexterra.scene.overlays import Drape
        from hexterra.scene.sun import Sun

        changes = {
            "style": self.style,
            "time": self.time,
            "drape": Drape(self.drape, bands=bands)
            if (bands := parse_bands(self.drape_bands))
            else self.drape,
            "colormap": self.colormap,
            "water": None if self.water is None else check_number("--water", self.water),
            "sun": None if self.sun is None else Sun(*parse_numbers("--sun", self.sun, "AZIMUTH,ELEVATION")),
            "haze": None if self.haze is None else check_number("--haze", self.haze, 0, 100),
            "track": self.track,
            "shadows": self.shadows,
            "block": self.block or None,
        }
        return {name: value for name, value in changes.items() if value is not None}


@dataclass(frozen=True)
class CameraOptions:
    """Where to look from."""

    view: Annotated[str | None, _camera("overview (the default), scenic or top.", "NAME")] = None
    camera: Annotated[str | None, _camera("One of the scene file's cameras.", "NAME")] = None
    eye: Annotated[str | None, _camera("Metres east and north of the centre, and elevation.", "X,Y,Z")] = None
    target: Annotated[str | None, _camera("A point to look at; by default the summit.", "X,Y,Z")] = None
    stand: Annotated[
        str | None,
        _camera("The eye in degrees (X,Y without a CRS), and metres above the ground (2).", "LON,LAT[,H]"),
    ] = None
    look_at: Annotated[
        str | None, _camera("The target, likewise; by default 0 m above the ground.", "LON,LAT[,H]")
    ] = None
    fov: Annotated[float | None, _camera("The vertical field of view.", "DEGREES")] = None

    def __post_init__(self) -> None:
        from hexterra.cameras.views import VIEWS
        from hexterra.scene.camera import check_fov

        ways = [f"--{name}" for name in ("view", "camera", "eye", "stand") if getattr(self, name) is not None]
        if len(ways) > 1:
            raise InputError(f"{' and '.join(ways)} each say where to look from; give only one.")
        if self.view is not None:
            check_choice("--view", self.view, VIEWS)
        if self.fov is not None:
            check_fov(self.fov)
        self._placement()

    def compose(self, scene: "Scene", size: "Size | None") -> "tuple[Scene, Camera, Size]":
        """The scene, camera and size to draw."""
        from hexterra.cameras.views import compose

        return compose(scene, self.chosen(scene), view=self.view, size=size, fov=self.fov)

    def chosen(self, scene: "Scene") -> "Camera | str | None":
        """The camera that was placed or named, if any."""
        from hexterra.scene.camera import Camera

        placement = self._placement()
        return self.camera if placement is None else Camera(*placement.pose(scene.terrain, scene.water))

    def _placement(self) -> "Placement | None":
        from hexterra.scene.placement import Placement

        point, place = ("X,Y,Z",), ("LON,LAT", "LON,LAT,HEIGHT")
        given = {
            name: parse_numbers(f"--{name.replace('_', '-')}", text, *forms)
            for name, forms in {"eye": point, "target": point, "stand": place, "look_at": place}.items()
            if (text := getattr(self, name)) is not None
        }
        return Placement(**given) if given else None


@dataclass(frozen=True)
class PictureOptions:
    """The picture's size and quality."""

    size: Annotated[str | None, _picture("Pixels; by default 1280x720.", "WxH")] = None
    supersample: Annotated[
        int | None, _picture("Samples along each side of a pixel, 1 to 4; for a still, 2 by default.", "N")
    ] = None
    pixel_error: PixelError = 2.0
    show: Annotated[
        str, _picture("shaded, albedo, layers, normals, hex, wireframe, lod or shadow.", "MODE")
    ] = "shaded"

    def __post_init__(self) -> None:
        from hexterra.rendering.settings import SHOW_MODES

        check_choice("--show", self.show, SHOW_MODES)
        if self.supersample is not None:
            check_integer("--supersample", self.supersample, 1, 4)
        _ = self.pixels, self.lod

    @cached_property
    def pixels(self) -> "Size | None":
        """Width and height, if they were given."""
        from hexterra.cameras.views import check_size

        return None if self.size is None else check_size(parse_size(self.size))

    @cached_property
    def lod(self) -> "Lod":
        """The rule that decides where triangles go."""
        from hexterra.scene.lod import ErrorLod

        return ErrorLod(self.pixel_error)
