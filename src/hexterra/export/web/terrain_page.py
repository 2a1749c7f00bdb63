"""A page on which to orbit a scene, drawn by the renderer's own shaders."""

import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Unpack

import numpy as np

from hexterra.cameras.overview import overview_camera
from hexterra.cameras.scenic import scenic_camera
from hexterra.cameras.views import compose
from hexterra.errors import check_integer
from hexterra.export.web.elevation import page_posts
from hexterra.export.web.figure import figure_data
from hexterra.export.web.packing import packed_mesh
from hexterra.export.web.page import page_path, three_sources, write_page
from hexterra.export.web.shader_inputs import MAX_TEXTURE_SIDE, shader_inputs, terrain_blocks
from hexterra.export.web.visible import without_unseen_layers
from hexterra.files.atomic import StrPath
from hexterra.files.outputs import check_outputs
from hexterra.loading.keywords import SourceKeywords
from hexterra.loading.sources import SceneSource, as_scene, refuse_models
from hexterra.options import Option, with_options
from hexterra.scene.camera import WIDEST_FOV, Camera
from hexterra.scene.scene import Scene
from hexterra.terrain.raster import HeightRaster
from hexterra.terrain.terrain import Terrain
from hexterra.terrain.triangulation import check_limits, triangulate
from hexterra.terrain.water.meshes import water_mesh

DEFAULT_POSTS = 1500
_ASPECTS = (16 / 9, 9 / 16)  # Each ready-made view is framed for a desktop and for a phone.
_OVERVIEW_FOV = 26.0
_MAP_FOV = 12.0


@with_options
def terrain_page(
    source: SceneSource,
    path: StrPath,
    *,
    camera: Annotated[Camera | None, Option()] = None,
    three: StrPath | None = None,
    posts: int = DEFAULT_POSTS,
    max_triangles: int | None = None,
    **options: Unpack[SourceKeywords],
) -> Path:
    """Write one HTML file on which anyone can orbit a terrain, and return its path.

    Args:
        source: A path, an array, a `Terrain` or a `Scene`. None is the built-in landscape.
        path: An .html file, or a folder for index.html.
        camera: Where the page opens. By default the scene's first camera, or the overview.
        three: An installed three.js to embed, for a page that needs no network.
        posts: The heights are halved until they hold at most this many, squared.
        max_triangles: As in `triangulate`.
    """
    refuse_models(source)
    target, library = page_path(path), three_sources(three)
    check_page_limits(posts, max_triangles)
    write_terrain_page(as_scene(source, **options), target, camera, library, posts, max_triangles)
    return target


def write_terrain_page(
    scene: Scene,
    target: Path,
    camera: Camera | None,
    library: dict[str, str],
    posts: int,
    max_triangles: int | None,
) -> tuple[Path, ...]:
    """`terrain_page` for checked arguments. Returns the files whose data the page holds."""
    check_outputs([target], scene.files)
    if scene.models:
        warnings.warn("A page shows the terrain alone, so the models are left out.", stacklevel=2)
    if scene.clouds:
        warnings.warn("The clouds are left out of the page.", stacklevel=2)
    if scene.scatter or scene.detail:
        warnings.warn(
            "Displacement and scattered objects are left out of a page; plants show as canopy colour.",
            stacklevel=2,
        )
    if scene.curvature or any(each.lens_model for each in [*scene.cameras.values(), *filter(None, [camera])]):
        warnings.warn(
            "A page is flat and is seen through a pinhole, so curvature and lenses are left out.",
            stacklevel=2,
        )
    terrain = scene.terrain
    scene = compose(replace(scene, clouds=0, models=()), view="overview")[0]

    scene = without_unseen_layers(scene)
    level, heights = _level(terrain, posts)
    vertices, faces = _mesh(terrain, level, heights, max_triangles)
    water = scene.water_surface
    is_drawn = {"ground": True, "sky": True, "wall": scene.block, "water": water is not None}
    shaders = {"vertex": "mesh.vert", "slopes": "slopes.frag"}
    shaders |= {kind: f"mesh_{kind}.frag" for kind in is_drawn if is_drawn[kind]}
    figure = figure_data(scene)
    if figure["strokes"]:
        shaders |= {"line_vertex": "mesh_line.vert", "line": "mesh_line.frag"}
    packed_posts, post_blocks = page_posts(scene, level)
    data = shader_inputs(shaders, [*terrain_blocks(scene, level), *post_blocks]) | {
        "mesh": packed_mesh(vertices, faces, terrain.cell_size),
        "posts": packed_posts,
        "figure": figure,
        "views": _views(scene, camera),
        "size": terrain.size,
        "heights": terrain.height_range,
        "floor": scene.floor_z,
        "water": water and packed_mesh(*water_mesh(water), terrain.cell_size),
    }
    write_page(target, "terrain", _title(terrain) if scene.title is None else scene.title, data, library)
    return (*scene.ground_files, *(scene.track.files if scene.track else ()))


