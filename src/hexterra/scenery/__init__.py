"""The built-in plants and boulders: their meshes and textures, generated from seeds."""
