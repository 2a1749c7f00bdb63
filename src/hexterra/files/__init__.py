"""Paths, atomic writes, the cache, grids on disk, and the writing of pictures."""
