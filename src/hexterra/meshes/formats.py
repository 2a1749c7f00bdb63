"""The model formats, apart from the libraries that read them, so that a name can be checked at once."""

SUFFIXES = (".obj", ".glb", ".gltf", ".ply", ".stl")
