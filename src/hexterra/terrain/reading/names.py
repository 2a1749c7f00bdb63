"""What the names in a file mean: of axes, of heights, and of units of length."""

import re

METRES_PER_UNIT = {"m": 1.0, "ft": 0.3048, "us-ft": 1200 / 3937, "km": 1e3, "dm": 0.1, "cm": 0.01, "mm": 1e-3}
METRES_PER_UNIT["fathom"] = 1.8288

_METRE = "met(er|re)s?"
_SPELLINGS = {
    "us-ft": "us ?(survey ?)?(ft|foot|feet)|(ft|foot|feet) ?us",
    "ft": "(international )?(ft|foot|feet)",
    "m": f"m|{_METRE}",
    "km": f"km|kilo ?{_METRE}",
    "dm": f"dm|deci ?{_METRE}",
    "cm": f"cm|centi ?{_METRE}",
    "mm": f"mm|milli ?{_METRE}",
    "fathom": "fathoms?",
}
# Pairs of names for the eastward and the northward axis, the most telling first.
_AXES = (
    ("lon|long|lng|longitude|degrees? e(ast)?", "lat|latitude|degrees? n(orth)?"),
    ("east(ings?)?|rechtswert", "north(ings?)?|hochwert"),
    ("x|x(c|coord|pos)|rlon", "y|y(c|coord|pos)|rlat"),
    ("(^|utm ?)e", "(^|utm ?)n"),
)
_DEPTH = "depths?|tiefe"
_HEIGHT = f"z|h|elev(ations?)?|ele|heights?|höhe|hoehe|alt(itude)?|dem|d[ts]m|topo(graphy)?|{_DEPTH}"
# Between the words of "decimalLatitude" or "GPSLatitude", but not within "pH" or "DEMs".
_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")


def metres_per(unit: str) -> float | None:
    """Metres in a unit such as "US survey foot" or "meters above sea level". None if it is no length."""
    names = (name for name, spelling in _SPELLINGS.items() if re.match(rf"({spelling})\b", words(unit)))
    return METRES_PER_UNIT.get(next(names, ""))


def unit_in(name: str) -> str | None:
    """The unit of length in a name such as "elevation (ft)" or "z_ft". In "dem_50cm" it is the cell's."""
    parts = words(re.sub(r"\d[\s_-]*[^\W\d_]+", " ", name)).split()
    return next(filter(metres_per, (" ".join(parts[start:]) for start in range(1, len(parts)))), None)


def axis_pairs(names: list[str]) -> list[tuple[int, int, bool]]:
    """Each pair that names an eastward and a northward axis: their indices, and if they are degrees."""
    pairs = []
    for patterns in _AXES:
        east, north = ([i for i, name in enumerate(names) if _has(name, pattern)] for pattern in patterns)
        pairs += [(x, y, patterns is _AXES[0]) for x, y in zip(east, north, strict=False) if x != y]
    return pairs


def height_names(names: list[str]) -> list[int]:
    """The indices of the names that mean heights. "elevation" is preferred to "elevation_error"."""
    plain = [
        i
        for i, name in enumerate(names)
        if re.fullmatch(_HEIGHT, words(name).removesuffix(f" {unit_in(name)}"))
    ]
    return plain or [i for i, name in enumerate(names) if _has(name, _HEIGHT)]


def names_depth(name: str) -> bool:
    return _has(name, _DEPTH)


def words(name: str) -> str:
    """The runs of letters in a name, in lower case, with spaces between. "elevft" is two."""
    spaced = _CAMEL_CASE.sub(" ", name)
    spaced = re.sub(r"(?i)\b(z|elev|elevation|height|depth|alt)(ft|feet|fathoms?)\b", r"\1 \2", spaced)
    return " ".join(re.findall(r"[^\W\d_]+", spaced.lower()))


def _has(name: str, pattern: str) -> bool:
    return re.search(rf"\b({pattern})\b", words(name)) is not None
