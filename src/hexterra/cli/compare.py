"""`hexterra compare`."""

from pathlib import Path
from typing import Annotated

import typer

from hexterra.cli.material import MaterialFlags, open_material
from hexterra.cli.options import Flags, Given, parse_size
from hexterra.errors import InputError
from hexterra.export import compare as comparing
from hexterra.loading.spec import MODEL_OPTIONS
from hexterra.materials.material import Material
from hexterra.meshes.io.names import ICOSAHEDRON, names_model
from hexterra.options import take
from hexterra.scene.model import Model

_MODEL = take(dict(MODEL_OPTIONS), ["texture", "crease", "rotation", "subdivisions"])


def compare(
    subject: Annotated[
        str | None,
        typer.Argument(
            help="A texture set, an image or a built-in material (soil); a model, or icosahedron."
        ),
    ] = None,
    *,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="The picture to write: .png or .jpg; animated, .gif or .webp."),
    ],
    size: Annotated[
        str | None, typer.Option(help="By default 1280x720, or 800x450 when animated.", metavar="WxH")
    ] = None,
    show: Annotated[
        str, typer.Option(help="shaded, hex, wireframe, albedo or normals.", metavar="MODE")
    ] = "shaded",
    frames: Annotated[int | None, typer.Option(help="48 by default, when animated.", metavar="N")] = None,
    supersample: Annotated[
        int, typer.Option(help="Samples along each side of a pixel, 1 to 4.", metavar="N")
    ] = 2,
    material: Annotated[
        str | None, typer.Option(help="A material in place of a model's own colours.", metavar="SET")
    ] = None,
    options: MaterialFlags,
    model: Annotated[Given, Flags({"Model": _MODEL})],
) -> None:
    from hexterra.meshes.shapes import icosahedron  # It imports trimesh.

    pixels = None if size is None else parse_size(size)
    subdivisions = model.pop("subdivisions", None)
    if subdivisions is not None and subject != ICOSAHEDRON:
        raise InputError("--subdivisions is for icosahedron; leave it out.")
    shown: Material | Model
    if subject is not None and names_model(subject):
        cover = open_material(material, options) if material or options else None
        shown = Model(icosahedron(subdivisions) if subdivisions else subject, material=cover, **model)
    elif material is not None or model:
        raise InputError(
            "--material, --texture, --crease and --turn are for a model; leave them out, or name one."
        )
    else:
        shown = open_material(subject, options)
    comparing.compare(shown, output, size=pixels, show=show, frames=frames, supersample=supersample)
    typer.echo(f"Wrote {output}")
