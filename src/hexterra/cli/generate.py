"""`hexterra generate`."""

from pathlib import Path
from typing import Annotated

import typer

from hexterra.export.engines.landscape import write_landscape


def generate(
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="The heights: .tif or .exr in metres, .png or .r16 in 16 bits."),
    ],
    seed: Annotated[int, typer.Option(help="Chooses the landscape.")] = 7,
    posts: Annotated[int, typer.Option(help="Heights along each side, up to 4097.")] = 1025,
) -> None:
    scale = write_landscape(output, seed, posts)
    typer.echo(f"Wrote {output}")
    if scale:
        flags = (
            f"--{name.replace('_', '-')} {','.join(f'{value:.9g}' for value in values)}"
            for name, values in scale.items()
        )
        typer.echo(f"The file does not record its scale, which is {' '.join(flags)}")
