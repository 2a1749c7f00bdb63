"""The errors that a user can cause. Each names the file or value, the cause, and what to do."""

import difflib
import math
import reprlib
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from importlib import import_module
from numbers import Integral, Real
from typing import Any


class HexterraError(Exception):
    """The root of every error that a user can cause."""


class InputError(HexterraError, ValueError):
    """A file or a value that cannot be used."""


class UnusedOptionError(InputError):
    """An option that would have no effect. A scene file opens without it, with a note."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


class OutputError(HexterraError):
    """A result that cannot be written."""


class DeviceError(HexterraError):
    """OpenGL is missing, too old, or used from the wrong thread or process."""


def import_extra(module: str, extra: str, use: str) -> Any:
    """Return a module that comes with one of the package's extras, which `use` needs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise HexterraError(
            f'{use} needs {module}. Install it from the clone with: pip install ".[{extra}]"'
        ) from error


def check_number(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, *, above: float | None = None
) -> float:
    """Return `value` as a float if it is finite, from `low` to `high`, and more than `above`."""
    if _is_number(value) and low <= value <= high and (above is None or value > above):
        return float(value)
    limits = [f"above {above:g}"] if above is not None else []
    limits += [f"at least {low:g}"] if low > -math.inf else []
    limits += [f"at most {high:g}"] if high < math.inf else []
    raise InputError(f"{name} is {value!r}; give a finite number {' and '.join(limits)}".rstrip() + ".")


def check_integer(name: str, value: Any, low: float, high: float) -> int:
    """Return `value` as an int if it is a whole number from `low` to `high`."""
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    raise InputError(f"{name} is {value!r}; give a whole number from {low} to {high}.")


def check_numbers(name: str, values: Any, count: int) -> tuple[float, ...]:
    """Return `values` as a tuple if they are `count` finite numbers."""
    items = as_items(values)
    if len(items) != count or not all(map(_is_number, items)):
        raise InputError(f"{name} is {values!r}; give {count} finite numbers.")
    return tuple(float(item) for item in items)


def check_flags(**flags: Any) -> None:
    """Refuse all but True and False, since text such as "false" would count as true."""
    for name, value in flags.items():
        if not isinstance(value, bool) and type(value).__name__ != "bool":  # The second is NumPy's.
            raise InputError(f"{name} is {value!r}; give True or False.")


def check_type(name: str, value: Any, kind: Any, advice: str) -> None:
    """Refuse a value that is not an instance of `kind`. `advice` says what to give."""
    if not isinstance(value, kind):
        raise InputError(f"{name} is {reprlib.repr(value)}; give {advice}.")


def as_items(values: Any) -> tuple[Any, ...]:
    """The items of a list, an array or the like. Text, mappings and sets have none, nor has a scalar."""
    with suppress(TypeError):
        return () if isinstance(values, str | bytes | Mapping | Set) else tuple(values)
    return ()


def check_choice(name: str, value: Any, choices: Iterable[str]) -> str:
    """Return `value` if it is one of `choices`; the error suggests the nearest."""
    options = list(choices)
    if isinstance(value, str) and value in options:
        return value
    raise InputError(f"{name} is {value!r}; choose from {', '.join(options)}.{_hint(value, options)}")


def check_keywords(given: Iterable[str], known: Iterable[str]) -> None:
    """Refuse a keyword argument that is not `known`; the error suggests the nearest."""
    options = sorted(set(known))
    for name in given:
        if name not in options:
            advice = _hint(name, options) or f" Choose from {', '.join(options)}."
            raise InputError(f"There is no option {name!r}.{advice}")


def _is_number(value: Any) -> bool:
    try:
        return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    except OverflowError:
        return False


def _hint(value: Any, options: list[str]) -> str:
    nearest = difflib.get_close_matches(str(value).lower(), options, n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""
