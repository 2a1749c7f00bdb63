"""Render terrain with hex-tiled materials and crack-free adaptive tessellation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hexterra.errors import HexterraError as HexterraError
    from hexterra.export.bake import bake as bake
    from hexterra.export.compare import compare as compare
    from hexterra.export.dataset import dataset as dataset
    from hexterra.export.mesh import export_mesh as export_mesh
    from hexterra.export.video import fly as fly
    from hexterra.export.web.compare_page import compare_page as compare_page
    from hexterra.export.web.module import three_module as three_module
    from hexterra.export.web.terrain_page import terrain_page as terrain_page
    from hexterra.materials.material import Material as Material
    from hexterra.materials.material import Tiling as Tiling
    from hexterra.meshes.shapes import icosahedron as icosahedron
    from hexterra.meshes.smoothing import smooth as smooth
    from hexterra.rendering.frame import Frame as Frame
    from hexterra.rendering.renderer import Renderer as Renderer
    from hexterra.rendering.still import render as render
    from hexterra.scene.camera import Camera as Camera
    from hexterra.scene.keyframe import Keyframe as Keyframe
    from hexterra.scene.layer import Layer as Layer
    from hexterra.scene.lod import DistanceLod as DistanceLod
    from hexterra.scene.lod import ErrorLod as ErrorLod
    from hexterra.scene.model import Model as Model
    from hexterra.scene.model_studio import model_scene as model_scene
    from hexterra.scene.overlays import Drape as Drape
    from hexterra.scene.overlays import Mask as Mask
    from hexterra.scene.scene import Scene as Scene
    from hexterra.scene.sun import Sun as Sun
    from hexterra.scene.track import Track as Track
    from hexterra.terrain.generation.landscape import generate as generate
    from hexterra.terrain.terrain import Terrain as Terrain
    from hexterra.terrain.triangulation import triangulate as triangulate
    from hexterra.viewer.launch import view as view

# Each name loads its module on first use, so that `import hexterra` and `--help` stay quick.
_MODULES = {
    "HexterraError": "errors",
    "Material": "materials.material",
    "Tiling": "materials.material",
    "bake": "export.bake",
    "compare": "export.compare",
    "compare_page": "export.web.compare_page",
    "terrain_page": "export.web.terrain_page",
    "three_module": "export.web.module",
    "dataset": "export.dataset",
    "fly": "export.video",
    "generate": "terrain.generation.landscape",
    "Terrain": "terrain.terrain",
    "export_mesh": "export.mesh",
    "triangulate": "terrain.triangulation",
    "smooth": "meshes.smoothing",
    "icosahedron": "meshes.shapes",
    "Camera": "scene.camera",
    "Keyframe": "scene.keyframe",
    "Track": "scene.track",
    "Sun": "scene.sun",
    "Layer": "scene.layer",
    "Drape": "scene.overlays",
    "Mask": "scene.overlays",
    "Model": "scene.model",
    "model_scene": "scene.model_studio",
    "Scene": "scene.scene",
    "ErrorLod": "scene.lod",
    "DistanceLod": "scene.lod",
    "render": "rendering.still",
    "Renderer": "rendering.renderer",
    "view": "viewer.launch",
    "Frame": "rendering.frame",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'hexterra' has no attribute {name!r}")
    return getattr(import_module(f"hexterra.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
