"""What to make of a view."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from hexterra.gpu.blocks import Block, glsl_enum
from hexterra.rendering.view import View
from hexterra.scene.lod import Lod
from hexterra.scene.scatter import MESH_LABEL


@glsl_enum
class Show(IntEnum):
    """What a picture shows. Users choose among the first ten, by their names in lower case."""

    SHADED = 0
    ALBEDO = 1
    LAYERS = 2
    NORMALS = 3
    HEX = 4
    WIREFRAME = 5
    LOD = 6
    SHADOW = 7
    HILLSHADE = 8
    OCCLUSION = 9
    LIGHT = 10  # The sun's visibility, ambient occlusion and roughness.
    FIRST_WEIGHTS = 11  # Of layers 0 to 3.
    LAST_WEIGHTS = 12  # Of layers 4 to 7.
    NOTHING = 13  # Only the normals and labels are wanted.


SHOW_MODES = tuple(show.name.lower() for show in Show if show < Show.LIGHT)
BAND_MODES = ("hillshade", "shadow", "occlusion")
"""Those that a map holds as a single band."""


@glsl_enum
class Label(IntEnum):
    """The values of `Frame.layer` that are not a layer's number."""

    WALL = 252
    MODEL = MESH_LABEL
    WATER = 254
    SKY = 255


Cache = bool | Literal["unlit"]


@dataclass(frozen=True, slots=True)
class Settings:
    """See `Renderer` for the first four.

    Attributes:
        shows: The pictures to shade from one geometry pass.
        lod_view: Chooses the ground's patches, in place of the view that is drawn.
        cache: Whether the ground may be shaded from the page cache, and whether pages may be lit.
        linear: Whether to keep the light as it is before tone mapping.
        mirror: What water mirrors, if that is not the view's own picture.
        line_scale: How many pixels wide a line of width 1 is.
        objects: Whether scattered objects may be drawn. If not, they show as a canopy alone.
        is_last: Whether nothing is drawn after this, so that each stage may free what only it needs.
        upright_crowns: Whether the canopy's crowns stand up toward the eye. They then differ between cameras,
            which neither pages nor a dataset's views may do.
    """

    lod: Lod
    supersample: int = 1
    outputs: tuple[str, ...] = ()
    transparent: bool = False
    shows: tuple[Show, ...] = (Show.SHADED,)
    lod_view: View | None = None
    cache: Cache = False
    linear: bool = False
    line_scale: float = 1.0
    mirror: Block | None = None
    objects: bool = True
    is_last: bool = False
    upright_crowns: bool = False

    @property
    def is_flight(self) -> bool:
        """Whether many frames like this one follow. Lines, clouds and reflections are then less fine."""
        return bool(self.cache)

    @property
    def wireframe(self) -> bool:
        """Whether the geometry pass must record the triangles' edges."""
        return self.shows_any(Show.WIREFRAME, Show.LOD)

    @property
    def reads_shadows(self) -> bool:
        """Whether any picture depends on the sun's visibility."""
        return self.shows_any(Show.SHADED, Show.SHADOW, Show.LIGHT)

    @property
    def shows_objects(self) -> bool:
        """Whether scattered objects are drawn. They would hide the ground's triangles and hexagons."""
        return self.objects and not self.wireframe and not self.shows_any(Show.HEX)

    def shows_any(self, *shows: Show) -> bool:
        """Whether one of these is asked for."""
        return any(show in self.shows for show in shows)
