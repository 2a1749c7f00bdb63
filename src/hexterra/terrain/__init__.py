"""Elevation: read, generated and prepared with NumPy."""
