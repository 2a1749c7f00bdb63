"""`hexterra shader`."""

from pathlib import Path
from typing import Annotated

import typer

from hexterra.export.engines.shader import FORMATS, write_shader


def shader(
    output: Annotated[Path, typer.Option("--output", "-o", help=f"The file to write: {FORMATS}.")],
) -> None:
    write_shader(output)
    typer.echo(f"Wrote {output}. Its first lines say how to use it.")
