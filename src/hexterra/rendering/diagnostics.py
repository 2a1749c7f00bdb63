"""Find out whether this machine can draw."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

import numpy as np

from hexterra.errors import DeviceError
from hexterra.gpu.device import device
from hexterra.materials.material import Material
from hexterra.rendering.renderer import Renderer
from hexterra.scene.camera import Camera
from hexterra.scene.layer import Layer
from hexterra.scene.scene import Scene
from hexterra.terrain.terrain import Terrain


def diagnose() -> Iterator[tuple[str, str]]:
    """Labelled findings, each as it is made. A `DeviceError` says what to install."""
    yield "hexterra", f"{version('hexterra')}, Python {platform.python_version()}, {platform.platform()}"
    driver = device()
    yield "Device", driver.name + ("; the processor does the drawing" if driver.is_software else "")
    yield "OpenGL", f"{driver.version}; textures up to {driver.max_texture_size} texels a side"

    red = Material(np.full((4, 4, 3), (200, 30, 30), np.uint8))
    scene = Scene(Terrain(np.zeros((17, 17)), cell_size=10), [Layer(red)])
    with Renderer((32, 32), cache=False) as renderer:
        frame = renderer.render(scene, Camera(eye=(0, 0, 100), target=(0, 0, 0)))
    is_red = (frame.color[..., 0] > frame.color[..., 1:].max(axis=-1)).all()
    if not (is_red and np.allclose(frame.depth, 100, atol=0.01)):
        raise DeviceError(
            f"{driver.name} drew the test frame wrongly. Update the graphics driver or, "
            "with Mesa, set HEXTERRA_DEVICE=llvmpipe to draw on the processor."
        )
    yield "Test", f"passed: {frame.triangles} triangles, with the right colour and depth"
