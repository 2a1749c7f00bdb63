"""The generators of the built-in materials. Lengths are in texels: 2.9 mm on the default 3 m tile."""

CACHE_FORMAT = 3
"""Part of each cached map's name. Raise it whenever a generator's result changes."""
