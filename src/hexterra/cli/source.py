"""The SOURCE argument, and the flags for its scene and camera, which the commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from hexterra.cameras.views import compose
from hexterra.cli.options import Flags, Given
from hexterra.errors import InputError
from hexterra.files.paths import as_path
from hexterra.loading.sources import as_scene
from hexterra.loading.spec import MODEL_OPTIONS, SCENE_OPTIONS, check_shortcuts
from hexterra.loading.terrain import RasterCheck
from hexterra.options import options_of, take
from hexterra.scene.placement import Placement
from hexterra.scene.scene import Scene
from hexterra.terrain.reading.options import TERRAIN_OPTIONS
from hexterra.terrain.terrain import Terrain


def check_scene_flags(given: Given) -> None:
    """Refuse a contradiction or a missing file."""
    check_shortcuts(given)
    for name, value in given.items():
        if isinstance(value, Path) and not value.exists():
            raise InputError(f"The {name} {value} does not exist. Check the path.")


def _place_camera(given: Given) -> None:
    ways = [f"--{name}" for name in ("view", "camera", "eye", "stand") if name in given]
    if given.get("view") == "panorama":  # It is drawn from any of the others.
        ways.remove("--view")
    if len(ways) > 1:
        raise InputError(f"{' and '.join(ways)} each say where to look from; give only one.")
    if place := take(given, options_of(Placement)):
        if "camera" in given:
            raise InputError(f"--camera has its own aim; leave out --{next(iter(place)).replace('_', '-')}.")
        given["camera"] = Placement(**place)


Source = Annotated[
    list[Path] | None,
    typer.Argument(
        help="An elevation file, tiles, a scene file or a model. Without one, the built-in landscape.",
        show_default=False,
    ),
]
_PANELS = {"Scene": SCENE_OPTIONS, "A model as SOURCE": MODEL_OPTIONS, "Reading elevation": TERRAIN_OPTIONS}
SceneFlags = Annotated[Given, Flags(_PANELS, check_scene_flags)]
_FRAMING = options_of(compose, "size")
CameraFlags = Annotated[Given, Flags({"Camera": _FRAMING | options_of(Placement)}, _place_camera)]


def own_flags(title: str, function: Callable[..., Any]) -> Flags:
    """The flags of a function that draws, apart from `CameraFlags`."""
    return Flags({title: options_of(function, *_FRAMING)})


def open_source(source: list[Path] | None, options: Given, check: RasterCheck | None = None) -> Scene:
    """The scene to draw. What had to be assumed is printed to standard error."""
    scene = as_scene(source or None, check, **options)
    if source:
        print_notes(scene.terrain)
    return scene


def print_notes(terrain: Terrain) -> None:
    """Say on standard error what had to be assumed about a terrain."""
    for note in terrain.notes:
        typer.echo(f"{terrain.name}: {note}", err=True)


def print_sources(files: Iterable[Path], named: Iterable[Path] | None) -> None:
    """List the files whose data an export holds, besides the `named` SOURCE."""
    known = {as_path(path).resolve() for path in named or ()}
    for file in dict.fromkeys(map(Path.resolve, files)):
        if file not in known:
            typer.echo(f"  with data from {file}")
