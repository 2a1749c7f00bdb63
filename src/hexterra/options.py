"""Declares each option once, where its value is held or used:

    haze: Annotated[float, Option("The air's thickness.", 0, 100, flag="--haze AMOUNT")] = 1.0

The checks here, the scene file's keys, the flags, the public functions' keywords, and the viewer's
controls and saving are all derived from such declarations.
"""

import functools
import inspect
import math
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, TypeVar, Union, get_args, get_origin

import numpy as np

from hexterra.errors import (
    InputError,
    as_items,
    check_choice,
    check_integer,
    check_keywords,
    check_number,
    check_numbers,
)
from hexterra.files.paths import as_path

Limits = tuple[float | None, float | None]
"""A lower and an upper limit. None leaves that side open."""

REQUIRED = inspect.Parameter.empty
_Declared = TypeVar("_Declared", bound=Callable[..., Any])

# For each type in a declaration: the values that count as one, and its name in an error.
_TYPES: dict[Any, tuple[Any, str]] = {
    bool: (bool | np.bool_, "True or False"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
    Path: (str | os.PathLike, "a path"),
    tuple: (list | tuple | np.ndarray, "{count} numbers"),
    Sequence: (list | tuple, "a list, each {item}"),
    Mapping: (Mapping, "a dict by name, each {item}"),
}


class Slider(NamedTuple):
    """The range that the viewer offers for a number."""

    low: float
    high: float
    unit: str = ""
    logarithmic: bool = False


ELEVATIONS = Slider(0, 0, " m")
"""Stands for a slider from the terrain's lowest point to its highest."""


class Form(NamedTuple):
    """One alternative in an option's type: a key of `_TYPES`, `Literal` or a class."""

    type: Any
    choices: tuple[Any, ...] = ()
    item: Any = None  # The `Option` for each item of a tuple, a list or a dict.
    length: int = 0

    def fits(self, value: Any) -> bool:
        """Whether `value` is of this type. It may still be out of range."""
        if self.type is Literal:
            return isinstance(value, type(self.choices[0])) and value in self.choices
        if self.type in (int, float) and isinstance(value, bool):
            return False
        return isinstance(value, _TYPES[self.type][0] if self.type in _TYPES else self.type)

    def __str__(self) -> str:
        if self.type is Literal:
            return ", ".join(map(repr, self.choices))
        if self.type in _TYPES:
            return _TYPES[self.type][1].format(count=self.length, item=self.item and self.item.expected)
        return f"{'an' if self.type.__name__[0] in 'AEIOU' else 'a'} {self.type.__name__}"


@dataclass(frozen=True, eq=False)
class Option:
    """What a field or an argument means and may hold. Its type and default are those that it is written with.

    Attributes:
        help: One or two sentences. With none, the value is checked but has no key, flag or keyword.
        low: The least value of each number in it. `high` is the greatest, and `above` an exclusive least.
        takes: The type that users may give, if that is not the annotation's.
        check: Checks the value in place of its type and range, and returns it as it is to be stored.
        advice: What an error tells users to give, in place of the type's name.
        flag: As `--help` shows it: "--haze AMOUNT", "--a/--no-a", or "--flat" to reverse the default.
        control: In the viewer: a `Slider` for numbers, or True for a flag or a choice.
    """

    help: str = ""
    low: float = -math.inf
    high: float = math.inf
    _: KW_ONLY
    above: float | None = None
    takes: Any = None
    check: Callable[[Any], Any] | None = None
    advice: str = ""
    flag: str = ""
    control: Slider | bool = False
    default: Any = None

    @functools.cached_property
    def forms(self) -> tuple[Form, ...]:
        """The alternatives of its type, apart from None, and from `Any`, which admits any Python object."""
        members = _members(self.takes)
        if os.PathLike[str] in members:  # `StrPath` is one form.
            members = [Path if each is str else each for each in members if each != os.PathLike[str]]
        return tuple(self._form(member) for member in members if member not in (NoneType, Any))

    @functools.cached_property
    def is_optional(self) -> bool:
        """Whether it may be None."""
        return NoneType in _members(self.takes)

    @functools.cached_property
    def holds_files(self) -> bool:
        """Whether a value can name files, at any depth."""
        return any(
            form.item.holds_files if form.item else form.type is Path or _class_holds_files(form.type)
            for form in self.forms
        )

    @property
    def expected(self) -> str:
        """What to give, for an error."""
        return self.advice or " or ".join(map(str, self.forms))

    def form_of(self, value: Any) -> Form | None:
        """The first alternative that `value` fits."""
        return next((form for form in self.forms if form.fits(value)), None)

    def checked(self, name: str, value: Any) -> Any:
        """Return `value` as it is stored: numbers as floats, lists as tuples, and paths as `Path`."""
        if type(value) in self._exact_types:
            return value
        if self.check:
            return self.check(value)
        if self._takes_any and self.form_of(value) is None:
            return value
        form = self.forms[0] if len(self.forms) == 1 else self.form_of(value)
        if form is not None:
            if form.type is float:
                return check_number(name, value, self.low, self.high, above=self.above)
            if form.type is int:
                return check_integer(name, value, self.low, self.high)
            if form.type is tuple:
                return _checked_tuple(name, value, form)
            if form.type is Literal and isinstance(form.choices[0], str):
                return check_choice(name, value, form.choices)
            if form.fits(value):
                return _converted(name, value, form)
        raise InputError(f"{name} is {reprlib.repr(value)}; give {self.expected}.")

    @functools.cached_property
    def _takes_any(self) -> bool:
        return Any in _members(self.takes)

    @functools.cached_property
    def _exact_types(self) -> set[type]:
        """The types that need no check. Looking them up keeps `replace(scene, sun=...)` cheap."""
        types = (
            [] if self.check else [form.type for form in self.forms if form.type not in (int, float, tuple)]
        )
        exact = {type(Path()) if each is Path else each for each in types}
        return exact | {NoneType} if self.is_optional else exact

    def _form(self, member: Any) -> Form:
        origin, arguments = get_origin(member), get_args(member)
        if origin is None:
            return Form(member)
        if origin is Literal:
            return Form(Literal, arguments)
        item = Option("", self.low, self.high, above=self.above, takes=arguments[-1])
        return Form(origin, item=item, length=len(arguments))


Options = dict[str, Option]


def with_options(subject: _Declared) -> _Declared:
    """Collect the declarations of a dataclass or a function, and add them to its signature and docstring.

    A function's declared arguments are checked at each call, and `**options: Unpack[...]` stands for
    those keywords. A dataclass calls `check_fields` itself.
    """
    is_class = isinstance(subject, type)
    signature = inspect.signature(subject.__init__ if isinstance(subject, type) else subject)  # type: ignore[misc]
    own: Options = {}
    passed_on: Options = {}
    shown = []
    for parameter in list(signature.parameters.values())[1 if is_class else 0 :]:
        if parameter.kind is parameter.VAR_KEYWORD:
            passed_on = get_args(parameter.annotation)[0].__options__
        elif get_origin(parameter.annotation) is Annotated:
            annotation, option = get_args(parameter.annotation)
            own[parameter.name] = replace(option, takes=option.takes or annotation, default=parameter.default)
            shown.append(parameter.replace(annotation=annotation))
        else:
            shown.append(parameter)
    for name, option in passed_on.items():
        keyword = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.default)
        shown.append(keyword.replace(annotation=option.takes))

    @functools.wraps(subject)
    def checked_call(*arguments: Any, **keywords: Any) -> Any:
        check_keywords(keywords, {parameter.name for parameter in shown} - {"self", "cls"})
        bound = signature.bind(*arguments, **keywords)
        for name, value in bound.arguments.items():
            if name in own:
                bound.arguments[name] = own[name].checked(name, value)
        return subject(*bound.args, **bound.kwargs)

    result: Any = subject if is_class else checked_call
    result.__options__, result.__signature__ = own, signature.replace(parameters=shown)
    if lines := [f"    {name}: {option.help}" for name, option in (own | passed_on).items() if option.help]:
        result.__doc__ = "\n".join([inspect.getdoc(subject) or "", "", "Options:", *lines])
    return result


