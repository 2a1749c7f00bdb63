"""`hexterra smooth`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from hexterra.cli.source import print_sources
from hexterra.errors import InputError
from hexterra.files.outputs import check_outputs


def smooth(
    model: Annotated[Path, typer.Argument(help="An OBJ, glTF, GLB, PLY or STL file.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The model to write, in any of those formats.")
    ],
    level: Annotated[int, typer.Option(help="Segments along each edge.")] = 8,
    crease: Annotated[
        float, typer.Option(help="Edges that bend by more degrees than this stay sharp.")
    ] = 60.0,
    texture: Annotated[Path | None, typer.Option(help="An image to use in place of the materials.")] = None,
) -> None:
    from hexterra.meshes.io.reading import read_model, upright_for
    from hexterra.meshes.io.writing import check_model_name, write_model
    from hexterra.meshes.smoothing import smooth_parts

    if check_model_name(output) == ".stl" and texture is not None:
        raise InputError("An STL file holds no texture; leave out --texture, or choose another format.")
    inputs = [] if texture is None else [texture]
    check_outputs([output], [model, *inputs])
    with warnings.catch_warnings(record=True) as notes:
        parts = read_model(model, texture=texture, z_up=True, files=inputs)
    for note in notes:
        typer.echo(f"hexterra: {note.message}", err=True)
    parts = smooth_parts(parts, level, crease)
    write_model(output, upright_for(output, parts), inputs)
    typer.echo(f"Wrote {output}: {sum(len(part.faces) for part in parts):,} triangles")
    print_sources(filter(Path.exists, inputs), [model])
