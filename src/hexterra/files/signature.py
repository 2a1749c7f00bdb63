"""A mark in the files whose names hexterra chooses, such as a mesh's textures and the maps of a baked set.

The mark holds a checksum of the file's content. A later run replaces such a file only if the checksum still
fits, so a file that is someone's own, or that has been edited since, is never lost.
"""

import re
import zlib
from pathlib import Path

_MARK = re.compile(rb"hexterra, (\d+) bytes, CRC ([0-9a-f]{8})")
_PNG_HEADER_BYTES = 33  # The magic number and the IHDR chunk.


def signed(content: bytes, suffix: str) -> bytes:
    """A PNG, JPEG, JSON, HTML, JavaScript or MTL file, with the mark as a comment near its start."""

    def mark(rest: bytes) -> bytes:
        return b"hexterra, %d bytes, CRC %08x" % (len(rest), zlib.crc32(rest))

    if suffix == ".png":
        head, rest = content[:_PNG_HEADER_BYTES], content[_PNG_HEADER_BYTES:]
        chunk = b"tEXtSoftware\0" + mark(rest)
        return head + (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + rest
    if suffix in (".jpg", ".jpeg"):
        end = 4 + int.from_bytes(content[4:6])  # The JFIF segment must stay first.
        comment = mark(content[end:])
        return content[:end] + b"\xff\xfe" + (len(comment) + 2).to_bytes(2) + comment + content[end:]
    if suffix == ".json":
        return b'{\n  "generator": "%s",%s' % (mark(content[1:]), content[1:])
    if suffix in (".html", ".htm"):
        doctype, _, rest = content.partition(b"\n")
        return b"%s\n<!-- %s -->\n%s" % (doctype, mark(rest), rest)
    if suffix in (".js", ".mjs"):
        return b"// %s\n%s" % (mark(content), content)
    return b"# %s\n%s" % (mark(content), content)


def is_signed(path: Path) -> bool:
    """Whether the file is there, and is just as `signed` left it."""
    try:
        with path.open("rb") as file:
            found = _MARK.search(head := file.read(200))
            return bool(found and zlib.crc32((head + file.read())[-int(found[1]) :]) == int(found[2], 16))
    except OSError:
        return False