def check_fields(value: Any, prefix: str | None = None) -> None:
    """Check and convert a frozen dataclass's declared fields. Errors start with `prefix` or the class."""
    prefix = f"{type(value).__name__} " if prefix is None else prefix
    for name, option in value.__options__.items():
        if (given := getattr(value, name)) is not option.default:
            object.__setattr__(value, name, option.checked(prefix + name, given))


def options_of(subject: Any, *left_out: str) -> Options:
    """The options that users can set on a class, one of its values or a function. Other things have none."""
    declared = getattr(subject, "__options__", {})
    return {name: option for name, option in declared.items() if option.help and name not in left_out}


def take(values: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Remove the entries that have these names, and return them."""
    return {name: values.pop(name) for name in names if name in values}


def keywords_type(name: str, options: Options, *left_out: str) -> Any:
    """A TypedDict for `**options: Unpack[...]`. scripts/write_stubs.py writes it out for type checkers."""
    kept = {key: option for key, option in options.items() if key not in left_out}
    make: Any = TypedDict
    keywords = make(name, {key: option.takes for key, option in kept.items()}, total=False)
    keywords.__options__ = kept
    return keywords


def option_files(value: Any) -> list[Path]:
    """The files that a value's options name or were read from, at any depth."""
    files = []
    for name in _options_with_files(value.__class__):
        held = getattr(value, name)
        for item in held if isinstance(held, tuple) else [held]:
            if isinstance(item, Path):
                files.append(item.absolute())
            elif item is not None:
                files += item.files if hasattr(item, "files") else option_files(item)
    return files


@functools.cache
def _options_with_files(kind: type) -> list[str]:
    return [name for name, option in options_of(kind).items() if option.holds_files]


def _class_holds_files(kind: type) -> bool:
    return hasattr(kind, "files") or bool(_options_with_files(kind))


def _members(annotation: Any) -> list[Any]:
    return list(get_args(annotation)) if get_origin(annotation) in (Union, UnionType) else [annotation]


def _converted(name: str, value: Any, form: Form) -> Any:
    if form.type is Sequence:
        if isinstance(value, tuple) and form.item._exact_types.issuperset(map(type, value)):
            return value
        return tuple(form.item.checked(f"{name}[{index}]", item) for index, item in enumerate(value))
    if form.type is Mapping:
        if not all(isinstance(key, str) for key in value):
            raise InputError(f"The names in {name} are {reprlib.repr(list(value))}; give text.")
        return {key: form.item.checked(f"{name}[{key!r}]", item) for key, item in value.items()}
    if form.type is Path:
        return as_path(value)
    return bool(value) if form.type is bool else value


def _checked_tuple(name: str, value: Any, form: Form) -> tuple[Any, ...]:
    items = as_items(value)
    if not form.item.is_optional:
        check_numbers(name, items or value, form.length)
        return tuple(form.item.checked(name, item) for item in items)
    if value is None:  # From here on they are `Limits`.
        return None, None
    if len(items) != 2:
        raise InputError(f"{name} is {value!r}; give (low, high), with None for an open side.")
    low, high = (form.item.checked(name, end) for end in items)
    if low is not None and high is not None and low >= high:
        raise InputError(f"{name} is {value!r}; give the lower limit first.")
    return low, high
