"""A mapping drone's flight: parallel lines of overlapping pictures."""

import math

import numpy as np

from hexterra.cameras.paths.rigs import Range, aimed_camera
from hexterra.cameras.paths.shots import Shot
from hexterra.errors import InputError
from hexterra.scene.scene import Scene
from hexterra.scene.surface import surface_z


def survey_shots(
    scene: Scene,
    count: int,
    seed: int,
    fov: float,
    footprint: np.ndarray,
    altitude: Range,
    pitch: Range,
    overlap: tuple[float, float],
) -> list[Shot]:
    """A block of about equal sides at the terrain's centre, flown north and south in turn from the west.

    There are fewer than `count` shots if those cover the terrain, and none over a hole.

    Args:
        footprint: The width and height of what a picture shows straight down from an altitude of 1.
        overlap: The share of that which the next picture shows too, and which the next line does.
    """
    steps_m = altitude[0] * footprint * (1 - np.array(overlap[::-1]))
    most_lines, most_each = (np.array(scene.terrain.size) // steps_m).astype(int) + 1
    lines = min(max(round(math.sqrt(count * steps_m[1] / steps_m[0])), 1), most_lines)
    each = min(math.ceil(count / lines), most_each)
    lines = min(math.ceil(count / each), most_lines)
    line, station = np.divmod(np.arange(min(count, lines * each)), each)
    is_southward = line % 2
    places = np.column_stack([line - (lines - 1) / 2, (station - (each - 1) / 2) * (1 - 2 * is_southward)])
    places *= steps_m
    low, high = np.transpose([altitude, pitch])
    draws = np.random.default_rng(seed).uniform(low, high, (len(places), 2))
    eyes = np.column_stack([places, surface_z(scene, places, stones=True) + draws[:, 0]])
    shots = [
        Shot(aimed_camera(eyes[index], 180 * is_southward[index], draws[index, 1], fov), scene.sun)
        for index in np.flatnonzero(np.isfinite(eyes[:, 2]))
    ]
    if not shots:
        raise InputError(f"{scene.terrain.name} has no ground at its centre to survey; crop it to some.")
    return shots
