"""Find out whether this machine draws rightly."""

import os
import platform
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from hexterra.errors import DeviceError
from hexterra.gpu.device import device, device_names
from hexterra.materials.material import Material
from hexterra.meshes.shapes import icosahedron
from hexterra.rendering.frame import Frame
from hexterra.rendering.renderer import Renderer
from hexterra.rendering.settings import Label
from hexterra.scene.camera import Camera
from hexterra.scene.layer import Layer
from hexterra.scene.model import Model
from hexterra.scene.scatter import Scatter
from hexterra.scene.scene import Scene
from hexterra.scene.sun import Sun
from hexterra.terrain.terrain import Terrain

REFERENCE = Path(__file__).with_name("reference.png")
"""The test scene, as llvmpipe draws it. `pytest tests/golden --renew-goldens` renews it."""

_SIZE = (192, 120)
_CAMERA = Camera((0, -30, 7), (0, 0, 2))
_WATER_M = 1.0
_LIBRARIES = ("moderngl", "glcontext", "numpy", "pillow", "rasterio")
_VARIABLES = ("HEXTERRA_DEVICE", "HEXTERRA_PROFILE", "GALLIUM_DRIVER", "LIBGL_ALWAYS_SOFTWARE")
_GPU_FILES = ("dri/renderD*", "nvidia[0-9]*", "dxg")  # In /dev: Mesa's, NVIDIA's and WSL's.
_MOST_MEAN_DIFFERENCE = 5  # In 8-bit levels, after a blur, since drivers filter textures differently.
_SPECK_DIFFERENCE = 24  # A speck lies this far outside the range of the reference's nine nearest pixels.
_MOST_SPECK_SHARE = 0.01
_LEAST_PIXELS = 200  # Of each kind of surface.


def diagnose() -> Iterator[tuple[str, str]]:
    """Labelled findings, each as it is made. A `DeviceError` then says what is wrong, and what to do."""
    yield "hexterra", f"{version('hexterra')}, Python {platform.python_version()}, {platform.platform()}"
    yield "Libraries", ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    if variables := [f"{name}={os.environ[name]}" for name in _VARIABLES if name in os.environ]:
        yield "Variables", " ".join(variables)
    yield from _describe_devices()

    frames, reference = draw_test_scene(), np.asarray(Image.open(REFERENCE))
    wrong = []
    for name, is_right, figures in _comparisons(frames, reference):
        yield name, f"{'passed' if is_right else 'FAILED'}: {figures}"
        if not is_right:
            wrong.append(name.lower())
    if wrong:
        with tempfile.NamedTemporaryFile(prefix="hexterra-doctor-", suffix=".png", delete=False) as file:
            Image.fromarray(np.hstack([reference, *(frame.color for frame in frames)])).save(file, "png")
        raise DeviceError(
            f"{device().name} draws these wrongly: {', '.join(wrong)}. {file.name} shows the reference, then "
            "its pictures; put that and the lines above in a bug report. Update the graphics driver or, with "
            "Mesa, set HEXTERRA_DEVICE=llvmpipe to draw on the processor."
        )


def _describe_devices() -> Iterator[tuple[str, str]]:
    driver = device()
    yield "Device", driver.name + ("; the processor does the drawing" if driver.is_software else "")
    yield "OpenGL", f"{driver.version}; textures up to {driver.max_texture_size} texels a side"
    others = {number: name for number, name in device_names().items() if name != driver.name}
    for number, name in others.items():
        yield "Unused", f"{name}; HEXTERRA_DEVICE={number} chooses it"
    if driver.is_software and not others and (files := _gpu_files()):
        advice = "Check its driver, and that you may open that file"
        yield "Unused", f"{files[0]} is a GPU, but it gives no OpenGL 4.1 through EGL. {advice}"


def _gpu_files() -> list[Path]:
    return [file for pattern in _GPU_FILES for file in Path("/dev").glob(pattern)]


