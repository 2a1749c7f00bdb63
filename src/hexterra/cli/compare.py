"""`hexterra compare`."""

from pathlib import Path
from typing import Annotated, Any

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
    crease: Annotated[float | None, _model("Edges that bend by more stay sharp (60).", "DEGREES")] = None,
    turn: Annotated[float | None, _model("Turn it anticlockwise, seen from above.", "DEGREES")] = None,
    subdivisions: Annotated[
        int | None, _model("How often to split the icosahedron's triangles first.", "N")
    ] = None,
) -> None:
    """Show plain tiling beside hex-tiling, or a model's flat triangles beside PN-triangles."""
    from hexterra.export import compare as comparing
    from hexterra.materials.material import Material
    from hexterra.meshes.io.names import ICOSAHEDRON, names_model
    from hexterra.meshes.shapes import icosahedron
    from hexterra.scene.model import Model

    pixels = None if size is None else parse_size(size)
    if subdivisions is not None and subject != ICOSAHEDRON:
        raise InputError("--subdivisions is for icosahedron; leave it out.")
    shown: Material | Model
    shaping: dict[str, Any] = {"rotation": turn, "crease": crease, "texture": texture}
    given = {name: value for name, value in shaping.items() if value is not None}
    if subject is not None and names_model(subject):
        cover = options.open(material) if material or options != MaterialOptions() else None
        mesh = icosahedron(subdivisions) if subdivisions else subject
        shown = Model(mesh, material=cover, **given)
    elif material is not None or given:
        raise InputError(
            "--material, --texture, --crease and --turn are for a model; leave them out, or name one."
        )
    else:
        shown = options.open(subject)
    comparing.compare(shown, output, size=pixels, show=show, frames=frames, supersample=supersample)
    typer.echo(f"Wrote {output}")
