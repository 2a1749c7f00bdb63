"""`hexterra dataset`."""

from dataclasses import dataclass
from typing import Annotated

import typer

from hexterra.cli.fly import Processes
from hexterra.cli.groups import PictureOptions, PixelError, SceneOptions, Scheduler, Source
from hexterra.cli.options import option_panel
from hexterra.cli.source import SourceOptions

_views = option_panel("Views")


@dataclass(frozen=True)
class _FinePictureOptions(PictureOptions):
    pixel_error: PixelError = 0.5


def dataset(
    source: Source = None,
    *,
    output: Annotated[
        str, typer.Option("--output", "-o", help="The folder to write, or to finish.", metavar="DIR")
    ],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Delete an earlier run's views.")] = False,
    poses: Annotated[
        str, _views("random, cameras, orbit, keyframes, track, or a transforms.json.", "NAME|FILE")
    ] = "random",
    views: Annotated[int | None, _views("How many: 100, or all of those listed.", "N")] = None,
    seed: Annotated[int | None, _views("Of random views; 0 by default.", "S")] = None,
    fov: Annotated[float | None, _views("The vertical field of view.", "DEGREES")] = None,
    processes: Processes = None,
    scheduler: Scheduler = None,
    picture: _FinePictureOptions,
    look: SceneOptions,
    reading: SourceOptions,
) -> None:
    """Write many views, each with its depth, normals, labels and camera. --sun or --time fixes the light."""
    from hexterra.export.dataset import dataset as datasets
    from hexterra.files.outputs import output_folder

    output_folder(output)
    made = datasets.dataset(
        look.open(source, reading),
        output,
        poses,
        views=views,
        seed=seed,
        vary_sun=look.sun is None and look.time is None,
        size=picture.pixels,
        fov=fov,
        supersample=picture.supersample or 1,
        lod=picture.lod,
        show=picture.show,
        processes=processes,
        scheduler=scheduler,
        overwrite=overwrite,
    )
    kept = f", {made.views - made.drawn} of them from an earlier run" if made.drawn < made.views else ""
    typer.echo(f"Wrote {made.folder}: {made.views} views of {made.size[0]} × {made.size[1]}{kept}")
