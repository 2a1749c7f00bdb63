"""Ready-made views of a scene."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Literal, get_args

import numpy as np

from hexterra.cameras.framing import model_camera
from hexterra.cameras.overview import overview_camera
from hexterra.cameras.scenic import scenic_camera
from hexterra.errors import InputError, check_choice, check_integer, check_numbers
from hexterra.options import Option, with_options
from hexterra.scene.camera import FOV, Camera
from hexterra.scene.directions import direction
from hexterra.scene.placement import TARGET_M, Placement, check_eye
from hexterra.scene.scene import Scene
from hexterra.terrain.analysis.lookups import summit
from hexterra.terrain.terrain import Terrain

DEFAULT_SIZE = (1280, 720)
_PANORAMA_SIZE = (2880, 720)
_ABOVE_SUMMIT_M = 30.0
_EDGE_SAMPLES, _HIGH_EDGE_SHARE = 64, 0.2
MAX_SIDE = 32768
MAX_PIXELS = 600_000_000

Size = tuple[int, int]
ViewName = Literal["overview", "scenic", "top", "panorama"]


def check_size(size: Size) -> Size:
    """Return a picture's width and height if they can be drawn."""
    check_numbers("The picture's size", size, 2)
    width = check_integer("The width", size[0], 1, MAX_SIDE)
    height = check_integer("The height", size[1], 1, MAX_SIDE)
    if width * height > MAX_PIXELS:
        raise InputError(f"The picture's size is {width} × {height}; give at most {MAX_PIXELS:,} pixels.")
    return width, height


# The arguments that say where to look from, which every function that draws shares.
Viewpoint = Annotated[
    Camera | str | None,
    Option(
        "The name of one of the scene's cameras, or in Python a `Camera`.",
        takes=str | Camera | Placement | None,
        advice="a Camera, or the name of one of the scene's",
        flag="--camera NAME",
    ),
]
ReadyView = Annotated[
    ViewName | None,
    Option(
        "Instead of a camera. With neither, the scene's first camera or the overview.", flag="--view NAME"
    ),
]
Fov = Annotated[float | None, FOV]
PictureSize = Annotated[
    Size | None,
    Option(
        "Pixels: by default 1280x720, 2880x720 for a panorama, or for a map the terrain's shape.",
        check=check_size,
        flag="--size WxH",
    ),
]


@with_options
def compose(
    scene: Scene,
    camera: Viewpoint = None,
    *,
    view: ReadyView = None,
    size: PictureSize = None,
    fov: Fov = None,
) -> tuple[Scene, Camera, Size]:
    """The scene, camera and size to draw. The commands pass a `Placement` as the camera."""
    if view == "panorama":
        size = size or _PANORAMA_SIZE
        camera = _panorama_camera(scene, camera, size, fov)
        return closed_for(scene, [camera]), camera, size
    if isinstance(camera, Placement) and not camera.has_place:
        return _turned_view(scene, camera, view, size, fov)
    if camera is not None and view is not None:
        raise InputError("A camera and a view both say where to look from; give only one.")
    if view == "top":
        if fov is not None:
            raise InputError("The top view is orthographic, and has no field of view; leave fov out.")
        size = size or _map_size(scene.terrain)
        scene = (
            scene.with_map_sun()
            if scene.has_neutral_light or (scene.shows_data and not scene.drape)
            else scene
        )
        return scene, top_camera(scene, size), size

    is_sized, size = size is not None, size or DEFAULT_SIZE
    if view is not None and scene.subject:
        camera = model_camera(scene.subject)
    if camera is None and view is None:
        camera = next(iter(scene.cameras), None)
    if camera is not None:
        camera = _own_camera(scene, camera).with_fov(fov)
        if camera.lens == "panorama" and not is_sized:
            size = _PANORAMA_SIZE[0], max(round(_PANORAMA_SIZE[0] * camera.fov / 360), 1)
        return closed_for(scene, [camera]), camera, size
    if view == "scenic":
        return scene, scenic_camera(scene, size[0] / size[1], fov), size
    scene = replace(scene, block=True)
    return scene.flat_by_default(), overview_camera(scene, size[0] / size[1], fov), size


def is_overview(scene: Scene, camera: object, view: ViewName | None) -> bool:
    """Whether `compose` gives the overview. The commands turn it with a `Placement` that has only angles."""
    has_no_place = camera is None or (isinstance(camera, Placement) and not camera.has_place)
    return view == "overview" or (view is None and has_no_place and not scene.cameras)


