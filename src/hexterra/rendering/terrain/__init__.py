"""The ground: level of detail, tiles of heights, tessellation and shading."""
