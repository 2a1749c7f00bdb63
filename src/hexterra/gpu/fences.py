"""Hand queued work to llvmpipe's threads, safely.

llvmpipe queues work in scenes, and may free a finished scene's fence while a thread is still signalling it:
`lp_fence_signalled` takes no lock. On a busy machine that corrupts the heap. A sync object holds the fence,
so each scene is ended by making one, which is kept until the threads have long moved on.
"""

import ctypes
from collections import deque
from collections.abc import Callable
from functools import cache

import moderngl

from hexterra.gpu.device import context, device

_GL_SYNC_GPU_COMMANDS_COMPLETE = 0x9117
_KEPT = 256  # At most 64 scenes are queued.

_syncs: deque[int] = deque()
_last_target = [0]


def flush() -> None:
    """Let llvmpipe's threads rasterise what is queued, while this thread goes on."""
    if device().is_software:
        fence_sync, delete_sync = _functions()
        _syncs.append(fence_sync(_GL_SYNC_GPU_COMMANDS_COMPLETE, 0))
        if len(_syncs) > _KEPT:
            delete_sync(_syncs.popleft())


def change_target(target: moderngl.Framebuffer) -> None:
    """Call this before using a target, since llvmpipe ends a scene by itself when the target changes."""
    if target.glo != _last_target[0]:
        flush()
        _last_target[0] = target.glo


@cache
def _functions() -> tuple[Callable[[int, int], int], Callable[[int], None]]:
    """moderngl has no sync objects, so these come from its loader."""
    address = context().mglo._context.load_opengl_function
    return (
        ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint)(address("glFenceSync")),
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)(address("glDeleteSync")),
    )
