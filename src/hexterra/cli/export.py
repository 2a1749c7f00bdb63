"""`hexterra export`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from hexterra.cli.options import Flags, Given
from hexterra.cli.source import check_scene_flags, open_source, print_sources
from hexterra.export.engines.export import check_export, export_terrain
from hexterra.loading.spec import EXPORTED_OPTIONS
from hexterra.options import options_of
from hexterra.terrain.reading.options import TERRAIN_OPTIONS


def export(
    source: Annotated[
        list[Path] | None,
        typer.Argument(help="An elevation file, tiles or a scene file. Without one, the built-in landscape."),
    ] = None,
    *,
    output: Annotated[str, typer.Option("--output", "-o", help="The folder to write into.", metavar="DIR")],
    wanted: Annotated[Given, Flags({"Export": options_of(export_terrain)})],
    options: Annotated[
        Given, Flags({"Scene": EXPORTED_OPTIONS, "Reading elevation": TERRAIN_OPTIONS}, check_scene_flags)
    ],
) -> None:
    check_export(source, output, wanted.get("posts"), wanted.get("engine"))
    written = export_terrain(open_source(source, options), output, **wanted)
    summary = written.summary
    (rows, columns), (width_m, depth_m) = summary["shape"], summary["size_m"]
    black_m, white_m = summary["height_range_m"]
    typer.echo(
        f"Wrote {len(written.files)} files in {output}: {columns} × {rows} posts over "
        f"{width_m:.6g} × {depth_m:.6g} m, from {black_m:.6g} m at black to {white_m:.6g} m at white"
    )
    if "objects" in summary:
        count = sum(scatter["count"] for scatter in summary["objects"]["scatters"])
        typer.echo(f"{summary['objects']['file']} lists {count:,} objects")
    print_sources(written.sources, source)
    if summary["import"]:
        typer.echo("Import it with these figures, which terrain.json has too:")
    for label, value in summary["import"].items():
        typer.echo(f"  {label}: {_as_typed(value)}")


def _as_typed(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_as_typed, value))
    if isinstance(value, bool):
        return "on" if value else "off"
    return value if isinstance(value, str) else f"{value:.9g}"
