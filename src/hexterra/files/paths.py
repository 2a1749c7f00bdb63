"""Paths as users give them."""

import os
from pathlib import Path
from typing import Any

from hexterra.errors import InputError


def as_path(value: Any) -> Path:
    """`value` with a leading ~ expanded, if it is a path. ~draft.tif stays, unless a user has that name."""
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"A path is needed in place of this {type(value).__name__}; give a str or a Path.")
    if not isinstance(text := os.fspath(value), str) or not text or "\0" in text:
        raise InputError(f"{text!r} is not a path; give the name of a file or a folder.")
    return Path(os.path.expanduser(value))  # noqa: PTH111


def utf8_path(value: Any) -> Path:
    """`as_path`, for readers that take only names in UTF-8."""
    path = as_path(value)
    try:
        str(path).encode()
    except UnicodeEncodeError:
        raise InputError(f"The name {str(path)!a} is not UTF-8; rename the file or its folder.") from None
    return path
