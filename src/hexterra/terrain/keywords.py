"""The keywords of `Terrain` and `Terrain.open`. Type checkers read keywords.pyi in place of this file."""

from hexterra.options import keywords_type
from hexterra.terrain.reading.options import TERRAIN_OPTIONS

ArrayKeywords = keywords_type("ArrayKeywords", TERRAIN_OPTIONS, "cell_size")
TerrainKeywords = keywords_type("TerrainKeywords", TERRAIN_OPTIONS)
