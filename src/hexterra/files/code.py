"""Checksums of this package's own code, for telling when something that it made is out of date."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


@cache
def code_checksum(*patterns: str) -> str:
    """Twelve hex digits for the files that match, from the package's root. Line endings do not count."""
    total = hashlib.sha256()
    for pattern in patterns:
        files = sorted(_PACKAGE.glob(pattern), key=Path.as_posix)
        assert files, f"No source file matches {pattern}."
        for file in files:
            total.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return total.hexdigest()[:12]
