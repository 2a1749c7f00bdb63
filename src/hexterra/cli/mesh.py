"""`hexterra mesh`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hexterra.cli.groups import SceneOptions
from hexterra.cli.options import print_sources, without
from hexterra.cli.source import SourceOptions

_LIGHT, _MODEL = ("sun", "time", "haze", "shadows"), ("texture", "crease", "flat", "turn", "subdivisions")
if TYPE_CHECKING:
    GroundOptions = SceneOptions
else:
    GroundOptions = without(SceneOptions, "block", "track", *_LIGHT, *_MODEL)


def mesh(
    source: Annotated[
        list[Path] | None,
        typer.Argument(help="An elevation file, tiles or a scene file. Without one, the built-in landscape."),
    ] = None,
    *,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The model to write: .glb, .gltf, .obj, .ply or .stl.")
    ],
    max_error: Annotated[
        float | None, typer.Option(help="How far above or below the mesh a post may lie.", metavar="METRES")
    ] = None,
    max_triangles: Annotated[
        int | None, typer.Option(help="The most for the ground; with neither limit, 250000.", metavar="N")
    ] = None,
    texture_size: Annotated[
        int | None, typer.Option(help="The maps' longer side; by default 2048 or 4096.", metavar="PIXELS")
    ] = None,
    block: Annotated[
        bool | None, typer.Option("--block/--no-block", help="Close it with walls and a base, as STL is.")
    ] = None,
    fit: Annotated[
        float | None,
        typer.Option(help="Scale the longer side to this, such as mm to print.", metavar="LENGTH"),
    ] = None,
    splat: Annotated[bool, typer.Option("--splat", help="Also write the layers' weights as RGBA.")] = False,
    look: GroundOptions,
    reading: SourceOptions,
) -> None:
    """Export a terrain as a simplified mesh with baked textures."""
    from hexterra.export.mesh.export import check_export, export_mesh
    from hexterra.files.outputs import check_outputs
    from hexterra.loading.sources import refuse_models
    from hexterra.terrain.triangulation import check_post_count

    refuse_models(source)
    check_export(output, max_error, max_triangles, texture_size, fit, splat, look.changes())
    check_outputs([output], source or ())
    written = export_mesh(
        look.open(source, reading, check_post_count),
        output,
        max_error=max_error,
        max_triangles=max_triangles,
        texture_size=texture_size,
        block=block,
        fit=fit,
        splat=splat,
    )
    typer.echo(
        f"Wrote {output}: {written.triangles:,} triangles, every post within {written.max_error:.4g} m"
    )
    for path in written.files[1:]:
        typer.echo(f"Wrote {path}")
    print_sources(written.sources, source)
    if max_error is not None and max_triangles is not None and written.max_error > max_error:
        typer.echo("hexterra: --max-triangles was reached before --max-error.", err=True)
