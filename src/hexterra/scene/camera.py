"""Where the picture is taken from."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Annotated, Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from hexterra.errors import InputError, check_flags, check_number, check_numbers
from hexterra.options import Option, Slider, check_fields, with_options
from hexterra.scene.lens import Lens, LensName
from hexterra.scene.placement import TARGET_M, Placement, Position
from hexterra.scene.planet import bent, planet_bend
from hexterra.terrain.terrain import Terrain, check_terrain
from hexterra.terrain.water.surface import WaterSurface

_FARTHEST_M = 1e9
WIDEST_FOV = {"pinhole": 170, "fisheye": 360, "panorama": 180}
FOV = Option(
    "The vertical field of view in degrees.", 0.01, 360, flag="--fov DEGREES", control=Slider(5, 120, "°")
)


@runtime_checkable
class TerrainAndWater(Protocol):
    """What a camera needs of a `Scene` to stand in it."""

    @property
    def terrain(self) -> Terrain: ...
    @property
    def water_surface(self) -> WaterSurface | None: ...
    def aimed(self, camera: "Camera") -> "Camera": ...
    def height_at(self, x: ArrayLike, y: ArrayLike) -> Any: ...


@with_options
@dataclass(frozen=True, slots=True)
class Camera:
    """A pose and a projection. z is up; looking straight down, north is up."""

    # fmt: off
    eye: Annotated[Position, Option("World x, y and z in metres.")]
    target: Annotated[Position, Option("A point on the view axis.")]
    fov: Annotated[float, FOV] = 50.0
    _: KW_ONLY
    roll: Annotated[float, Option("Degrees clockwise about the view axis, seen from behind.")] = 0.0
    ortho_height: Annotated[float | None, Option(
        "Makes the view orthographic: metres from the top to the bottom.", 1e-3, _FARTHEST_M
    )] = None
    shift: Annotated[tuple[float, float], Option(
        "Where the view axis meets the picture: right and down from the middle, as fractions of its size."
    )] = (0.0, 0.0)
    pixel_aspect: Annotated[float, Option(
        "The horizontal focal length over the vertical one.", 0.01, 100
    )] = 1.0
    lens: Annotated[LensName, Option(
        "A fisheye is equidistant, and a panorama spans 360° from side to side."
    )] = "pinhole"
    distortion: Annotated[Sequence[float], Option(
        "OpenCV's k1, k2, p1, p2, k3, k4, k5, k6, or a fisheye's k1 to k4. `fov` leaves it out.", -1e9, 1e9
    )] = ()
    # The world point that it looks at, if it was given one on the map. `replace` leaves this out.
    _place: Position | None = field(default=None, init=False, compare=False, repr=False)
    # fmt: on

    def __post_init__(self) -> None:
        check_fields(self)
        if max(map(abs, self.eye + self.target)) > _FARTHEST_M:
            raise InputError(f"Camera eye {self.eye} or target {self.target} is over {_FARTHEST_M:g} m away.")
        if math.dist(self.eye, self.target) <= 1e-9:
            raise InputError(f"Camera eye and target are both {self.eye}; give a target to look toward.")
        check_number(f"The fov of a {self.lens}", self.fov, high=WIDEST_FOV[self.lens])
        if self.lens_model and self.ortho_height is not None:
            raise InputError("An orthographic camera has no lens; leave out ortho_height, or the lens.")

    @property
    def lens_model(self) -> Lens | None:
        """None for a pinhole that does not distort."""
        lens = Lens(self.lens, tuple(self.distortion))
        return lens if self.lens != "pinhole" or any(self.distortion) else None

    def intrinsics(self, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """For a (width, height) picture: the two focal lengths, and where the view axis meets it.

        They are in pixels from its corner. A lens that folds over itself within the picture is refused.
        """
        sides, fov = np.array(_sides(size)), np.radians(self.fov)
        span = self.ortho_height or (2 * np.tan(fov / 2) if self.lens == "pinhole" else fov)
        focal = sides[1] / span * np.array([self.pixel_aspect, 1])
        centre = (0.5 + np.array(self.shift)) * sides
        if self.lens == "panorama":
            focal[0] = sides[0] / (2 * np.pi)
        if lens := self.lens_model:
            lens.check_picture(-centre / focal, (sides - centre) / focal)
        return focal, centre

    def with_fov(self, fov: float | None) -> "Camera":
        """This camera with another field of view, if one is given."""
        if fov is not None and self.ortho_height is not None:
            raise InputError("The camera is orthographic, and has no field of view; leave fov out.")
        return self if fov is None else replace(self, fov=fov)._with_place(self._place)

    def aimed_for(self, bend: float) -> "Camera":
        """If it looks at a place on the map, this camera aimed at where the planet's `bend` draws that."""
        if self._place is None or (target := tuple(bent(self._place, bend, self.eye))) == self.target:
            return self
        return replace(self, target=target)._with_place(self._place)

    def _with_place(self, place: Position | None) -> "Camera":
        """Complete a camera that has just been made."""
        object.__setattr__(self, "_place", place)
        return self

    @staticmethod
    def placed(placement: Placement, on: Terrain | TerrainAndWater, **lens: Any) -> "Camera":
        """A camera on a terrain, or on a scene's drawn ground and water. `lens` holds its other options."""
        if isinstance(on, TerrainAndWater):
            camera = Camera(*placement.pose(on.terrain, on.water_surface, on.height_at), **lens)
        else:
            camera = Camera(*placement.pose(check_terrain(on), None), **lens)
        if placement.looks_at_place:
            camera = camera._with_place(camera.target)
        if isinstance(on, TerrainAndWater):
            return on.aimed(camera)
        return camera.aimed_for(0.0 if camera.ortho_height else planet_bend(on))

    @staticmethod
    @with_options
    def standing(
        terrain: Terrain | TerrainAndWater,
        place: Sequence[float],
        look_at: Sequence[float] | None = None,
        *,
        heading: float | None = None,
        pitch: float | None = None,
        fov: float = 50.0,
        roll: float = 0.0,
        ortho_height: float | None = None,
        shift: tuple[float, float] = (0.0, 0.0),
        pixel_aspect: float = 1.0,
    ) -> "Camera":
        """A camera placed on the map.

        Args:
            terrain: Given a scene, the camera stands on its drawn ground, or on water that covers that.
            place: Longitude, latitude and, if not 2, metres above the ground. On a terrain with no
                coordinate system, world x and y take the place of the degrees.
            look_at: Longitude, latitude and, if not 0, metres above the ground. By default the summit.
            heading: Instead of `look_at`: degrees clockwise from north.
            pitch: Likewise, degrees above level.
        """
        placement = Placement(stand=place, look_at=look_at, heading=heading, pitch=pitch)
        return Camera.placed(
            placement,
            terrain,
            fov=fov,
            roll=roll,
            ortho_height=ortho_height,
            shift=shift,
            pixel_aspect=pixel_aspect,
        )

    @staticmethod
    def from_opencv(
        matrix: ArrayLike,
        rotation: ArrayLike,
        translation: ArrayLike,
        size: tuple[int, int],
        distortion: ArrayLike | None = None,
        *,
        fisheye: bool = False,
    ) -> "Camera":
        """The camera that OpenCV's `projectPoints` describes, for a picture of this (width, height).

        Args:
            matrix: The 3 × 3 intrinsics, without skew. Whole numbers are the centres of pixels.
            rotation: From the world to the camera: a 3 × 3 matrix, or a Rodrigues vector.
            translation: In metres, after the rotation.
            distortion: k1, k2, p1, p2, then perhaps k3, then perhaps k4, k5, k6.
            fisheye: Follow `cv2.fisheye` instead, whose distortion is k1, k2, k3, k4.
        """
        check_flags(fisheye=fisheye)
        terms = [] if distortion is None else _flat(distortion)
        if len(terms) in (12, 14) and not any(terms[8:]):  # OpenCV pads its rational model with zeros.
            del terms[8:]
        fx, skew, cx, below, fy, cy, *last = check_numbers("The camera matrix", _flat(matrix), 9)
        if min(fx, fy) <= 0 or abs(skew) > 1e-6 * fx or [below, *last] != [0, 0, 0, 1]:
            raise InputError(
                f"The camera matrix is {np.asarray(matrix).tolist()}; "
                "give [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] with fx and fy above 0."
            )
        width, height = _sides(size)
        axes = _rotation_matrix(rotation)
        eye = -np.linalg.solve(axes, check_numbers("The translation", _flat(translation), 3))
        level = Camera(
            tuple(eye),
            tuple(eye + TARGET_M * axes[2]),
            np.degrees(height / fy if fisheye else 2 * np.arctan(height / 2 / fy)),
            shift=((cx + 0.5) / width - 0.5, (cy + 0.5) / height - 0.5),
            pixel_aspect=fx / fy,
            lens="fisheye" if fisheye else "pinhole",
            distortion=terms,
        )
        level.intrinsics(size)  # It refuses a lens that folds.
        cos, sin = level.axes[:2] @ axes[0]
        return replace(level, roll=np.degrees(np.arctan2(sin, cos)))

    def to_opencv(self, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The intrinsics, the rotation matrix and the translation that `from_opencv` takes."""
        if self.ortho_height is not None:
            raise InputError("An orthographic camera has no pinhole intrinsics; leave ortho_height out.")
        ((fx, fy), (cx, cy)), axes = self.intrinsics(size), self.axes
        return np.array([[fx, 0, cx - 0.5], [0, fy, cy - 0.5], [0, 0, 1]]), axes, -axes @ self.eye

    @property
    def axes(self) -> np.ndarray:
        """The world directions of the picture's right, its down and the view axis, as rows."""
        x, y, z = (np.subtract(self.target, self.eye) / math.dist(self.target, self.eye)).tolist()
        level = math.hypot(x, y)
        east, north = (y / level, -x / level) if level > 1e-9 else (1.0, 0.0)
        right, down = (east, north, 0.0), (-z * north, z * east, x * north - y * east)
        cos, sin = math.cos(math.radians(self.roll)), math.sin(math.radians(self.roll))
        return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ np.array([right, down, (x, y, z)])


def _sides(size: tuple[int, int]) -> list[float]:
    return [check_number("A side", side, 1) for side in check_numbers("size", size, 2)]


def _flat(values: ArrayLike) -> list[Any]:
    try:
        return np.ravel(values).tolist()
    except ValueError:
        raise InputError(f"The rows of {values!r} differ in length; give a matrix or a vector.") from None


def _rotation_matrix(rotation: ArrayLike) -> np.ndarray:
    values = _flat(rotation)
    if len(values) == 3:
        # Rodrigues' formula, in terms of sinc so that it holds at an angle of 0.
        vector = np.array(check_numbers("The rotation", values, 3))
        cross, turns = np.cross(np.eye(3), vector), np.linalg.norm(vector) / (2 * np.pi)
        return np.eye(3) + np.sinc(2 * turns) * cross + np.sinc(turns) ** 2 / 2 * cross @ cross
    matrix = np.reshape(check_numbers("The rotation", values, 9), (3, 3))
    if not np.allclose(matrix @ matrix.T, np.eye(3), atol=1e-3) or np.linalg.det(matrix) < 0:
        raise InputError(f"The rotation {matrix.tolist()} scales or mirrors; give a pure rotation.")
    return matrix
