"""Scattered trees, shrubs, boulders and grass: meshes near the eye, then impostors, then a canopy."""
