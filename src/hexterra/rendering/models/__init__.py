"""Meshes that stand in a scene, drawn as PN-triangles, and their shadows."""
