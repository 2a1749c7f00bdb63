"""Texture sets: read, generated and prepared with NumPy."""
