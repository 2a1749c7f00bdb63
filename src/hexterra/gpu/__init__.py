"""OpenGL contexts, programs and textures."""
