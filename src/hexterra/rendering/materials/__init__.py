"""What the ground looks like: layers, hex-tiling, relief and overlays, as blocks for `material()`."""
