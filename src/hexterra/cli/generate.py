"""`hexterra generate`."""

from pathlib import Path
from typing import Annotated

import typer

from hexterra.terrain.generation.landscape import save_landscape


def generate(
    output: Annotated[Path, typer.Option("--output", "-o", help="The GeoTIFF to write.")],
    seed: Annotated[int, typer.Option(help="Chooses the landscape.")] = 7,
    posts: Annotated[int, typer.Option(help="Heights along each side, up to 4097.")] = 1025,
) -> None:

    save_landscape(output, seed, posts)
    typer.echo(f"Wrote {output}")
