"""Heightmaps, layer weights and the hex-tiling shader, for Unity, Unreal and Godot."""