def _turned_view(
    scene: Scene, angles: Placement, view: ViewName | None, size: Size | None, fov: float | None
) -> tuple[Scene, Camera, Size]:
    """A view at a heading or a pitch. The overview moves round the terrain, and others turn on the spot."""
    if view == "top":
        raise InputError(
            "The top view looks straight down with north up; leave out the heading and the pitch."
        )
    goes_round = is_overview(scene, angles, view) or scene.subject
    scene, camera, size = compose(scene, view=view, size=size, fov=fov)
    if goes_round:
        return scene, overview_camera(scene, size[0] / size[1], fov, angles.heading, angles.pitch), size
    target = angles.aimed(camera.eye, camera.target, np.degrees(np.arcsin(camera.axes[2, 2])))
    return scene, replace(camera, target=target), size


def _own_camera(scene: Scene, camera: Camera | Placement | str) -> Camera:
    if isinstance(camera, str):
        camera = named_camera(scene, camera)
    elif isinstance(camera, Placement):
        camera = Camera.placed(camera, scene)
    check_eye(scene.terrain, scene.height_at, scene.water_surface, camera.eye)
    return scene.aimed(camera)


def closed_for(scene: Scene, cameras: Iterable[Camera]) -> Scene:
    """The scene with walls, if any camera would otherwise see through the ground from underneath."""
    perspective = (camera for camera in cameras if not camera.ortho_height)
    if scene.block or not any(_sees_underside(scene.terrain, camera) for camera in perspective):
        return scene
    return replace(scene, block=True, curvature=True if scene.bend else scene.curvature)


def _sees_underside(terrain: Terrain, camera: Camera) -> bool:
    """Whether it looks in from beyond an edge, enough of which stands above it."""
    eye, half_m = np.array(camera.eye)[:, None], np.divide(terrain.size, 2)[:, None]
    along = np.linspace(-1, 1, _EDGE_SAMPLES)
    for axis in np.flatnonzero(np.abs(eye[:2]) > half_m):
        edge_m = half_m * along
        edge_m[axis] = np.sign(eye[axis]) * half_m[axis]
        is_ahead = (camera.axes[2, :2] @ (edge_m - eye[:2]) > 0) | (camera.lens == "panorama")
        if np.mean(is_ahead & (terrain.height_at(*edge_m) > eye[2])) > _HIGH_EDGE_SHARE:
            return True
    return False


def _panorama_camera(
    scene: Scene, camera: Camera | Placement | str | None, size: Size, fov: float | None
) -> Camera:
    """All round a camera's eye, or else the summit. The horizon is level, and a pitch slides it down."""
    camera = camera or next(iter(scene.cameras), None) or Placement(heading=0)
    pitch = 0.0
    if isinstance(camera, Placement):
        pitch = camera.pitch or 0.0
        if not camera.has_place:
            x, y, z = summit(scene.terrain)
            camera = replace(camera, eye=(x, y, z + _ABOVE_SUMMIT_M))
        if camera.target is None and camera.look_at is None:
            camera = replace(camera, heading=camera.heading or 0.0)
    start, fov = _own_camera(scene, camera), fov or min(360 * size[1] / size[0], 180)
    target = start.eye + TARGET_M * direction(np.arctan2(*start.axes[2, :2]), 0)
    return Camera(start.eye, target, fov, shift=(0, pitch / fov), lens="panorama")


def top_camera(scene: Scene, size: Size) -> Camera:
    """An orthographic camera that looks straight down on the whole terrain or model, with north up."""
    if model := scene.subject:
        centre, radius_m = model.centre, model.radius_m
        eye = centre + np.array([0, 0, 2 * radius_m])
        return Camera(tuple(eye), tuple(centre), ortho_height=2.2 * radius_m * max(size[1] / size[0], 1))
    terrain = scene.terrain
    (width_m, depth_m), (low, high) = terrain.size, terrain.height_range
    water_z = scene.water_surface.highest_z if scene.water_surface else high
    high = max([high, water_z, *(centre[2] + radius_m for centre, radius_m in scene.model_spheres)])
    across_m, down_m = width_m / size[0], depth_m / size[1]
    pixel_m = max(across_m, down_m)
    # Where rounding alone keeps the terrain from filling the picture, the pixels stretch to make it fit.
    if max(size[0] - width_m / pixel_m, size[1] - depth_m / pixel_m) > 1 or not 0.5 < across_m / down_m < 2:
        across_m = down_m = pixel_m
    eye_z = high + max(0.1 * (high - low), 0.01 * max(terrain.size), 1)
    return Camera((0, 0, eye_z), (0, 0, low), ortho_height=down_m * size[1], pixel_aspect=down_m / across_m)


def _map_size(terrain: Terrain) -> Size:
    width, height = (max(round(DEFAULT_SIZE[0] * side / max(terrain.size)), 1) for side in terrain.size)
    return width, height


def named_camera(scene: Scene, name: str) -> Camera:
    if not scene.cameras:
        raise InputError(
            f"The scene has no camera named {name!r}, nor any other. "
            f"Name cameras in a scene file, or choose a view: {', '.join(get_args(ViewName))}."
        )
    return scene.cameras[check_choice("The camera", name, scene.cameras)]
