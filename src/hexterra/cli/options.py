"""Options that commands share, each declared once."""

import dataclasses
import functools
import inspect
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, ClassVar

import typer
from typer.core import TyperCommand

from hexterra.errors import InputError
from hexterra.files.paths import as_path

# Scripts append these to a command to make a quick draft, so their last value counts.
_AMOUNTS = {"size", "supersample", "pixel_error", "frames", "seconds", "fps", "views", "tiles", "level"}
_AMOUNTS |= {"posts", "max_error", "max_triangles", "texture_size"}


class StrictCommand(TyperCommand):
    """Refuses an option that is given twice, since only the last value would be used."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, count in Counter(given).items():
            is_switch = getattr(option, "is_flag", False) and not option.secondary_opts
            if count > 1 and not is_switch and option.name not in _AMOUNTS:
                raise InputError(
                    f"{option.opts[0]} is given {count} times, and takes one value; keep only one."
                )
        return super().parse_args(ctx, args)


def option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Expand each parameter whose type is a dataclass into one option for each of its fields."""
    signature = inspect.signature(command)
    groups: dict[str, Any] = {
        name: parameter.annotation
        for name, parameter in signature.parameters.items()
        if dataclasses.is_dataclass(parameter.annotation)
    }
    parameters = [
        member.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in signature.parameters.items()
        for member in (inspect.signature(groups[name]).parameters.values() if name in groups else [parameter])
    ]

    @functools.wraps(command)
    def expanded(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(
                **{field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            )
        command(**values)

    expanded.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded


def without(group: type, *names: str) -> type:
    """A group of options like `group`, in which those with these names are not offered."""
    hidden: list[Any] = [(name, ClassVar[Any], getattr(group, name)) for name in names]
    return dataclasses.make_dataclass(group.__name__, hidden, bases=(group,), frozen=True)


def option_panel(title: str) -> Callable[..., Any]:
    """Makes options that `--help` lists under one title, from their text, metavar and names."""

    def option(text: str, metavar: str | None = None, *names: str) -> Any:
        return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=title)

    return option


def parse_numbers(option: str, text: str, *forms: str) -> tuple[float, ...]:
    """The numbers in `text`, which must be as many as in one of `forms`, such as "X,Y,Z"."""
    try:
        numbers = tuple(float(part) for part in text.replace("−", "-").strip(" ()[]").split(","))
    except ValueError:
        numbers = ()
    if len(numbers) not in [form.count(",") + 1 for form in forms]:
        raise InputError(f"{option} is {text!r}; give {' or '.join(forms)}, as numbers with commas between.")
    return numbers


def parse_counts(option: str, text: str, form: str) -> tuple[float, ...]:
    """`parse_numbers`, with whole numbers as ints. A fraction is left for the library to refuse."""
    return tuple(int(count) if count.is_integer() else count for count in parse_numbers(option, text, form))


def parse_size(text: str) -> tuple[int, int]:
    """Width and height from text such as 1280x720."""
    found = re.fullmatch(r"\s*(\d{1,9})\s*[xX×*,]\s*(\d{1,9})\s*", text)
    if found is None:
        raise InputError(f"--size is {text!r}; give the width and height in pixels, such as 1280x720.")
    return int(found[1]), int(found[2])


def print_sources(files: Iterable[Path], named: Iterable[Path] | None) -> None:
    """List the files whose data an export holds, besides the `named` SOURCE."""
    known = {as_path(path).resolve() for path in named or ()}
    for file in dict.fromkeys(map(Path.resolve, files)):
        if file not in known:
            typer.echo(f"  with data from {file}")
