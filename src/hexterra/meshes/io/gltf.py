"""Read glTF 2.0 and GLB.

trimesh's loader drops texture transforms, further UV sets, samplers, normalised and sparse accessors, fans,
skins and morph targets, and ignores required extensions. So the document is read here.
"""

import base64
import json
import struct
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image
from trimesh.transformations import quaternion_matrix
from trimesh.visual.color import linear_to_srgb
from trimesh.visual.gloss import specular_to_pbr
from trimesh.visual.material import PBRMaterial

from hexterra.errors import InputError, import_extra
from hexterra.meshes.io.pack import Pack, decode_image
from hexterra.meshes.parts import Part, Sampler, check_triangle_count, image_material, placed

WRAP_MODES = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
NEAREST, LINEAR, TRILINEAR = 9728, 9729, 9987
_DRACO, _GLOSSY = "KHR_draco_mesh_compression", "KHR_materials_pbrSpecularGlossiness"
_APPLIED = {_DRACO, _GLOSSY, "KHR_texture_transform", "KHR_mesh_quantization", "EXT_texture_webp"}
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6

Json = dict[str, Any]


def read_gltf(content: bytes, pack: Pack) -> list[Part]:
    """One part for each primitive of each node in the default scene, in its default pose."""
    binary = b""
    if content.startswith(b"glTF"):
        version, total, length = struct.unpack_from("<III", content, 4)
        if version != 2 or len(content) < total:
            raise ValueError("Not a whole GLB file of version 2.")
        content, binary = content[20 : 20 + length], content[28 + length :]
    document = json.loads(content)
    if not str(document["asset"]["version"]).startswith("2"):
        raise InputError("it is not glTF 2.0. Export it again as that.")
    # Without its instances a model is not the same model, whether or not the file calls them required.
    needed = {*document.get("extensionsRequired", ())}
    needed |= {"EXT_mesh_gpu_instancing"}.intersection(document.get("extensionsUsed", ()))
    if unknown := sorted(needed - _APPLIED):
        raise InputError(f"it needs {' and '.join(unknown)}, which hexterra cannot read. Export it without.")
    return _Reader(document, binary, pack).parts()


