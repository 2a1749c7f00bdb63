"""The generators of the built-in materials. Lengths are in texels: 2.9 mm on the default 3 m tile."""