def draw_test_scene() -> list[Frame]:
    """A small picture with every kind of surface, drawn directly and through the page cache."""
    scene, frames = _test_scene(), []
    for cache in (False, True):
        with Renderer(_SIZE, cache=cache) as renderer:
            frames.append(renderer.render(scene, _CAMERA, outputs=("layer", "instance")))
    return frames


def _test_scene() -> Scene:
    """A hill by a lake. It has no built-in material or plant, since those take seconds to make."""
    y, x = np.mgrid[32:-33:-1, -32:33]
    heights = 0.6 + 0.1 * x + 9 * np.exp(-((x - 6) ** 2 + (y - 12) ** 2) / 130)
    wave = np.sin(np.linspace(0, 4 * np.pi, 64, endpoint=False))
    bumps = 0.5 + 0.5 * np.outer(wave, wave)

    def material(color: tuple[int, int, int]) -> Material:
        colors = (0.6 + 0.4 * bumps[..., None]) * color
        return Material(colors.astype(np.uint8), height=(255 * bumps).astype(np.uint8), tile_size=6, relief=0)

    return Scene(
        Terrain(heights, cell_size=1),
        [Layer(material((90, 140, 60))), Layer(material((190, 170, 150)), height=(6, None), noise=0)],
        Sun(140, 35),
        water=_WATER_M,
        models=[Model("icosahedron", (-8, -4, 4), 3, material=material((220, 70, 50)))],
        scatter=[Scatter(icosahedron(), 500, height=(1.2, 5), scale=(1, 1.8), tint=(0.9, 0.7, 0.1))],
    )


def _comparisons(frames: list[Frame], reference: np.ndarray) -> Iterator[tuple[str, bool, str]]:
    """For each kind of surface, and for the depth: its name, whether it is right, and the figures."""
    labels, objects = (np.array([getattr(frame, name) for frame in frames]) for name in ("layer", "instance"))
    blur = ImageFilter.BoxBlur(1)
    colors, blurred = (
        np.array([frame.color for frame in frames]),
        [_filtered(frame.color, blur) for frame in frames],
    )
    differences = abs(blurred - _filtered(reference, blur)).max(axis=-1)
    low, high = _filtered(reference, ImageFilter.MinFilter(3)), _filtered(reference, ImageFilter.MaxFilter(3))
    is_speck = np.maximum(low - colors, colors - high).max(axis=-1) > _SPECK_DIFFERENCE
    kinds = {
        "Ground": labels < 2,
        "Sky": labels == Label.SKY,
        "Water": labels == Label.WATER,
        "Model": (labels == Label.MODEL) & (objects <= 1),
        "Scatter": objects > 1,
    }
    for name, masks in kinds.items():
        counts = masks.sum(axis=(1, 2))
        if counts.min() < _LEAST_PIXELS:
            yield name, False, "missing"
            continue
        mean, specks = (max(each.sum(axis=(1, 2), where=masks) / counts) for each in (differences, is_speck))
        is_right = mean <= _MOST_MEAN_DIFFERENCE and specks <= _MOST_SPECK_SHARE
        yield name, is_right, f"{mean:.1f} levels from the reference on average; {specks:.1%} specks"

    error_m = max(map(_water_level_error_m, frames))
    yield "Depth", error_m < 0.005, f"{1000 * error_m:.1f} mm from the water's level"


def _water_level_error_m(frame: Frame) -> float:
    rows, columns = np.nonzero(np.asarray(frame.layer) == Label.WATER)
    down = (2 * rows + 1 - _SIZE[1]) / _SIZE[1] * np.tan(np.radians(_CAMERA.fov) / 2)
    _, down_z, ahead_z = _CAMERA.axes[:, 2]
    water_z = _CAMERA.eye[2] + frame.depth[rows, columns] * (ahead_z + down * down_z)
    return np.median(abs(water_z - _WATER_M)) if rows.size else np.inf


def _filtered(picture: np.ndarray, kernel: ImageFilter.Filter) -> np.ndarray:
    return np.asarray(Image.fromarray(picture).filter(kernel), int)
