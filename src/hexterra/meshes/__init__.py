"""Triangle meshes: read, prepared and smoothed with NumPy."""
