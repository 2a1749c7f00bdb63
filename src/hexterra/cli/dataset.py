"""`hexterra dataset`."""

from typing import Annotated

import typer

from hexterra.cli.options import Flags, Given
from hexterra.cli.source import SceneFlags, Source, open_source
from hexterra.export.dataset import dataset as datasets
from hexterra.export.dataset.transforms import VARIED_OPTIONS
from hexterra.files.outputs import output_folder
from hexterra.options import options_of


def dataset(
    source: Source = None,
    *,
    output: Annotated[
        str, typer.Option("--output", "-o", help="The folder to write, or to finish.", metavar="DIR")
    ],
    views: Annotated[Given, Flags({"Views": options_of(datasets.dataset)})],
    options: SceneFlags,
) -> None:
    output_folder(output)
    vary_sun = "sun" not in options and "time" not in options
    fixed = {name: options[name] for name in VARIED_OPTIONS if name in options}  # They beat a file's values.
    made = datasets.dataset(open_source(source, options), output, vary_sun=vary_sun, **views, **fixed)
    kept = f", {made.views - made.drawn} of them from an earlier run" if made.drawn < made.views else ""
    typer.echo(f"Wrote {made.folder}: {made.views} views of {made.size[0]} × {made.size[1]}{kept}")
