"""Explore a scene in a window or a notebook."""
