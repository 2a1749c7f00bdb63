"""`hexterra generate`."""

from pathlib import Path
from typing import Annotated

import typer


def generate(
    output: Annotated[Path, typer.Option("--output", "-o", help="The GeoTIFF to write.")],
    seed: Annotated[int, typer.Option(help="Chooses the landscape.")] = 7,
    posts: Annotated[int, typer.Option(help="Heights along each side, up to 4097.")] = 1025,
) -> None:
    """Make an eroded alpine landscape, 15 km square, and save its heights."""
    from hexterra.terrain.generation.landscape import save_landscape

    save_landscape(output, seed, posts)
    typer.echo(f"Wrote {output}")
