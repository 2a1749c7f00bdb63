"""Units of length, as files spell them."""

import re

METRES_PER_UNIT = {"m": 1.0, "ft": 0.3048, "us-ft": 1200 / 3937, "km": 1e3, "dm": 0.1, "cm": 0.01, "mm": 1e-3}

_METRE = "met(er|re)s?"
_SPELLINGS = {
    "us-ft": "us (survey )?(ft|foot|feet)|(ft|foot|feet) ?us",
    "ft": "(international )?(ft|foot|feet)",
    "m": f"m|{_METRE}",
    "km": f"km|kilo{_METRE}",
    "dm": f"dm|deci{_METRE}",
    "cm": f"cm|centi{_METRE}",
    "mm": f"mm|milli{_METRE}",
}


def metres_per(unit: str) -> float | None:
    """Metres in a unit such as "US survey foot" or "meters above sea level". None if it is no length."""
    words = " ".join(re.findall("[a-z]+", unit.lower()))
    names = (name for name, spelling in _SPELLINGS.items() if re.match(rf"({spelling})\b", words))
    return METRES_PER_UNIT.get(next(names, ""))
