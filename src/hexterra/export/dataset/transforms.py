"""Cameras in the `transforms.json` form of NeRF and splatting tools.

Its matrices take camera space (x right, y up, z backward) to the world. `cx` and `cy` count from the
picture's corner, so they are half a pixel more than OpenCV's.
"""

import json
from collections.abc import Container, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

import numpy as np

from hexterra.cameras.paths.shots import Shot
from hexterra.cameras.views import MAX_SIDE, Size
from hexterra.errors import InputError, check_choice, check_integer, check_number
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path
from hexterra.options import options_of
from hexterra.scene.camera import Camera
from hexterra.scene.lens import LensName
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun

_FLIP = np.array([1, -1, -1])  # Between these camera axes and OpenCV's.
_PINHOLE_TERMS, _FISHEYE_TERMS = ("k1", "k2", "p1", "p2", "k3"), ("k1", "k2", "k3", "k4")
_RATIONAL_TERMS = (*_PINHOLE_TERMS, "k4", "k5", "k6")
# Each `camera_model`'s lens, and its keys in the order of `Camera.distortion`.
_MODELS: dict[str, tuple[LensName, tuple[str, ...]]] = {
    "OPENCV": ("pinhole", _PINHOLE_TERMS),
    "FULL_OPENCV": ("pinhole", _RATIONAL_TERMS),
    "OPENCV_FISHEYE": ("fisheye", _FISHEYE_TERMS),
    "EQUIRECTANGULAR": ("panorama", ()),
    **dict.fromkeys(("PINHOLE", "SIMPLE_PINHOLE", "RADIAL", "SIMPLE_RADIAL"), ("pinhole", _PINHOLE_TERMS)),
}
VARIED_OPTIONS = ("haze", "clouds", "cloud_time", "scenery_seed")
"""The scene's options that a frame may have values of its own for."""


class Pose(NamedTuple):
    """A camera, with its sun and its values of `VARIED_OPTIONS` if it has any."""

    camera: Camera
    sun: Sun | None = None
    changes: Mapping[str, Any] = {}


def transforms(shots: Sequence[Shot], size: Size) -> dict[str, Any]:
    """The file's content, but for the frames' files. A lens that all frames share stands once, at the top."""
    lenses, frames = [], []
    for shot in shots:
        lenses.append(_lens(shot.camera, size))
        pose = [
            *np.column_stack([shot.camera.axes.T * _FLIP, shot.camera.eye]).tolist(),
            [0.0, 0.0, 0.0, 1.0],
        ]
        sun = {"azimuth": shot.sun.azimuth, "elevation": shot.sun.elevation}
        given = ((field, getattr(shot.camera, field.name)) for field in fields(Camera))
        camera = {field.name: value for field, value in given if value != field.default}
        frames.append({"transform_matrix": pose, "sun": sun, **shot.changes, "hexterra_camera": camera})
    common = {"camera_model": lenses[0]["camera_model"], "w": size[0], "h": size[1]}
    if all(lens == lenses[0] for lens in lenses):
        return common | lenses[0] | {"frames": frames}
    return common | {"frames": [frame | lens for frame, lens in zip(frames, lenses, strict=True)]}


def _lens(camera: Camera, size: Size) -> dict[str, Any]:
    (fx, _, cx), (_, fy, cy) = camera.to_opencv(size)[0][:2].tolist()
    model, keys = next(
        (model, keys)
        for model, (lens, keys) in _MODELS.items()
        if lens == camera.lens and len(keys) >= len(camera.distortion)
    )
    values = {"camera_model": model, "fl_x": fx, "fl_y": fy, "cx": cx + 0.5, "cy": cy + 0.5}
    if camera.lens == "panorama":  # Its focal lengths count pixels for each half turn.
        values |= {"fl_x": np.pi * fx, "fl_y": np.pi * fy}
    if camera.lens == "pinhole":
        angle_x, angle_y = (2 * np.arctan(np.divide(size, (2 * fx, 2 * fy)))).tolist()
        values |= {"camera_angle_x": angle_x, "camera_angle_y": angle_y}
    return values | dict(zip(keys, camera.distortion, strict=False))


