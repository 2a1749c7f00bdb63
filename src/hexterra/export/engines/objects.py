"""The scattered objects as a table, in the engine's own frame and on the exported heightmap."""

import math
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from hexterra.export.engines.engine import Engine
from hexterra.export.engines.folder import ExportFolder
from hexterra.export.engines.grid import PostGrid, heightmap_z
from hexterra.materials.io.writing import file_stem
from hexterra.rendering.scatter.listing import ScatterListing
from hexterra.rendering.scatter.placement import ANGLE, LEAN, NUMBER, SCALE, VARIANT, Objects
from hexterra.scene.scatter import Scatter
from hexterra.scene.scene import Scene

_TABLE_NAME = "objects.csv"
_HEADER = b"kind,variant,x,y,z,qx,qy,qz,qw,scale,number\n"
_NUMBERS_FORMAT = "%d,%.3f,%.3f,%.3f,%.4f,%.4f,%.4f,%.4f,%.4g,%d"
_TRIES_PER_OBJECT = 25  # Bounds the time, where few of the places that are tried suit the scatter.
_TRIES_AT_ANY_LIMIT, _TRIES_FOR_ANY_SHARE = 100_000_000, 5_000_000
_ESTIMATE_MARGIN = 1.03
_CLUTTER_HEIGHT_M = 0.75  # A style's grass and rubble are lower. Engines scatter those by layer.


def write_objects(folder: ExportFolder, scene: Scene, grid: PostGrid, engine: Engine, limit: int) -> None:
    """Write at most `limit` rows. The user's scatters are whole or left out, and the style's are thinned."""
    if not limit or not (indices := _in_order_of_need(scene)):
        return
    file = folder.open(_TABLE_NAME)
    file.write(_HEADER)
    table: dict[str, Any] = {"file": _TABLE_NAME, "scatters": [], "left_out": []}
    folder.summary["objects"] = table
    listings = {index: ScatterListing(scene, index) for index in indices}
    most_tries = max(_TRIES_PER_OBJECT * limit, _TRIES_AT_ANY_LIMIT)
    styled = [index for index in indices if scene.drawn_scatter[index] not in scene.scatter]
    room, share, limit_for_all = limit, 1.0, 0.0
    for index in indices:
        scatter, listing = scene.drawn_scatter[index], listings[index]
        kind, least_limit = _kind_name(scatter, index), listing.places_to_try / _TRIES_PER_OBJECT
        limit_for_all = max(limit_for_all + _ESTIMATE_MARGIN * listing.estimated_count, least_limit)
        if styled and index == styled[0]:  # The user's come first, and have taken their room.
            share = _share_that_fits([listings[each] for each in styled], room, limit)
        count = None
        is_quick = 0 < share * listing.places_to_try <= most_tries
        if is_quick and share * listing.estimated_count <= 2 * room:
            rows = (_rows(objects, scene, grid, engine) for objects in listing.batches(share))
            count = _write_whole(file, kind, rows, room)
        entry = {"kind": kind, "height_m": scatter.traits.top_m, "scale": list(scatter.scale)}
        if count is None:
            table["left_out"].append(entry)
        else:
            table["scatters"].append(entry | {"count": count, "share": share})
            room -= count
    losses = [f"holds {100 * share:.2g}% of the style's objects"] if share < 1 else []
    if left_out := dict.fromkeys(each["kind"] for each in table["left_out"]):
        losses.append(f"leaves out scatters of {' and '.join(left_out)}")
    if losses:
        warnings.warn(
            f"{_TABLE_NAME} {', and '.join(losses)}, to keep within {limit:,} objects. "
            f"For all, give a --max-objects of about {math.ceil(limit_for_all)}, or smaller --bounds.",
            stacklevel=4,
        )


