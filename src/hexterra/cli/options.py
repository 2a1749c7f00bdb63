"""Makes flags from the options' declarations, and parses their text."""

import dataclasses
import functools
import inspect
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer
from typer.core import TyperCommand

from hexterra.errors import InputError
from hexterra.files.paths import as_path
from hexterra.options import Option, Options

Given = dict[str, Any]
"""The options that were given, by the names that the library has for them."""

# Scripts append these to a command to make a quick draft, so their last value counts.
_AMOUNTS = {"size", "supersample", "pixel_error", "frames", "seconds", "fps", "views", "tiles", "level"}
_AMOUNTS |= {"posts", "max_error", "max_triangles", "texture_size"}


class StrictCommand(TyperCommand):
    """Refuses an option that is given twice, since only the last value would be used."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, count in Counter(given).items():
            is_switch = getattr(option, "is_flag", False) and not option.secondary_opts
            if (
                count > 1
                and not is_switch
                and not getattr(option, "multiple", False)
                and option.name not in _AMOUNTS
            ):
                raise InputError(
                    f"{option.opts[0]} is given {count} times, and takes one value; keep only one."
                )
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        for option in self.get_params(ctx):
            if getattr(option, "is_flag", False):
                option.metavar = ""  # Typer would print <bool>, as if a switch took a value.
        super().format_help(ctx, formatter)


class Flags:
    """In a command's `Annotated[Given, Flags(...)]`, stands for a flag for each option that declares one.

    Args:
        panels: The options, by their title in `--help`.
        finish: Checks the options that were given as a whole, and may change them.
    """

    def __init__(self, panels: dict[str, Options], finish: Callable[[Given], object] | None = None) -> None:
        self._finish = finish
        self._names: dict[str, tuple[str, Option]] = {}
        self.parameters = []
        for panel, options in panels.items():
            for name, option in options.items():
                if option.flag:
                    self.parameters.append(_parameter(option, panel))
                    self._names[self.parameters[-1].name] = name, option

    def take(self, values: dict[str, Any]) -> Given:
        """Remove these flags from a command's values. They are checked now, before any slow work."""
        given = {}
        for parameter, (name, option) in self._names.items():
            if (typed := values.pop(parameter)) is not None:
                given[name] = parse_flag(option, typed)
        if self._finish:
            self._finish(given)
        return given


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it, with each `Flags` expanded into its parameters."""
    groups, parameters = {}, []
    for name, parameter in inspect.signature(command).parameters.items():
        flags = next((each for each in get_args(parameter.annotation) if isinstance(each, Flags)), None)
        if flags:
            groups[name] = flags
            parameters += flags.parameters
        else:
            parameters.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY))

    @functools.wraps(command)
    def expanded(**values: Any) -> None:
        given = {name: flags.take(values) for name, flags in groups.items()}
        command(**values, **given)

    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded


def _parameter(option: Option, panel: str) -> inspect.Parameter:
    """Its default is None, so that a flag that is left out does not beat a scene file."""
    flag, _, metavar = option.flag.partition(" ")
    first, text = option.forms[0], option.help
    if first.type is Literal:
        text += f" One of {', '.join(first.choices)}."
    if metavar and option.default not in (None, (None, None)):
        default: Any = option.default
        parts = dataclasses.astuple(default) if dataclasses.is_dataclass(type(default)) else [default]
        text += f" By default {','.join(str(part).removesuffix('.0') for part in parts)}."
    kind: Any = first.type if len(option.forms) == 1 and first.type in (bool, int, float) else str
    if metavar.endswith("..."):  # It may be repeated.
        kind = list[str]
    typer_option = typer.Option(flag, help=text, metavar=metavar or None, rich_help_panel=panel)
    name = flag.partition("/")[0].removeprefix("--").replace("-", "_")
    annotation: Any = Annotated[kind | None, typer_option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def parse_flag(option: Option, typed: Any) -> Any:
    """The option's value, from what Typer made of its flag."""
    flag, _, metavar = option.flag.partition(" ")
    first = option.forms[0]
    value: Any
    if not metavar:
        value = typed if "/" in flag else not option.default
    elif metavar.endswith("..."):
        return [_parse_word(option, each) for each in typed]
    elif not isinstance(typed, str):
        value = typed
    elif metavar.startswith("WxH"):
        value = typed if option.form_of(typed) else parse_size(typed)
    elif dataclasses.is_dataclass(first.type) and option.form_of(typed) is None:  # Such as a Sun.
        value = option.forms[0].type(*parse_numbers(flag, typed, metavar))
    elif "," not in metavar:
        value = _parse_word(option, typed)
    elif first.item and first.item.form_of(typed):
        value = [_parse_word(first.item, part.strip()) for part in typed.split(",")]
    else:
        numbers = parse_numbers(flag, typed, metavar)
        value = numbers if len(numbers) > 1 else numbers[0]
    if not isinstance(value, Path):  # A file is read only when the scene is made.
        option.checked(flag, value)
    return value


def _parse_word(option: Option, text: str) -> Any:
    """A number, True or False if the option takes one and the text is one; otherwise a path, or the text."""
    if text in ("true", "false") and option.form_of(False):
        return text == "true"
    for parse in (int, float):
        with suppress(ValueError):
            if option.form_of(value := parse(text)):
                return value
    form = option.form_of(text)
    return as_path(text) if form and form.type is Path else text


def parse_numbers(flag: str, text: str, metavar: str) -> tuple[float, ...]:
    """The numbers in `text`, as many as in a `metavar` such as "LON,LAT[,H]". Whole ones are ints."""
    try:
        numbers = [float(part) for part in text.replace("−", "-").strip(" ()[]").split(",")]
    except ValueError:
        numbers = []
    if not metavar.partition("[")[0].count(",") < len(numbers) <= metavar.count(",") + 1:
        raise InputError(f"{flag} is {text!r}; give {metavar}, as numbers with commas between.")
    return tuple(int(number) if number.is_integer() else number for number in numbers)


def parse_size(text: str) -> tuple[int, int]:
    """Width and height from text such as 1280x720."""
    found = re.fullmatch(r"\s*(\d{1,9})\s*[xX×*,]\s*(\d{1,9})\s*", text)
    if found is None:
        raise InputError(f"--size is {text!r}; give the width and height in pixels, such as 1280x720.")
    return int(found[1]), int(found[2])
