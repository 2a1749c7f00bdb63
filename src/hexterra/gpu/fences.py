"""Hand queued work to llvmpipe's threads, and wait for it, safely.

llvmpipe queues work in scenes, and may free a finished scene's fence while a thread is still signalling it:
`lp_fence_signalled` takes no lock. On a busy machine that corrupts the heap. A sync object holds the fence,
so each scene is ended by making one, which is kept until the threads have long moved on.

Before it reads a texture, llvmpipe should wait for the draws into it. But `lp_setup_is_resource_referenced`
looks only at the first scene that uses the texture, and if that one just samples it, nothing is waited for.
"""

import ctypes
from collections import deque
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import moderngl

from hexterra.gpu.device import context, device

_GL_SYNC_GPU_COMMANDS_COMPLETE = 0x9117
_LONGEST_WAIT_NS = 2**64 - 1
_KEPT = 256  # At most 64 scenes are queued.


class _Target(NamedTuple):
    """OpenGL's numbers for a framebuffer and its textures. The objects themselves are not kept alive."""

    number: int
    textures: tuple[int, ...]


class _SyncFunctions(NamedTuple):
    make: Callable[[int, int], int]
    wait: Callable[[int, int, int], int]
    delete: Callable[[int], None]


_syncs: deque[tuple[int, _Target]] = deque()
_last_target = [_Target(0, ())]
_sync_after_draws: dict[int, int] = {}  # By a texture's number, until it has been waited for.


def flush() -> None:
    """Let llvmpipe's threads rasterise what is queued, while this thread goes on."""
    if device().is_software:
        sync = _functions().make(_GL_SYNC_GPU_COMMANDS_COMPLETE, 0)
        _syncs.append((sync, _last_target[0]))
        _sync_after_draws.update(dict.fromkeys(_last_target[0].textures, sync))
        if len(_syncs) > _KEPT:
            _delete_oldest_sync()


def change_target(target: moderngl.Framebuffer) -> None:
    """Call this before using a target, since llvmpipe ends a scene by itself when the target changes."""
    images = *target.color_attachments, target.depth_attachment
    used = _Target(target.glo, tuple(image.glo for image in images if isinstance(image, moderngl.Texture)))
    if used != _last_target[0]:
        flush()
        _last_target[0] = used


def wait_for_draws(texture: moderngl.Texture) -> None:
    """Call this before anything but a fragment stage reads a texture. Draws that only sample it go on."""
    if texture.glo in _last_target[0].textures:
        flush()
    if sync := _sync_after_draws.pop(texture.glo, None):
        _functions().wait(sync, 0, _LONGEST_WAIT_NS)


def _delete_oldest_sync() -> None:
    sync, target = _syncs.popleft()
    for texture in target.textures:
        if _sync_after_draws.get(texture) == sync:
            del _sync_after_draws[texture]
    _functions().delete(sync)


@cache
def _functions() -> _SyncFunctions:
    """moderngl has no sync objects, so these come from its loader."""
    address = context().mglo._context.load_opengl_function
    sync, number = ctypes.c_void_p, ctypes.c_uint
    return _SyncFunctions(
        ctypes.CFUNCTYPE(sync, number, number)(address("glFenceSync")),
        ctypes.CFUNCTYPE(number, sync, number, ctypes.c_uint64)(address("glClientWaitSync")),
        ctypes.CFUNCTYPE(None, sync)(address("glDeleteSync")),
    )
