"""The keywords of the functions that take a source. Type checkers read keywords.pyi in place of this file."""

from hexterra.loading.spec import EXPORTED_OPTIONS, MODEL_OPTIONS, SCENE_OPTIONS
from hexterra.options import keywords_type
from hexterra.terrain.reading.options import TERRAIN_OPTIONS

_ALL = SCENE_OPTIONS | TERRAIN_OPTIONS | MODEL_OPTIONS

ModelKeywords = keywords_type("ModelKeywords", MODEL_OPTIONS)
SourceKeywords = keywords_type("SourceKeywords", _ALL)
# `fly` has a `sun` of its own, and `export_mesh` a `block`.
FlightKeywords = keywords_type("FlightKeywords", _ALL, "sun")
MeshKeywords = keywords_type("MeshKeywords", _ALL, "block")
ExportKeywords = keywords_type("ExportKeywords", EXPORTED_OPTIONS | TERRAIN_OPTIONS)
