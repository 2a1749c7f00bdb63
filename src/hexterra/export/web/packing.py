"""Arrays, textures and meshes as compact JSON values. templates/unpack.js reads them."""

import base64
import gzip
import io
from typing import Any

import numpy as np
from PIL import Image

_QUALITY = 72
_HEIGHT_STEPS = 65535
_MOST_EXACT_TEXELS = 10_000


def packed_bytes(data: bytes) -> str:
    """Gzipped, as base64."""
    return base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()


def _packed_integers(values: np.ndarray) -> str:
    """The differences from one to the next, which wrap around on overflow, as the page's running sums do.

    Those of 0, -1, 1, -2 are stored as 0, 1, 2, 3, with all the lowest bytes first. The higher bytes are
    then long runs of zeros.
    """
    size = values.itemsize
    flat = values.ravel().view(f"i{size}")
    deltas = np.diff(flat, prepend=flat.dtype.type(0))
    codes = (deltas << 1) ^ (deltas >> (8 * size - 1))
    return packed_bytes(codes.astype(f"<i{size}").view(np.uint8).reshape(-1, size).T.tobytes())


def packed_grid(values: np.ndarray) -> dict[str, Any]:
    """(rows, columns) whole numbers, each as its step from the row before."""
    steps = np.diff(values.astype(np.int32), axis=0, prepend=np.int32(0))
    return {"width": values.shape[1], "height": len(values), "steps": _packed_integers(steps)}


def packed_mesh(vertices: np.ndarray, faces: np.ndarray, cell_size: tuple[float, float]) -> dict[str, Any]:
    """A mesh whose vertices lie over posts. Sorting makes the differences small."""
    low = vertices.min(axis=0)
    step = np.array([*cell_size, np.ptp(vertices[:, 2]) / _HEIGHT_STEPS or 1.0])
    counts = np.rint((vertices - low) / step).astype(np.int32)
    order = np.lexsort((counts[:, 0], counts[:, 1]))
    faces = np.argsort(order)[faces]
    # Start each triangle at its lowest index, which keeps its winding.
    faces = np.take_along_axis(faces, (faces.argmin(axis=1)[:, None] + np.arange(3)) % 3, axis=1)
    faces = faces[np.lexsort((faces[:, 1], faces[:, 0]))].astype(np.int32)
    return {
        "low": low.tolist(),
        "step": step.tolist(),
        "vertices": _packed_integers(counts[order].T),
        "faces": _packed_integers(np.diff(faces.T, axis=0, prepend=np.int32(0))),
    }


def packed_texture(
    texels: np.ndarray, *, srgb: bool = False, mipmaps: bool = False, exact: bool = False
) -> dict[str, Any]:
    """(rows, columns, 1 to 4) texels. Large ones are stored lossily, unless `exact`: bytes, or two floats."""
    rows, columns = texels.shape[:2]
    planes = texels.transpose(2, 0, 1)
    is_small = rows * columns <= _MOST_EXACT_TEXELS
    packed: dict[str, Any] = {"width": columns, "height": rows, "srgb": srgb, "mipmaps": mipmaps}
    if texels.dtype == np.uint32:
        return packed | {"words": packed_bytes(texels.astype("<u4").tobytes())}
    if texels.dtype != np.uint8 and exact:
        pairs = np.pad(texels.astype(np.float32), ((0, 0), (0, 0), (0, 2 - len(planes))))
        return packed | {"floats": _packed_integers(pairs.view(np.uint32))}
    if texels.dtype != np.uint8:
        planes = np.clip(planes, -6e4, 6e4)
        if is_small:
            return packed | {"halves": _packed_integers(planes.astype(np.float16).view(np.uint16))}
        codes, tables = zip(*map(_companded, planes), strict=True)
        return packed | {"bytes": _packed_integers(np.array(codes)), "tables": tables}
    if exact or is_small:
        return packed | {"bytes": _packed_integers(planes)}
    # Chroma subsampling suits only colours, and a browser premultiplies alpha: so other channels go alone.
    groups = [texels[..., :3], *planes[3:]] if srgb else list(planes)
    return packed | {"images": [_webp(group) for group in groups]}


def _companded(values: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """A byte for each value, and the bits of the float16 that each byte stands for.

    The steps are fine near 0, where a shore or a shadow's edge lies, and one outlier widens them little.
    """
    sizes = np.abs(values[values != 0])
    knee, most = np.quantile(sizes, (0.2, 1)) if sizes.size else (1.0, 1.0)
    knee = max(knee, 1e-4 * most)
    rate = np.arcsinh(most / knee) / 127
    table = knee * np.sinh(rate * np.clip(np.arange(256) - 128, -127, 127))
    codes = np.rint(np.arcsinh(values / knee) / rate + 128).astype(np.uint8)
    return codes, table.astype(np.float16).view(np.uint16).tolist()


def _webp(texels: np.ndarray) -> str:
    file = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(texels)).save(file, "webp", quality=_QUALITY, method=2)
    return base64.b64encode(file.getvalue()).decode()
