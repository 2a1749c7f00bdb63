"""`hexterra compare`."""

from pathlib import Path
from typing import Annotated

import typer

from hexterra.cli.material import MaterialOptions
from hexterra.cli.options import option_panel, parse_size
from hexterra.errors import InputError

_model = option_panel("Model")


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
    options: MaterialOptions,
    material: Annotated[
        str | None, _model("A material in place of the model's own colours.", "SET", "--material")
    ] = None,
    texture: Annotated[Path | None, _model("An image for the model's UVs.", "FILE")] = None,
    crease: Annotated[float, _model("Edges that bend by more than this stay sharp.", "DEGREES")] = 60.0,
    turn: Annotated[float, _model("Turn it anticlockwise, seen from above.", "DEGREES")] = 0.0,
    subdivisions: Annotated[int, _model("How often to split the icosahedron's triangles first.", "N")] = 0,
) -> None:
    """Show plain tiling beside hex-tiling, or a model's flat triangles beside PN-triangles."""
    from hexterra.export import compare as comparing
    from hexterra.materials.material import Material
    from hexterra.meshes.io.names import ICOSAHEDRON, names_model
    from hexterra.meshes.shapes import icosahedron
    from hexterra.scene.model import Model

    pixels = None if size is None else parse_size(size)
    if subdivisions and subject != ICOSAHEDRON:
        raise InputError("--subdivisions is for icosahedron; leave it out.")
    shown: Material | Model
    if subject is not None and names_model(subject):
        cover = options.open(material) if material or options != MaterialOptions() else None
        mesh = icosahedron(subdivisions) if subdivisions else subject
        shown = Model(mesh, rotation=turn, material=cover, crease=crease, texture=texture)
    elif material or texture:
        raise InputError(
            "--material and --texture are for a model; name a texture set as the argument instead."
        )
    else:
        shown = options.open(subject)
    comparing.compare(shown, output, size=pixels, show=show, frames=frames, supersample=supersample)
    typer.echo(f"Wrote {output}")
