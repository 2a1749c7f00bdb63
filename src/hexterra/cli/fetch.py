"""`hexterra fetch`."""

from pathlib import Path
from typing import Annotated

import typer

from hexterra.cli.options import parse_numbers
from hexterra.errors import InputError
from hexterra.terrain import fetch as copernicus


def fetch(
    output: Annotated[Path, typer.Option("--output", "-o", help="The GeoTIFF to write.")],
    lon: Annotated[float | None, typer.Option(help="The centre, in degrees east.")] = None,
    lat: Annotated[float | None, typer.Option(help="The centre, in degrees north.")] = None,
    km: Annotated[float | None, typer.Option(help="The side of the square.", show_default="30")] = None,
    bounds: Annotated[
        str | None, typer.Option(metavar="W,S,E,N", help="The area in degrees, instead of a centre.")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="A mirror of the tiles; or set HEXTERRA_COPERNICUS_URL.")
    ] = None,
) -> None:

    if bounds is not None and (lon, lat, km) == (None, None, None):
        west, south, east, north = parse_numbers("--bounds", bounds, "WEST,SOUTH,EAST,NORTH")
    elif bounds is None and lon is not None and lat is not None:
        west, south, east, north = copernicus.bounds_around(lon, lat, 30 if km is None else km)
    else:
        raise InputError("Give either --lon and --lat, with --km if you like, or --bounds.")

    fetched = copernicus.fetch((west, south, east, north), output, base_url=base_url)

    outcome = (
        "taken as sea, at 0 m"
        if fetched.missing_is_sea
        else "left as a hole, since there is land at the border"
    )
    for name in fetched.coarse:
        typer.echo(f"GLO-30 has no tile {name}; it was taken from GLO-90, with posts 90 m apart.", err=True)
    for name in fetched.missing:
        typer.echo(f"The server has no tile {name}; it was {outcome}.", err=True)
    rows, columns = fetched.shape
    typer.echo(f"Wrote {output}: {columns} × {rows} posts, from {fetched.downloaded_bytes / 1e6:.1f} MB.")
    typer.echo(f"Credit: {fetched.credit}")
