"""`hexterra bake`."""

from typing import Annotated

import typer

from hexterra.cli.material import MaterialFlags, open_material
from hexterra.errors import check_choice
from hexterra.export.texture import bake as baking
from hexterra.files.outputs import output_folder
from hexterra.materials.maps import NORMAL_CONVENTIONS


def bake(
    material: Annotated[
        str | None,
        typer.Argument(help="A folder, zip or image; or grass, rock, snow, sand or soil (the default)."),
    ] = None,
    *,
    output: Annotated[
        str, typer.Option("--output", "-o", help="The folder to write the maps into.", metavar="DIR")
    ],
    tiles: Annotated[int, typer.Option(help="Tiles that the sheet spans, across and up.")] = 8,
    size: Annotated[int, typer.Option(help="The sheet's width in pixels.")] = 4096,
    normals: Annotated[
        str, typer.Option(help="The normal map to write: opengl (green up) or directx (green down).")
    ] = "opengl",
    options: MaterialFlags,
) -> None:

    check_choice("--normals", normals.lower(), NORMAL_CONVENTIONS)
    output_folder(output)
    sheet = baking.bake(open_material(material, options), tiles, size)
    for path in sheet.save(output, normals.lower()):
        typer.echo(f"Wrote {path}")
    rows, columns = sheet.color.shape[:2]
    typer.echo(f"The sheet is {columns} × {rows} pixels and {sheet.tile_size:g} m across.")
