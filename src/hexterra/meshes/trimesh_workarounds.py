"""Everything that depends on trimesh's internals, or corrects its output. Check these when it is updated."""

import io
import re
from copy import deepcopy
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import trimesh
from trimesh.exchange import ply
from trimesh.visual.material import PBRMaterial


@dataclass(frozen=True)
class EncodedImage:
    """Takes a Pillow image's place in a material, since trimesh encodes PNG slowly and JPEG coarsely."""

    format: str
    data: bytes

    def save(self, file: IO[bytes], format: str) -> None:
        file.write(self.data)


def stored_normals(mesh: trimesh.Trimesh) -> np.ndarray | None:
    """The normals that the mesh was given. `vertex_normals` would compute some if there are none."""
    return mesh._cache["vertex_normals"]


def shallow_copy(material: PBRMaterial) -> PBRMaterial:
    """A copy that shares its images. `material.copy()` would duplicate them."""
    return PBRMaterial(**material._data)


def restore_tangents(document: dict[str, Any]) -> None:
    """trimesh writes glTF's TANGENT as a custom attribute."""
    for mesh in document["meshes"]:
        attributes = mesh["primitives"][0]["attributes"]
        if "_TANGENT" in attributes:
            attributes["TANGENT"] = attributes.pop("_TANGENT")


def ply_elements(content: bytes) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """A PLY file's properties by element and name, and the names of its textures.

    trimesh's own mesh cuts concave faces into fans, and loses normals and colours if UVs are by corner.
    """
    file = io.BytesIO(content)
    elements, is_ascii, _ = ply._parse_header(file)  # It keeps only the last texture.
    start = file.tell()
    textures = re.findall(r"(?im)^comment\s+TextureFile\s+(.*\S)", content[:start].decode())
    if is_ascii:
        ply._ply_ascii(elements, file)
    else:
        try:
            ply._ply_binary(binary := deepcopy(elements), file)
            elements = binary
        except ValueError:  # It takes every face to have as many corners as the first.
            _read_ply_rows(elements, content, start)
    properties: dict[str, dict[str, Any]] = {}
    for name, element in elements.items():
        data = element.get("data", {})
        if isinstance(data, np.ndarray):  # A binary list is a record of its length and its items.
            data = {
                key: data[key]["f1"] if data[key].dtype.names else data[key] for key in data.dtype.names or ()
            }
        if any(len(values) != element["length"] for values in data.values()):
            raise ValueError(f"The {name} element is cut short.")
        properties[name] = data
    return properties, textures


def _read_ply_rows(elements: dict[str, Any], content: bytes, offset: int) -> None:
    """Give each element of a binary file its data, a row at a time if it has lists."""
    for element in elements.values():
        kinds = {name: kind.split(", ($LIST,)") for name, kind in element["properties"].items()}
        if all(len(kind) == 1 for kind in kinds.values()):
            element["data"] = np.frombuffer(
                content, [*element["properties"].items()], element["length"], offset
            )
            offset += element["data"].nbytes
            continue
        data: dict[str, list] = {name: [] for name in kinds}
        for _ in range(element["length"]):
            for name, (first, *items) in kinds.items():
                value = np.frombuffer(content, first, 1, offset)[0]
                offset += value.nbytes
                if items:
                    value = np.frombuffer(content, items[0], int(value), offset)
                    offset += value.nbytes
                data[name].append(value)
        element["data"] = {
            name: np.fromiter(rows, object) if kinds[name][1:] else np.array(rows)
            for name, rows in data.items()
        }


def with_ply_comments(content: bytes, comments: list[str]) -> bytes:
    """trimesh has no way to add these to the header."""
    lines = "".join(f"\ncomment {line}" for line in comments)
    return content.replace(b"\nelement vertex", f"{lines}\nelement vertex".encode(), 1)
