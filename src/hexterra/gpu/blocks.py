"""What Python hands to shaders: typed blocks of uniforms and defines, and enums.

A block is declared once, as a subclass of `Block`. In GLSL, `#include <ItsName>` declares its fields
under the same names. A draw call takes from a `Blocks` those that its shaders include.
"""

from dataclasses import FrozenInstanceError, dataclass
from enum import IntEnum
from functools import cached_property
from itertools import count
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar, dataclass_transform, get_type_hints

Float = Annotated[Any, "float"]
Int = Annotated[Any, "int"]
Vec2 = Annotated[Any, "vec2"]
Vec3 = Annotated[Any, "vec3"]
Vec4 = Annotated[Any, "vec4"]
IVec2 = Annotated[Any, "ivec2"]
IVec3 = Annotated[Any, "ivec3"]
Mat2 = Annotated[Any, "mat2"]  # Matrices are given by rows.
Mat3 = Annotated[Any, "mat3"]
Mat4 = Annotated[Any, "mat4"]
Sampler = Annotated[Any, "sampler2D"]  # A texture, or a `TextureSource`.
UintSampler = Annotated[Any, "usampler2D"]
ShadowSampler = Annotated[Any, "sampler2DShadow"]
MapSampler = Annotated[Any, "MAP_SAMPLER"]  # See shaders/materials/sample_map.glsl.
Define = Annotated[int, "#define"]  # Compiled in. Its default holds when the block is not given.


class Array(NamedTuple):
    """Makes a field an array, as in `Annotated[Vec3, Array("LAYERS")]`.

    Attributes:
        length: A number, or the name of a define.
        indexed: Whether each pixel picks its own element.
    """

    length: int | str
    indexed: bool = False


class Uniform(NamedTuple):
    """One field of a block, as GLSL sees it."""

    kind: str
    name: str
    array: Array | None = None

    @property
    def declaration(self) -> str:
        """Without the `uniform` qualifier."""
        return f"{self.kind} {self.name}[{self.array.length}];" if self.array else f"{self.kind} {self.name};"


BLOCK_TYPES: dict[str, type["Block"]] = {}
ENUM_TYPES: dict[str, type[IntEnum]] = {}
_serial_numbers = count()


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Block:
    """Subclasses become frozen dataclasses whose fields have the types above.

    They share their methods, since generating those for each block would slow down every start.
    """

    uniforms: ClassVar[dict[str, Uniform]]
    default_defines: ClassVar[dict[str, int]]

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # Otherwise `dataclass` takes long to make one up.
        dataclass(init=False, repr=False, eq=False, kw_only=True)(cls)
        hints = get_type_hints(cls, include_extras=True)
        kinds = {name: hint.__metadata__ for name, hint in hints.items() if hasattr(hint, "__metadata__")}
        cls.default_defines = {name: getattr(cls, name, 0) for name in kinds if kinds[name][0] == "#define"}
        cls.uniforms = {
            name: Uniform(kind, name, *array) for name, (kind, *array) in kinds.items() if kind != "#define"
        }
        BLOCK_TYPES[cls.__name__] = cls

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)
        fields = self.uniforms.keys() | self.default_defines.keys()
        if wrong := [name for name in fields ^ values.keys() if name in values or not hasattr(self, name)]:
            raise TypeError(f"{type(self).__name__} has missing or unknown fields: {sorted(wrong)}")

    def __setattr__(self, name: str, value: Any) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    @cached_property
    def defines(self) -> tuple[tuple[str, int], ...]:
        """The names and values that select a shader's variant."""
        return tuple((name, int(getattr(self, name))) for name in self.default_defines)

    @cached_property
    def serial_number(self) -> int:
        """Tells a program whether it already holds this block's values, without keeping the block alive."""
        return next(_serial_numbers)


AnyBlock = TypeVar("AnyBlock", bound=Block)
AnyEnum = TypeVar("AnyEnum", bound=type[IntEnum])


class Blocks:
    """At most one block of each type."""

    def __init__(self, *blocks: Block) -> None:
        self.by_type = {type(block): block for block in blocks}

    def __getitem__(self, kind: type[AnyBlock]) -> AnyBlock:
        return self.by_type[kind]  # type: ignore[return-value]

    def add(self, *blocks: Block) -> None:
        """Take these on, in place of any of the same types."""
        self.by_type.update((type(block), block) for block in blocks)

    def plus(self, *blocks: Block) -> "Blocks":
        """A copy with these added."""
        return Blocks(*self.by_type.values(), *blocks)


def glsl_enum(enum: AnyEnum) -> AnyEnum:
    """Let `#include <Show>` define SHOW_ALBEDO for `Show.ALBEDO`, and so on."""
    ENUM_TYPES[enum.__name__] = enum
    return enum
