"""Write small glTF documents."""

import base64
import io
import json

import numpy as np
from PIL import Image

CORNERS = np.float32([(0, 0, 0), (1, 0, 0), (1, 0, -1), (0, 0, -1)])  # A level square, with y up.
UVS = np.float32([(0, 1), (1, 1), (1, 0), (0, 0)])
_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}


def data_uri(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


class Gltf(dict):
    """One node with one square, to be edited."""

    def __init__(self, pixels=None):
        super().__init__(asset={"version": "2.0"}, scenes=[{"nodes": [0]}], nodes=[{"mesh": 0}])
        self.update(buffers=[], bufferViews=[], accessors=[])
        self.attributes = {"POSITION": self.accessor(CORNERS), "TEXCOORD_0": self.accessor(UVS)}
        indices = self.accessor(np.uint16([0, 1, 2, 0, 2, 3]))
        self.primitive = {"attributes": self.attributes, "indices": indices}
        self["meshes"] = [{"primitives": [self.primitive]}]
        if pixels is not None:
            Image.fromarray(pixels).save(file := io.BytesIO(), "png")
            self.texture, self.sampler, self.primitive["material"] = {"index": 0}, {}, 0
            self.update(images=[{"uri": data_uri(file.getvalue())}], samplers=[self.sampler])
            self["textures"] = [{"source": 0, "sampler": 0}]
            self["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": self.texture}}]

    def view(self, content):
        self["buffers"].append({"uri": data_uri(content), "byteLength": len(content)})
        self["bufferViews"].append({"buffer": len(self["buffers"]) - 1, "byteLength": len(content)})
        return len(self["bufferViews"]) - 1

    def accessor(self, values, **more):
        kind = "SCALAR" if values.ndim == 1 else "MAT4" if values.ndim == 3 else f"VEC{values.shape[1]}"
        entry = {"bufferView": self.view(values.tobytes()), "componentType": _COMPONENTS[values.dtype.name]}
        self["accessors"].append(entry | {"count": len(values), "type": kind} | more)
        return len(self["accessors"]) - 1

    def save(self, path):
        path.write_text(json.dumps(self))
        return path
