"""Textures baked with the shaders that draw the scene."""
