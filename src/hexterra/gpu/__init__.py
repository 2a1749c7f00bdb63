"""OpenGL: the context, textures, typed uniform blocks, programs and draw calls."""
