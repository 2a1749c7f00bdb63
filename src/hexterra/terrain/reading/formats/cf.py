"""Variables with named dimensions and coordinates, by the CF conventions: netCDF and xarray alike."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from hexterra.errors import InputError
from hexterra.terrain.crs import is_geographic, near_longitude, parse_crs, wgs84
from hexterra.terrain.reading.dataset import Band, SourceDataset
from hexterra.terrain.reading.formats.lattice import fit_axes, fit_transform
from hexterra.terrain.reading.job import ReadJob
from hexterra.terrain.reading.names import axis_pairs, metres_per, names_depth

if TYPE_CHECKING:
    from affine import Affine

_COLORS = ("red", "green", "blue", "alpha")
_CRS_ATTRIBUTES = ("crs_wkt", "spatial_ref", "esri_pe_string", "crs", "epsg_code", "proj4")


@dataclass(frozen=True, slots=True)
class Variable:
    """An array that is read when asked.

    Attributes:
        sizes: The length of each dimension, in the stored order.
        read: Gives stored values, from an integer or a slice for each dimension.
    """

    name: str
    sizes: Mapping[str, int]
    dtype: np.dtype
    attrs: Mapping[str, Any]
    read: Callable[[tuple], np.ndarray]

    @property
    def is_unsigned(self) -> bool:
        """Classic netCDF has only signed integers, and marks those that are not."""
        return self.dtype.kind == "i" and str(self.attrs.get("_Unsigned")).lower() == "true"

    def select(self, at: Mapping[str, Any], *order: str) -> np.ndarray:
        """The values `at` an index of each dimension, with the sliced dimensions in this order."""
        values = np.asanyarray(self.read(tuple(at[dim] for dim in self.sizes)))
        if self.is_unsigned:
            values = values.view(values.dtype.str.replace("i", "u"))
        kept = [dim for dim in self.sizes if dim in order]
        return values.transpose([kept.index(dim) for dim in order])


def cf_dataset(name: str, data: list[Variable], others: list[Variable], job: ReadJob) -> SourceDataset:
    """The raster of variables that share their dimensions. `others` hold the coordinates and the CRS."""
    first = data[0]
    named = [other for other in others if other.name in str(first.attrs.get("grid_mapping")).split()]
    mappings = [variable.attrs for variable in (*named, first, *others)]
    crs = next(filter(None, map(_crs, mappings)), None)
    north, east, transform, crs, unit_m = _placement(name, first, others, crs, job)
    if transform is None and (
        stated := next((m["GeoTransform"] for m in mappings if "GeoTransform" in m), None)
    ):
        from affine import Affine

        transform = Affine.from_gdal(*map(float, str(stated).strip("[]").split()))
    if transform is not None and transform.is_identity and crs is None:
        transform = None  # rioxarray's coordinates for a plain picture.

    # Each step along the remaining dimensions, such as band or time, is a band.
    extra = {dim: size for dim, size in first.sizes.items() if dim not in (north, east)}
    if math.prod(extra.values()) > 10**6:
        raise InputError(f"{name} has the dimensions {dict(first.sizes)}. Select one grid of them.")
    steps = [dict(zip(extra, index, strict=True)) for index in product(*map(range, extra.values()))]
    planes = list(product(data, steps))
    if not planes:
        raise InputError(f"{name} holds no values. Fetch or export it again.")
    labels = _labels(first, others, extra, len(steps)) if len(data) == 1 else None

    bands = tuple(
        _band(variable, labels[i] if labels else variable.name) for i, (variable, _) in enumerate(planes)
    )
    # CF does not mark colours. Bytes are taken as GDAL takes them, and so is a last axis of three or four.
    is_picture = first.dtype == np.uint8 or (list(first.sizes)[-1] in extra and "time" not in extra)
    if is_picture and len(data) == 1 and len(bands) in (3, 4):
        bands = tuple(replace(band, color=color) for band, color in zip(bands, _COLORS, strict=False))

    def read(bands: list[int], rows: slice, columns: slice) -> np.ndarray:
        window = {north: rows, east: columns}
        values = [planes[band][0].select(planes[band][1] | window, north, east) for band in bands]
        return values[0][None] if len(values) == 1 else np.ma.stack(values)

    return SourceDataset(
        name=name,
        shape=(first.sizes[north], first.sizes[east]),
        read=read,
        bands=bands,
        dtype=np.dtype(f"u{first.dtype.itemsize}") if first.is_unsigned else first.dtype,
        transform=transform,
        crs=crs,
        coordinate_unit_m=unit_m,
        white=255 if first.dtype == np.uint8 and len(planes) >= 3 else None,
        has_variables=len(data) > 1,
        is_measured=transform is not None,
    )


def direction(attrs: Mapping[str, Any]) -> str | None:
    """Which way the values count, "up" or "down", if CF attributes say."""
    if (positive := str(attrs.get("positive")).strip().lower()) in ("up", "down"):
        return positive
    return "down" if names_depth(str(attrs.get("standard_name"))) else None


def _crs(attrs: Mapping[str, Any]) -> str | None:
    stated = [attrs[key] for key in _CRS_ATTRIBUTES if key in attrs]
    if "grid_mapping_name" in attrs:
        stated.append(dict(attrs))
    return next(filter(None, map(parse_crs, stated)), None)


def _placement(
    name: str, data: Variable, others: list[Variable], crs: str | None, job: ReadJob
) -> tuple[str, str, "Affine | None", str | None, float | None]:
    """The northward and eastward dimensions, the transform, the CRS, and the metres in a coordinate."""
    dims = [dim for dim, size in data.sizes.items() if size > 1]
    dims = dims if len(dims) >= 2 else list(data.sizes)
    coordinates = [
        other
        for other in others
        if len(other.sizes) in (1, 2) and set(other.sizes) <= set(dims) and other.dtype.kind in "iuf"
    ]
    descriptions = [_description(each) for each in coordinates]
    pairs = [(coordinates[x], coordinates[y], in_degrees) for x, y, in_degrees in axis_pairs(descriptions)]
    has_values = all(data.sizes.values())
    pairs = [pair for pair in pairs if has_values and len({*pair[0].sizes, *pair[1].sizes}) == 2]
    # A projected grid may carry longitudes as well, but its own axes are exact.
    is_projected = crs is not None and not is_geographic(crs)
    pairs.sort(key=lambda pair: (len(pair[0].sizes), pair[2] and is_projected))

    if named := axis_pairs(dims):
        east, north = dims[named[0][0]], dims[named[0][1]]
    else:
        # As images are stored: rows, then columns, with a few bands before or after those.
        is_bands_last = len(dims) == 3 and data.sizes[dims[2]] <= 4 < data.sizes[dims[0]]
        north, east = dims[:2] if is_bands_last else dims[-2:]
        axes = {each.name: each for each in coordinates if list(each.sizes) == [each.name]}
        has_axes = has_values and {east, north} <= axes.keys()
        if not pairs and has_axes and not (_is_index(axes[east]) and _is_index(axes[north])):
            pairs = [(axes[east], axes[north], False)]

    for x, y, in_degrees in pairs:
        # Projected coordinates are sometimes called lon and lat, and degrees x and y.
        first_y = _coordinates(y, dict.fromkeys(y.sizes, 0))
        in_degrees = (in_degrees or is_geographic(crs)) and abs(float(first_y)) <= 90
        x_dim, y_dim, transform = _fit(x, y, in_degrees)
        if transform is not None:
            crs = wgs84() if in_degrees and not is_geographic(crs) else crs
            return y_dim, x_dim, transform, crs, metres_per(str(x.attrs.get("units")))
    if pairs and min(data.sizes[north], data.sizes[east]) > 1:
        fault = f"The coordinates {pairs[0][0].name} and {pairs[0][1].name} of {name} are unevenly spaced"
        if not job.options.cell_size:
            raise InputError(f"{fault}; interpolate to a regular grid.")
        job.note(f"{fault}, so they were not used, and maps of it have no coordinates.")
    return north, east, None, crs, None


def _fit(x: Variable, y: Variable, in_degrees: bool) -> tuple[str, str, "Affine | None"]:
    """The dimensions that count columns and rows, and the transform, if the coordinates are regular."""
    if len(x.sizes) == len(y.sizes) == 1:
        (east,), (north,) = x.sizes, y.sizes
        xs, ys = _coordinates(x, {east: slice(None)}, east), _coordinates(y, {north: slice(None)}, north)
        return east, north, fit_axes(np.unwrap(xs, period=360).astype(xs.dtype) if in_degrees else xs, ys)
    sizes = {**x.sizes, **y.sizes}
    north, east = sizes
    if x.sizes.keys() != y.sizes.keys():
        return east, north, None
    sample = {dim: slice(0, size, max(size // 64, 1)) for dim, size in sizes.items()}
    rows, columns = np.mgrid[sample[north], sample[east]]
    xs, ys = (_coordinates(each, sample, north, east).ravel() for each in (x, y))
    xs = near_longitude(xs, xs[0]) if in_degrees else xs
    transform = fit_transform(columns.ravel(), rows.ravel(), xs, ys)
    if transform is not None and transform.a == transform.e == 0:  # x runs along the first dimension.
        return north, east, fit_transform(rows.ravel(), columns.ravel(), xs, ys)
    return east, north, transform


def _coordinates(variable: Variable, at: Mapping[str, Any], *order: str) -> np.ndarray:
    values = np.asarray(variable.select(at, *order))
    values = values if values.dtype.kind == "f" else values.astype(np.float64)
    return values * variable.attrs.get("scale_factor", 1) + variable.attrs.get("add_offset", 0)


def _description(variable: Variable) -> str:
    """All the words that may say which axis it is."""
    keys = "axis", "standard_name", "long_name", "units"
    return " ".join([variable.name, *(str(variable.attrs.get(key, "")) for key in keys)])


def _is_index(axis: Variable) -> bool:
    values = np.asarray(axis.read((slice(None),)))
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def _labels(data: Variable, others: list[Variable], extra: Mapping[str, int], count: int) -> list[str] | None:
    """The names of one variable's bands: from a coordinate of text, or as rioxarray keeps descriptions."""
    for other in others:
        is_along_bands = list(other.sizes.values()) == [count] and other.sizes.keys() <= extra.keys()
        if is_along_bands and other.dtype.kind in "UOT":
            return list(map(str, other.read((slice(None),))))
    names = data.attrs.get("long_name")
    return (
        [str(name or "") for name in names]
        if isinstance(names, tuple | list) and len(names) == count
        else None
    )


def _band(variable: Variable, name: str) -> Band:
    attrs = variable.attrs
    try:
        marks = np.hstack(
            [
                [],
                *(
                    attrs[key]
                    for key in ("_FillValue", "missing_value", "nodata")
                    if attrs.get(key) is not None
                ),
            ]
        ).astype(np.float64)
        scale, offset = float(attrs.get("scale_factor", 1)), float(attrs.get("add_offset", 0))
    except (TypeError, ValueError):
        raise InputError(
            f"The fill value, scale or offset of {name or 'the array'} is not a number."
        ) from None
    if variable.is_unsigned:
        marks %= 256**variable.dtype.itemsize
    unit = attrs.get("units")
    return Band(
        name=name,
        nodata=tuple(marks.tolist()),
        scale=scale,
        offset=offset,
        unit=unit if isinstance(unit, str) else None,
        positive=direction(attrs),
    )