class _Reader:
    def __init__(self, document: Json, binary: bytes, pack: Pack) -> None:
        self._document, self._binary, self._pack = document, binary, pack
        self._buffers: dict[int, memoryview] = {}
        self._images: dict[int, Image.Image | None] = {}
        self._materials: dict[Any, tuple[PBRMaterial, Json]] = {}
        self._world: dict[int, np.ndarray] = {}  # Each node's transform.

    def parts(self) -> list[Part]:
        document = self._document
        nodes = document.get("nodes", [])
        scenes = document.get("scenes") or [{}]
        waiting = [(index, np.eye(4)) for index in scenes[document.get("scene", 0)].get("nodes", ())][::-1]
        while waiting:
            index, parent = waiting.pop()
            if index not in self._world:
                self._world[index] = world = parent @ _local_transform(nodes[index])
                waiting += [(child, world) for child in reversed(nodes[index].get("children", ()))]
        parts, triangles = [], 0
        for index, world in self._world.items():
            mesh = document["meshes"][nodes[index]["mesh"]] if "mesh" in nodes[index] else {}
            for primitive in mesh.get("primitives", ()):
                if primitive.get("mode", _TRIANGLES) >= _TRIANGLES and "POSITION" in primitive["attributes"]:
                    parts.append(self._part(nodes[index], world, mesh, primitive))
                    check_triangle_count(triangles := triangles + len(parts[-1].faces), "it")
        return parts

    def _part(self, node: Json, world: np.ndarray, mesh: Json, primitive: Json) -> Part:
        attributes, indices = self._geometry(primitive)
        weights: Any = node.get("weights", mesh.get("weights", ()))
        for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
            for name in target.keys() & attributes.keys() & {"POSITION", "NORMAL"} if weight else ():
                attributes[name] = attributes[name] + weight * self._accessor(target[name])
        if "skin" in node and "JOINTS_0" in attributes:  # Its joints place it, and not its own node.
            attributes = attributes | self._skinned(self._document["skins"][node["skin"]], attributes)
            world = np.eye(4)
        part = Part(
            name=str(mesh.get("name", "mesh")),
            vertices=attributes["POSITION"],
            faces=_faces(indices.astype(np.int64).ravel(), primitive.get("mode", _TRIANGLES)),
            normals=attributes.get("NORMAL"),
            colors=attributes.get("COLOR_0"),
        )
        if "material" in primitive:
            material, texture = self._material(primitive["material"], frozenset(attributes))
            part = replace(
                part, material=material, uvs=_uvs(texture, attributes), sampler=self._sampler(texture)
            )
        elif part.colors is not None:
            srgb = linear_to_srgb(part.colors[:, :3].ravel()).reshape(-1, 3)
            part = replace(part, colors=np.hstack([srgb, part.colors[:, 3:]]))
        if part.material is None and (uvs := _uvs({}, attributes)) is not None:
            part = replace(part, uvs=uvs, material=image_material(None, part))
        return placed(part, world)

    def _geometry(self, primitive: Json) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The attributes by name, and the indices."""
        numbers = primitive["attributes"]
        attributes = {name: self._accessor(number) for name, number in numbers.items() if name[0] != "_"}
        draco = primitive.get("extensions", {}).get(_DRACO)
        if draco and "bufferView" not in self._document["accessors"][numbers["POSITION"]]:
            decoded = import_extra("DracoPy", "mesh", _DRACO).decode(bytes(self._view(draco["bufferView"])))
            by_id = {each["unique_id"]: each["data"] for each in decoded.attributes}
            for name, unique_id in draco["attributes"].items():
                attributes[name] = _scaled(by_id[unique_id], self._document["accessors"][numbers[name]])
            return attributes, np.asarray(decoded.faces)
        if "indices" in primitive:
            return attributes, self._accessor(primitive["indices"])
        return attributes, np.arange(len(attributes["POSITION"]))

    def _skinned(self, skin: Json, attributes: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """World positions and normals, by linear blend skinning."""
        joints = np.array([self._world.get(joint, np.eye(4)) for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            joints = joints @ self._accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4)[: len(joints)].mT
        blended: Any = sum(
            weights[:, None, None] * joints[numbers.astype(int), :3]
            for name in attributes
            if name.startswith("JOINTS_")
            for numbers, weights in zip(attributes[name].T, attributes[f"WEIGHTS_{name[7:]}"].T, strict=True)
        )
        moved = {
            name: np.einsum("vij,vj->vi", blended[..., :3], attributes[name])
            for name in attributes.keys() & {"POSITION", "NORMAL"}
        }
        moved["POSITION"] += blended[..., 3]
        return moved

    def _material(self, index: int, attributes: frozenset[str]) -> tuple[PBRMaterial, Json]:
        """The material, and the reference to the texture whose UVs and sampler its parts take."""
        uv_sets = frozenset(name for name in attributes if name.startswith("TEXCOORD_"))
        if (index, uv_sets) not in self._materials:
            entry = self._document["materials"][index]
            glossy = entry.get("extensions", {}).get(_GLOSSY)
            values = (entry.get("pbrMetallicRoughness", {}) if glossy is None else glossy) | entry
            textures = {key: value for key, value in values.items() if key.endswith("Texture")}
            main: Json = (
                textures.get("baseColorTexture")
                or textures.get("diffuseTexture")
                or next(iter(textures.values()), {})
            )
            for key, value in values.items():
                if key in textures and _mapping(value) != _mapping(main):
                    warnings.warn(f"A material's {key} has UVs of its own, so it is left out.", stacklevel=2)
                    values[key] = None
                elif key in textures:  # One that no UVs place is never drawn, so it is not read.
                    is_placed = f"TEXCOORD_{_mapping(value)['texCoord']}" in uv_sets
                    values[key] = (
                        self._image(self._document["textures"][value["index"]]) if is_placed else None
                    )
                elif isinstance(value, list):
                    values[key] = np.array(value, float)
            if glossy is not None:
                values |= specular_to_pbr(**values)
            self._materials[index, uv_sets] = PBRMaterial(**values), main
        return self._materials[index, uv_sets]

    def _sampler(self, reference: Json) -> Sampler:
        texture = self._document["textures"][reference["index"]] if reference else {}
        entry = self._document["samplers"][texture["sampler"]] if "sampler" in texture else {}
        across, up = (WRAP_MODES.get(entry.get(key, 0), "repeat") for key in ("wrapS", "wrapT"))
        return Sampler((across, up), nearest=entry.get("magFilter") == NEAREST)

    def _image(self, texture: Json) -> Image.Image | None:
        index = texture.get("extensions", {}).get("EXT_texture_webp", texture).get("source")
        if index is not None and index not in self._images:
            entry = self._document["images"][index]
            content = self._view(entry["bufferView"]) if "bufferView" in entry else _embedded(entry["uri"])
            self._images[index] = (
                self._pack.image(entry["uri"])
                if content is None
                else decode_image(bytes(content), f"images[{index}]")
            )
        return self._images.get(index)

    def _accessor(self, index: int) -> np.ndarray:
        """(count, width) float64."""
        entry = self._document["accessors"][index]
        check_triangle_count(entry["count"] // 3, "it")
        shape, component = (entry["count"], _WIDTHS[entry["type"]]), entry["componentType"]
        values = (
            self._array(entry, shape, component)
            if "bufferView" in entry
            else np.zeros(shape, _COMPONENTS[component])
        )
        if sparse := entry.get("sparse"):
            at = self._array(sparse["indices"], (sparse["count"], 1), sparse["indices"]["componentType"])
            values = values.copy()
            values[at[:, 0]] = self._array(sparse["values"], (sparse["count"], shape[1]), component)
        return _scaled(values, entry)

    def _array(self, entry: Json, shape: tuple[int, int], component: int) -> np.ndarray:
        dtype = np.dtype(_COMPONENTS[component])
        stride = (
            self._document["bufferViews"][entry["bufferView"]].get("byteStride") or dtype.itemsize * shape[1]
        )
        view, start = self._view(entry["bufferView"]), entry.get("byteOffset", 0)
        return np.ndarray(shape, dtype, view, start, (stride, dtype.itemsize))

    def _view(self, index: int) -> memoryview:
        view = self._document["bufferViews"][index]
        if view["buffer"] not in self._buffers:
            uri = self._document["buffers"][view["buffer"]].get("uri")
            content = self._binary if uri is None else _embedded(uri)
            if content is None:
                if (path := self._pack.find(uri, (".bin", ".glbin", ".glbuf"))) is None:
                    raise InputError(f"its buffer {uri} is not a .bin file beside it. Put it there.")
                content = path.read_bytes()
            self._buffers[view["buffer"]] = memoryview(content)
        start = view.get("byteOffset", 0)
        if (
            len(content := self._buffers[view["buffer"]][start : start + view["byteLength"]])
            < view["byteLength"]
            or not content
        ):
            raise ValueError("A buffer is cut short.")
        return content


def _embedded(uri: str) -> Any:
    """The bytes of a data URI, or None for any other."""
    return base64.b64decode(uri.partition(",")[2]) if uri.startswith("data:") else None


def _scaled(values: np.ndarray, accessor: Json) -> np.ndarray:
    """Normalised integers stand for 0 to 1, or −1 to 1."""
    if accessor.get("normalized") and values.dtype.kind in "iu":
        return np.maximum(values / np.iinfo(values.dtype).max, -1)
    return values.astype(np.float64)


def _local_transform(node: Json) -> np.ndarray:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    matrix = quaternion_matrix([w, x, y, z]) * [*node.get("scale", (1, 1, 1)), 1]
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _faces(indices: np.ndarray, mode: int) -> np.ndarray:
    if mode == _TRIANGLES:
        return indices.reshape(-1, 3)
    faces = np.column_stack([indices[:-2], indices[1:-1], indices[2:]])
    if mode == _FAN:
        faces[:, 0] = indices[0]
    elif mode == _STRIP:
        faces[1::2] = faces[1::2, ::-1]
    return faces


def _mapping(reference: Json) -> Json:
    """The UV set of a reference to a texture, and its KHR_texture_transform."""
    defaults = {"texCoord": reference.get("texCoord", 0), "offset": [0, 0], "rotation": 0, "scale": [1, 1]}
    return defaults | reference.get("extensions", {}).get("KHR_texture_transform", {})


def _uvs(reference: Json, attributes: dict[str, np.ndarray]) -> np.ndarray | None:
    """The UVs at which a texture is read, with v up. In glTF v runs down, and rotation is anticlockwise."""
    mapping = _mapping(reference)
    if (uvs := attributes.get(f"TEXCOORD_{mapping['texCoord']}")) is None:
        return None
    cos, sin = np.cos(mapping["rotation"]), np.sin(mapping["rotation"])
    u, v = ((uvs * mapping["scale"]) @ [[cos, -sin], [sin, cos]] + mapping["offset"]).T
    return np.column_stack([u, 1 - v])
