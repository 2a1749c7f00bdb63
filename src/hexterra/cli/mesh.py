"""`hexterra mesh`."""

from pathlib import Path
from typing import Annotated

import typer

from hexterra.cli.options import Flags, Given
from hexterra.cli.source import check_scene_flags, open_source, print_sources
from hexterra.files.outputs import check_outputs
from hexterra.loading.overlays import OVERLAY_SHORTCUTS
from hexterra.loading.sources import refuse_models
from hexterra.loading.spec import SCENE_OPTIONS
from hexterra.options import take
from hexterra.terrain.reading.options import TERRAIN_OPTIONS

_GROUND = take(
    dict(SCENE_OPTIONS),
    ["style", "drape", "drape_bands", "colormap", "color_range", "water", "detail", *OVERLAY_SHORTCUTS],
)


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
    options: Annotated[
        Given, Flags({"Scene": _GROUND, "Reading elevation": TERRAIN_OPTIONS}, check_scene_flags)
    ],
) -> None:
    from hexterra.export.mesh.export import check_export, export_mesh  # These import trimesh.
    from hexterra.terrain.triangulation import check_post_count

    refuse_models(source)
    check_export(output, max_error, max_triangles, texture_size, fit, splat, options)
    check_outputs([output], source or ())
    written = export_mesh(
        open_source(source, options, check_post_count),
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
