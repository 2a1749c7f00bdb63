"""Lengthen a file without writing its zeros."""

import ctypes
import os
import sys
from ctypes import wintypes
from typing import IO

_FSCTL_SET_SPARSE = 0x900C4


def lengthen(file: IO[bytes], size: int) -> None:
    """Add zeros up to `size` bytes, and move to the end. On Windows, `truncate` would write them all."""
    if sys.platform == "win32":
        import msvcrt

        # On a disk that has no sparse files this fails, and the zeros are written.
        handle, returned = wintypes.HANDLE(msvcrt.get_osfhandle(file.fileno())), wintypes.DWORD()
        ctypes.windll.kernel32.DeviceIoControl(
            handle, _FSCTL_SET_SPARSE, None, 0, None, 0, ctypes.byref(returned), None
        )
    if file.seek(0, os.SEEK_END) < size:
        file.seek(size - 1)
        file.write(b"\0")
