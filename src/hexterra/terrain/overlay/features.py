"""The points, lines and polygons that lie on a terrain, kept in batches."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from hexterra.errors import InputError, check_choice
from hexterra.files.spooled_list import SpooledList

POINTS, LINES, POLYGONS = 0, 1, 2
_BATCH_VERTICES = 100_000


def batch_slices(vertices: np.ndarray) -> Iterator[slice]:
    """Cut geometries that have these numbers of vertices into runs with about as many vertices in each."""
    totals = np.cumsum(vertices)
    total = totals.max(initial=0)
    marks = np.linspace(0, total, round(total / _BATCH_VERTICES) + 1)[1:-1]
    for start, stop in pairwise(np.unique([0, *np.searchsorted(totals, marks, "right"), len(totals)])):
        yield slice(start, stop)


@dataclass(slots=True, eq=False)
class Features:
    """The features of a source that lie on a terrain, in the source's order.

    Their geometries are shapely's, in world x and y, and are cut a little outside the terrain.

    Attributes:
        name: What to call the source in messages.
        columns: A value for each feature, by name.
        length_m: That of all the lines and outlines.
    """

    name: str
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)
    count: int = 0
    vertices: int = 0
    length_m: float = 0.0
    _wkb: SpooledList[np.ndarray] = field(default_factory=SpooledList)
    # For each batch, its first feature's number, and the dimensions that its parts may have.
    _contents: list[tuple[int, set[int]]] = field(default_factory=list)

    def add(self, geometries: np.ndarray) -> None:
        """One more batch."""
        import shapely

        dimensions = set(np.unique(shapely.get_dimensions(geometries)).tolist())
        if (shapely.get_type_id(geometries) == shapely.GeometryType.GEOMETRYCOLLECTION).any():
            dimensions |= {POINTS, LINES}
        self._contents.append((self.count, dimensions))
        self._wkb.append(shapely.to_wkb(geometries))
        self.count += len(geometries)
        self.vertices += int(shapely.get_num_coordinates(geometries).sum())
        self.length_m += float(shapely.length(geometries).sum())

    def batches(self, numbers: np.ndarray | None = None) -> Iterator[np.ndarray]:
        """The geometries of all the features, or of those that have these rising numbers."""
        import shapely

        for batch, (first, _) in enumerate(self._contents):
            wkb = self._wkb[batch]
            if numbers is not None:
                wkb = wkb[numbers[slice(*np.searchsorted(numbers, [first, first + len(wkb)]))] - first]
            yield shapely.from_wkb(wkb)

    def part_batches(self, dimension: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The single `POINTS`, `LINES` or `POLYGONS`, and the number of each one's feature."""
        import shapely

        for batch, (first, dimensions) in enumerate(self._contents):
            if dimension not in dimensions:
                continue
            parts = shapely.from_wkb(self._wkb[batch])
            owners = first + np.arange(len(parts))
            while (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():
                parts, index = shapely.get_parts(parts, return_index=True)
                owners = owners[index]
            kept = (shapely.get_dimensions(parts) == dimension) & ~shapely.is_empty(parts)
            parts, owners = parts[kept], owners[kept]
            for some in batch_slices(shapely.get_num_coordinates(parts)):
                yield parts[some], owners[some]

    def parts(self, dimension: int) -> tuple[np.ndarray, np.ndarray]:
        """All the `part_batches` at once."""
        parts, owners = zip(
            (np.empty(0, object), np.empty(0, int)), *self.part_batches(dimension), strict=True
        )
        return np.concatenate(parts), np.concatenate(owners)

    def has_column(self, name: str) -> bool:
        """Letter case does not count."""
        return name.lower() in map(str.lower, self.columns)

    def column(self, name: str) -> np.ndarray:
        """Its values. Letter case does not count."""
        if not self.columns:
            raise InputError(f"{self.name} has no columns, so none is {name!r}.")
        found = (
            name if name in self.columns else {each.lower(): each for each in self.columns}.get(name.lower())
        )
        return self.columns[found or check_choice(f"The column of {self.name}", name, self.columns)]
