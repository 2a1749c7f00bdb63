"""The names of model files. This module is quick to import, unlike trimesh."""

from pathlib import Path

from hexterra.files.atomic import StrPath

SUFFIXES = (".obj", ".glb", ".gltf", ".ply", ".stl")
GLTF_SUFFIXES = (".glb", ".gltf")
ICOSAHEDRON = "icosahedron"


def names_model(path: StrPath) -> bool:
    """Whether this is the name of a model file, or of the built-in model."""
    return str(path) == ICOSAHEDRON or Path(path).suffix.lower() in SUFFIXES