def read_transforms(
    path: StrPath, size: Size | None, default_size: Size, left_out: Container[str] = ()
) -> tuple[list[Pose], Size, bool | None]:
    """A file's poses, the size to draw them at, and whether they were drawn with walls, if it says so.

    The size is `size`, or else the file's own. The poses do not change the options in `left_out`.
    """
    where = str(path)
    try:
        top = json.loads(as_path(path).read_bytes())
        cameras, sizes = [], set()
        for index, frame in enumerate(top["frames"]):
            where, values = f"{path}, frames[{index}]", top | frame
            own = _size(values) or size or default_size
            if size and abs(size[0] * own[1] - size[1] * own[0]) > max(own):  # Another aspect ratio.
                raise InputError(f"Its pictures are {own[0]} × {own[1]}; give a size of that shape, or none.")
            sizes.add(size or own)
            cameras.append(_pose(values, own, left_out))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except (KeyError, RecursionError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{where}: {cause}. Give poses in the form of a transforms.json.") from None
    if len(sizes) != 1:
        raise InputError(
            f"{path} has {len(cameras)} frames of {len(sizes)} sizes; give some, all of one size."
        )
    record = top.get("hexterra")
    return cameras, sizes.pop(), record.get("block") if isinstance(record, dict) else None


def _pose(values: dict[str, Any], size: Size, left_out: Container[str]) -> Pose:
    camera, sun, options = _camera(values, size), values.get("sun"), options_of(Scene)
    # The matrix rounds the last digits, so the camera that was drawn counts, unless the frame was edited.
    if "hexterra_camera" in values and _is_alike(drawn := Camera(**values["hexterra_camera"]), camera, size):
        camera = drawn
    names = [name for name in VARIED_OPTIONS if name in values and name not in left_out]
    changes = {name: options[name].checked(name, values[name]) for name in names}
    return Pose(camera, sun and Sun(sun["azimuth"], sun["elevation"]), changes)


def _is_alike(first: Camera, second: Camera, size: Size) -> bool:
    numbers = (
        np.concatenate([*each.intrinsics(size), *each.axes, each.eye, [*each.distortion, *[0] * 8][:8]])
        for each in (first, second)
    )
    return first.lens == second.lens and np.allclose(next(numbers), next(numbers), rtol=1e-11, atol=1e-9)


def _size(values: dict[str, Any]) -> Size | None:
    if "w" not in values and "fl_x" not in values:
        return None
    width, height = (check_integer(key, round(check_number(key, values[key])), 1, MAX_SIDE) for key in "wh")
    return width, height


def _focal_length(values: dict[str, Any], axis: str, side: int) -> float:
    if f"fl_{axis}" in values:
        return check_number(f"fl_{axis}", values[f"fl_{axis}"], above=0)
    key = f"camera_angle_{axis}"
    return side / 2 / np.tan(check_number(key, values[key], 1e-4, 3.1) / 2)


def _camera(values: dict[str, Any], size: Size) -> Camera:
    model = values.get("camera_model", "OPENCV_FISHEYE" if values.get("is_fisheye") else "OPENCV")
    lens, keys = _MODELS[check_choice("camera_model", model, _MODELS)]
    # Tools disagree on what a pinhole's k4 is, so only FULL_OPENCV may have one.
    if stray := [key for key in _RATIONAL_TERMS if values.get(key) and key not in keys]:
        raise InputError(f"The camera_model {model} has no {stray[0]}; give FULL_OPENCV or OPENCV_FISHEYE.")
    distortion = [values.get(key, 0) for key in keys]
    fx = _focal_length(values, "x", size[0])
    has_fy = "fl_y" in values or ("camera_angle_y" in values and "h" in values)
    fy = _focal_length(values, "y", size[1]) if has_fy else fx
    cx, cy = values.get("cx", size[0] / 2) - 0.5, values.get("cy", size[1] / 2) - 0.5
    pose = np.array(values["transform_matrix"], float)
    if pose.shape not in ((4, 4), (3, 4)):
        raise InputError(f"transform_matrix has the shape {pose.shape}; give four rows of four numbers.")
    # A rotation written with few decimals is not quite orthonormal, which would displace the eye.
    rotation = (pose[:3, :3] * _FLIP).T
    left, _, right = np.linalg.svd(rotation)
    if np.allclose(left @ right, rotation, atol=1e-3):
        rotation = left @ right
    if lens == "panorama":
        fx = fy = fy / np.pi
    matrix: Any = [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]
    terms = distortion if any(key in values for key in keys) else None
    camera = Camera.from_opencv(
        matrix, rotation, -rotation @ pose[:3, 3], size, terms, fisheye=lens != "pinhole"
    )
    return replace(camera, lens=lens, fov=min(camera.fov, 180)) if lens == "panorama" else camera
