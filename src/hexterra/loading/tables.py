"""The tables and keys of a scene file, and its text's way into them. An absent key is None."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec
from msgspec.inspect import DictType, ListType, StructType, Type, UnionType, type_info

from hexterra.errors import InputError

FORMAT = 1
BACKSLASH_ADVICE = "In double quotes a backslash starts an escape; write paths with /, or in single quotes."
_MAX_BYTES = 16_000_000

Pair = tuple[float, float]
Triple = tuple[float, float, float]


class TomlTable(msgspec.Struct, kw_only=True):
    def given(self, *leaving_out: str) -> dict[str, Any]:
        """The keys that the file sets."""
        values = msgspec.structs.asdict(self)
        return {key: value for key, value in values.items() if value is not None and key not in leaving_out}


class TerrainTable(TomlTable):
    source: str | list[str] | None = None
    seed: int | None = None
    posts: int | None = None
    exaggeration: float | None = None
    fill_voids: bool | None = None
    bounds: tuple[float, float, float, float] | None = None
    cell_size: float | Pair | None = None
    height_range: Pair | None = None
    z_unit: float | str | None = None
    nodata: float | None = None
    encoding: str | None = None
    crs: str | None = None
    band: int | str | None = None
    shape: tuple[int, int] | None = None
    byte_order: str | None = None
    flip: bool | None = None
    rgb_base: float | None = None
    rgb_step: float | None = None
    columns: list[int | str] | None = None
    allow_network: bool | None = None


class SunTable(TomlTable):
    azimuth: float | None = None
    elevation: float | None = None
    time: Any = None  # Text, or TOML's own date and time.


class TilingTable(TomlTable):
    rotation: float | None = None
    exponent: float | None = None
    contrast: float | None = None
    keep_variance: bool | None = None
    period: tuple[int, int] | None = None


class MaterialTable(TomlTable):
    source: str | None = None
    tile_size: float | None = None
    tiling: bool | TilingTable | None = None
    relief: float | None = None
    color: str | None = None
    normal: str | None = None
    roughness: str | None = None
    occlusion: str | None = None
    height: str | None = None
    normal_convention: str | None = None


class MaskTable(TomlTable):
    source: str
    band: int | str | None = None
    classes: int | list[int] | None = None


class LayerTable(TomlTable):
    material: str
    mask: str | MaskTable | None = None
    height: Pair | None = None
    slope: Pair | None = None
    noise: float | None = None
    tint: Triple | None = None


class ModelTable(TomlTable):
    mesh: str
    position: Triple | None = None
    scale: float | None = None
    rotation: float | None = None
    material: str | None = None
    smooth: bool | None = None
    crease: float | None = None
    texture: str | None = None


class CameraTable(TomlTable):
    eye: Triple | None = None
    target: Triple | None = None
    stand: list[float] | None = None
    look_at: list[float] | None = None
    fov: float | None = None
    roll: float | None = None
    ortho_height: float | None = None
    shift: Pair | None = None
    pixel_aspect: float | None = None


class KeyframeTable(CameraTable):
    sun: SunTable | None = None
    seconds: float | None = None


class TrackTable(TomlTable):
    source: str
    color: Triple | None = None
    width: float | None = None


class SceneTable(TomlTable):
    format: int
    style: str | None = None
    drape: str | None = None
    drape_bands: list[int | str] | None = None
    colormap: str | None = None
    water: float | None = None
    shadows: bool | None = None
    occlusion: bool | None = None
    haze: float | None = None
    block: bool | None = None
    terrain: TerrainTable = msgspec.field(default_factory=TerrainTable)
    sun: SunTable = msgspec.field(default_factory=SunTable)
    materials: dict[str, MaterialTable] = {}
    layers: list[LayerTable] = []
    models: list[ModelTable] = []
    cameras: dict[str, CameraTable] = {}
    track: TrackTable | None = None
    keyframes: list[KeyframeTable] = []


def read_tables(path: Path, text: str | None = None) -> SceneTable:
    """The file's tables, with every key known and of the right type. Errors leave out the file's name.

    `text` stands for the file's content.
    """
    data = _parse(_read(path) if text is None else text)
    if "format" not in data:
        raise InputError(f"It does not say its format; make `format = {FORMAT}` its first line.")
    if data["format"] != FORMAT:
        raise InputError(
            f"Its format is {data['format']!r}, and this hexterra reads `format = {FORMAT}`. "
            "Correct the line, or update hexterra."
        )
    _check_keys(data, type_info(SceneTable), "")
    try:
        return msgspec.convert(data, SceneTable)
    except msgspec.ValidationError as error:
        cause = re.sub(r" \| null|\$\.", "", str(error)).replace("object", "table").replace("Object", "Table")
        raise InputError(f"{cause}. Correct it; lists count from 0.") from None


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(
                f"It is over {_MAX_BYTES // 10**6} MB, too large for a scene file; check the path."
            )
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError:
        raise InputError("It is not UTF-8 text; save it as UTF-8.") from None


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1] if found else text.rstrip().rpartition("\n")[2]
        advice = BACKSLASH_ADVICE if "\\" in line else f"Correct `{line.strip()[:80]}`."
        raise InputError(f"It is not valid TOML: {error}. {advice}") from None


def _check_keys(value: Any, kind: Type, where: str) -> None:
    if isinstance(kind, UnionType):
        for member in kind.types:
            _check_keys(value, member, where)
    elif isinstance(kind, ListType) and isinstance(value, list):
        for index, item in enumerate(value):
            _check_keys(item, kind.item_type, f"{where}[{index}]")
    elif isinstance(kind, ListType) and isinstance(value, dict) and isinstance(kind.item_type, StructType):
        raise InputError(f"{where} is a list of tables; head each with [[{where}]], in double brackets.")
    elif isinstance(kind, DictType) and isinstance(value, dict):
        for name, item in value.items():
            if not isinstance(item, dict):
                raise InputError(f"Each of the {where} needs a name; head it with [{where}.NAME].")
            _check_keys(item, kind.value_type, f"{where}.{name}")
    elif isinstance(kind, StructType) and isinstance(value, dict):
        fields = {field.name: field.type for field in kind.fields}
        for key, item in value.items():
            place = f"{where}.{key}".lstrip(".")
            if key not in fields:
                raise InputError(f"Unknown key {place}. {_hint(key, list(fields))}")
            _check_keys(item, fields[key], place)


def _hint(key: str, keys: list[str]) -> str:
    if key in SceneTable.__struct_fields__:
        return "It belongs at the top of the file, above the first [table]."
    nearest = difflib.get_close_matches(key.lower(), keys, n=1)
    return f"Did you mean {nearest[0]}?" if nearest else f"The keys there are {', '.join(keys)}."