def check_page_limits(posts: int, max_triangles: int | None) -> None:
    """Refuse limits that no page can be made to."""
    check_integer("posts", posts, 16, MAX_TEXTURE_SIDE)
    check_limits(None, max_triangles)


def _title(terrain: Terrain) -> str:
    is_unnamed = terrain.name == HeightRaster.__dataclass_fields__["name"].default
    return "Landscape" if is_unnamed else Path(terrain.name).stem


def _level(terrain: Terrain, posts: int) -> tuple[int, np.ndarray]:
    """The finest level of the pyramid that fits, and its posts."""
    grids = terrain.pyramid.heights
    level = 0
    while grids[level].size > posts**2 or max(grids[level].shape) > MAX_TEXTURE_SIDE:
        level += 1
    rows, columns = grids[level].shape
    return level, terrain.pyramid.known(level, (0, rows), (0, columns))


def _mesh(
    terrain: Terrain, level: int, heights: np.ndarray, max_triangles: int | None
) -> tuple[np.ndarray, np.ndarray]:
    coarse = Terrain(heights, terrain.cell_size, exaggeration=terrain.exaggeration) if level else terrain
    mesh = triangulate(coarse, max_triangles=max_triangles)
    # The last cell of a coarse level may be short.
    columns, rows = np.rint(coarse.post_at(mesh.vertices[:, 0], mesh.vertices[:, 1])) * 2**level
    x, y = terrain.place_of(columns.clip(0, terrain.shape[1] - 1), rows.clip(0, terrain.shape[0] - 1))
    return np.column_stack([x, y, mesh.vertices[:, 2]]), np.asarray(mesh.faces)


def _views(scene: Scene, first: Camera | None) -> list[dict[str, Any]]:
    """Each has a name, and a pose for a wide window and for a tall one."""
    given = [("Start", first)] if first else []
    views = [
        (name, [camera.aimed_for(bend=0)] * 2, [1.0] * 2) for name, camera in [*given, *scene.cameras.items()]
    ]
    views += [
        ("Overview", [overview_camera(scene, aspect, _OVERVIEW_FOV) for aspect in _ASPECTS], list(_ASPECTS)),
        ("Scenic", [scenic_camera(scene, aspect) for aspect in _ASPECTS], [1.0, _ASPECTS[1]]),
    ]
    pose = partial(_pose, scene.terrain)
    return [{"name": name, "poses": list(map(pose, cameras, aspects))} for name, cameras, aspects in views]


def _pose(terrain: Terrain, camera: Camera, aspect: float) -> dict[str, Any]:
    """A window narrower than `aspect` widens the lens. An orthographic camera becomes a long lens."""
    eye, target, ahead = np.array(camera.eye), np.array(camera.target), camera.axes[2]
    fov = min(camera.fov, WIDEST_FOV["pinhole"])
    if camera.ortho_height:
        # The lens has the right scale at its target, so a target in the air comes down to the terrain.
        if target[2] > terrain.height_range[1] and ahead[2] < 0:
            target += ahead * (np.mean(terrain.height_range) - target[2]) / ahead[2]
        fov = _MAP_FOV
        eye = target - ahead * camera.ortho_height / (2 * np.tan(np.radians(fov) / 2))
    return {"eye": eye.tolist(), "target": target.tolist(), "fov": fov, "aspect": aspect}
