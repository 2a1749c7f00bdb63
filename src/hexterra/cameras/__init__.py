"""Cameras that frame a scene: the ready-made views, and in `paths` those that move."""