def _share_that_fits(listings: list[ScatterListing], room: int, limit: int) -> float:
    """Of these scatters' objects, in so many rows and in a time that follows the limit."""
    count = _ESTIMATE_MARGIN * sum(each.estimated_count for each in listings)
    if count <= room:
        return 1.0
    rows = max(room - 4 * math.sqrt(room), room / 2)  # A random count strays by about its square root.
    most_tries = max(_TRIES_PER_OBJECT * limit, _TRIES_FOR_ANY_SHARE)
    return min(rows / count, most_tries / sum(each.places_to_try for each in listings))


def _in_order_of_need(scene: Scene) -> list[int]:
    """The indices of the user's scatters, then of the style's from the tallest down."""
    scatters = dict(enumerate(scene.drawn_scatter))
    heights_m = {index: each.traits.top_m * each.scale[1] for index, each in scatters.items()}
    own = [index for index, each in scatters.items() if each in scene.scatter]
    tall = [index for index in scatters if heights_m[index] > _CLUTTER_HEIGHT_M]
    styled = [index for index in tall if index not in own and scatters[index].kind != "grass"]
    return own + sorted(styled, key=lambda index: -heights_m[index])


def _kind_name(scatter: Scatter, index: int) -> str:
    if scatter.shape is None:
        return str(scatter.kind)
    name = Path(scatter.kind).stem if isinstance(scatter.kind, str | Path) else "mesh"
    return f"{index}_{file_stem(name)}"


def _write_whole(file: BinaryIO, kind: str, batches: Iterator[np.ndarray], room: int) -> int | None:
    """How many rows were written. If there are more than `room`, none stay in the file."""
    start, count = file.tell(), 0
    for rows in batches:
        if (count := count + len(rows)) > room:
            file.truncate(file.seek(start))
            return None
        np.savetxt(file, rows, f"{kind},{_NUMBERS_FORMAT}", encoding="utf-8")
    return count


def _rows(objects: Objects, scene: Scene, grid: PostGrid, engine: Engine) -> np.ndarray:
    """The table's numbers. Objects on a strip of ground that the grid has lost are dropped."""
    objects = objects.take(
        np.flatnonzero((np.abs(objects.places[:, :2]) <= np.divide(grid.size, 2)).all(axis=1))
    )
    x, y, _ = objects.places.T
    places = np.column_stack([x, y, heightmap_z(scene.terrain, grid, x, y)]) - engine.origin(grid)
    axes, rotations = np.array(engine.axes), _quaternions(objects)
    # A left-handed frame reverses the sense of a turn.
    rotations[:, :3] = np.linalg.det(axes) * rotations[:, :3] @ axes.T
    records = objects.records
    numbers = records.view(np.uint32)[:, NUMBER]
    return np.column_stack(
        [records[:, VARIANT], engine.units_per_m * places @ axes.T, rotations, records[:, SCALE], numbers]
    )


def _quaternions(objects: Objects) -> np.ndarray:
    """(N, 4) x, y, z and w of the world rotations that shaders/scatter/instance.glsl builds."""
    angle, (east, north) = objects.records[:, ANGLE].astype(float), objects.records[:, LEAN].astype(float).T
    up = 1 / np.sqrt(east**2 + north**2 + 1)
    # The shortest tilt from upright, which follows a turn about z.
    tilt_w = np.sqrt((1 + up) / 2)
    tilt_x, tilt_y = -north * up / (2 * tilt_w), east * up / (2 * tilt_w)
    # The shader points the x axis along the level heading, once that is projected square to the leaning axis.
    rise = (east * np.cos(angle) + north * np.sin(angle)) * up**2 / (1 + up)
    half_turn = 0.5 * np.arctan2(np.sin(angle) - north * rise, np.cos(angle) - east * rise)
    cos, sin = np.cos(half_turn), np.sin(half_turn)
    return np.column_stack(
        [tilt_x * cos + tilt_y * sin, tilt_y * cos - tilt_x * sin, tilt_w * sin, tilt_w * cos]
    )
