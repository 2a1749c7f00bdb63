"""`hexterra web`."""

from pathlib import Path
from typing import Annotated

import typer

from hexterra.cameras.views import compose
from hexterra.cli.material import MaterialFlags, open_material
from hexterra.cli.source import CameraFlags, SceneFlags, open_source, print_sources
from hexterra.errors import InputError
from hexterra.export.web.compare_page import compare_page
from hexterra.export.web.module import three_module
from hexterra.export.web.page import page_path, three_sources
from hexterra.export.web.terrain_page import DEFAULT_POSTS, check_page_limits, write_terrain_page
from hexterra.loading.sources import refuse_models


def web(
    source: Annotated[
        list[Path] | None,
        typer.Argument(
            help="An elevation file, tiles or a scene file; by default the built-in landscape. "
            "With --compare, a texture set, an image or a built-in material (soil).",
            show_default=False,
        ),
    ] = None,
    *,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", help="A folder, or the .html or .js file. A module needs none.", metavar="PATH"
        ),
    ] = None,
    compare: Annotated[bool, typer.Option("--compare", help="Show plain tiling beside hex-tiling.")] = False,
    module: Annotated[bool, typer.Option("--module", help="Write hex-tiling.js, for three.js.")] = False,
    three: Annotated[
        Path | None, typer.Option(help="Embed this three.js, so the page needs no network.", metavar="DIR")
    ] = None,
    posts: Annotated[
        int | None,
        typer.Option(help="Halve a terrain's heights until they fit in N × N (1500).", metavar="N"),
    ] = None,
    max_triangles: Annotated[
        int | None, typer.Option(help="The most that a terrain's mesh has (250000).", metavar="N")
    ] = None,
    framing: CameraFlags,
    options: SceneFlags,
    for_material: MaterialFlags,
) -> None:
    title = options.get("title")
    for_terrain = framing or options.keys() - {"title"} or posts is not None or max_triangles is not None
    sources: tuple[Path, ...]
    if module:
        if source or compare or three or title is not None or for_terrain or for_material:
            raise InputError("--module takes only -o; the tiling is set in JavaScript.")
        path, sources = three_module("." if output is None else output), ()
    elif output is None:
        raise InputError("Say where the page goes, such as -o site/.")
    elif compare:
        if for_terrain or len(source or ()) > 1:
            raise InputError("--compare takes one material; leave out the terrain's files and options.")
        material = open_material(str(source[0]) if source else None, for_material)
        path, sources = compare_page(material, output, title=title, three=three), material.files
    elif for_material:
        raise InputError("The material and tiling options are for --compare; set layers in a scene file.")
    else:
        posts = DEFAULT_POSTS if posts is None else posts
        # Reading a terrain can take long, so mistakes are reported first.
        path, library = page_path(output), three_sources(three)
        check_page_limits(posts, max_triangles)
        refuse_models(source)
        scene = open_source(source, options)
        camera = compose(scene, **framing)[1] if framing else None
        sources = write_terrain_page(scene, path, camera, library, posts, max_triangles)
    typer.echo(f"Wrote {path}: {path.stat().st_size / 1e6:.2f} MB")
    print_sources(sources, source)
