"""Render terrain with hex-tiled materials and crack-free adaptive tessellation."""

import lazy_loader

# Each name in __init__.pyi loads its module on first use, so that `import hexterra` and `--help` stay quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
