"""The leanest meshes that VTK draws: float32 attributes, 32-bit indices, and neighbours kept together."""

import numpy as np
import pyvista
import rasterio
from vtkmodules.vtkCommonDataModel import vtkCellArray

from benchmarks.terrains import Ground


def read_heights(ground: Ground) -> np.ndarray:
    """Holes are filled from their rims, since pits would give the peer more to draw."""
    with rasterio.open(ground.path) as file:
        z = file.read(1, out_dtype="float32", masked=True)
    if z.mask.any():
        from rasterio.fill import fillnodata

        return fillnodata(z.filled(ground.height_range[0]), ~z.mask)
    return z.data


def peer_mesh(ground: Ground, max_error_m: float | None) -> tuple[pyvista.PolyData, int]:
    """Every post in triangle strips, or pydelatin's mesh within an error; and the count of triangles."""
    z, mesh = read_heights(ground), pyvista.PolyData()
    (rows, columns), (dx, dy) = z.shape, ground.cell_size
    if max_error_m is None:
        row, column = np.ogrid[:rows, :columns]
        heights, slopes = z, np.gradient(z, dy, -dx)
        posts = np.arange(z.size, dtype=np.int32).reshape(z.shape)
        mesh.SetStrips(_cells(np.dstack([posts[:-1], posts[1:]]).reshape(rows - 1, -1)))
        triangles = 2 * (rows - 1) * (columns - 1)
    else:
        row, column, faces = _simplified(z, max_error_m)
        heights, slopes = z[row, column], [slope[row, column] for slope in np.gradient(z, dy, -dx)]
        mesh.SetPolys(_cells(faces))
        triangles = len(faces)

    points, normals = np.empty((*heights.shape, 3), np.float32), np.ones((*heights.shape, 3), np.float32)
    points[..., 0] = (column - (columns - 1) / 2) * dx
    points[..., 1] = ((rows - 1) / 2 - row) * dy
    points[..., 2] = heights
    normals[..., 1], normals[..., 0] = slopes
    normals /= np.sqrt(np.einsum("...i,...i->...", normals, normals))[..., None]
    mesh.points = points.reshape(-1, 3)
    mesh.point_data.active_normals = normals.reshape(-1, 3)
    mesh.active_texture_coordinates = mesh.points[:, :2] / np.float32(ground.width_m)
    return mesh, triangles


def _simplified(z: np.ndarray, max_error_m: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The vertices' rows and columns, and the faces.

    pydelatin scatters its faces. In bands from the south they share vertices, and near ones come first.
    """
    from pydelatin import Delatin

    made = Delatin(z, max_error=max_error_m)
    (column, row_up), faces = made.vertices[:, :2].astype(int).T, made.triangles.astype(np.int32)
    band_rows = 8 * np.sqrt(z.size / len(column))
    order = np.lexsort([column[faces].sum(axis=1), row_up[faces].mean(axis=1) // band_rows])
    return len(z) - 1 - row_up, column, faces[order]


def _cells(corners: np.ndarray) -> vtkCellArray:
    """One cell for each row."""
    starts, cells = np.arange(len(corners) + 1, dtype=np.int32) * corners.shape[1], vtkCellArray()
    cells.SetData(pyvista.convert_array(starts, deep=True), pyvista.convert_array(corners.ravel(), deep=True))
    return cells
