"""Dear ImGui's controls for the options that declare one."""

from dataclasses import replace
from typing import Any, Literal

from slimgui import imgui

from hexterra.options import ELEVATIONS, Limits, Option, Slider, options_of
from hexterra.scene.water import Water

_CHOICE_NAMES: dict[Any, str] = {None: "default", True: "on", False: "off"}


def edited(value: Any, elevations: tuple[float, float], *left_out: str) -> Any:
    """Show a control for each of a value's options. Returns the value, or a copy if the user changed one."""
    changes = {}
    for name, option in options_of(value, *left_out).items():
        label, held = name.replace("_", " "), getattr(value, name)
        if isinstance(option.control, Slider):
            span = Slider(*elevations, ELEVATIONS.unit) if option.control is ELEVATIONS else option.control
            new = _numbers(label, held, option, span)
        else:
            new = _choice(label, held, option) if option.control else held
        if new != held:
            changes[name] = new
    return replace(value, **changes) if changes else value


def slider(label: str, number: float, span: Slider, text: str = "") -> float:
    """The number, as the user has left it. `text` is shown in its place."""
    changed, new = imgui.slider_float(label, number, span.low, span.high, text or _format(span), _flags(span))
    return round(new, 2) if changed else number


def _numbers(label: str, held: Any, option: Option, span: Slider) -> Any:
    form = option.form_of(held)
    if form and form.type is tuple and form.item.is_optional:
        return _limits(label, held, span)
    if form and form.type is tuple:
        changed, numbers = imgui.slider_float3(label, held, span.low, span.high, _format(span), _flags(span))
        return tuple(round(number, 2) for number in numbers) if changed else held
    if isinstance(held, Water):
        return _level(label, held, span)
    if form and form.item:
        return tuple(_level(f"{label} {number}", each, span) for number, each in enumerate(held, 1))
    if not option.is_optional:
        return slider(label, held, span)
    # A checkbox says whether the number is given at all.
    is_given = isinstance(held, float)
    toggled, _ = imgui.checkbox(f"##{label} is given", is_given)
    imgui.same_line()
    shown = held if is_given else span.low
    new = slider(label, shown, span, "" if is_given else "not set")
    if toggled:
        return None if is_given else shown
    return held if new == shown else new


def _level(label: str, body: Any, span: Slider) -> Any:
    """A slider for a body of water that has one level. Anything else has no control."""
    level = body.level if isinstance(body, Water) else body
    if not isinstance(level, float) or (new := slider(label, level, span)) == level:
        return body
    return replace(body, level=new) if isinstance(body, Water) else new


def _limits(label: str, limits: Limits, span: Slider) -> Limits:
    """At the end of its slider a side is open. Limits that would cross stay as they were."""
    ends, margin = list(limits), 1e-3 * (span.high - span.low)
    for side, (word, open_end) in enumerate((("from", span.low), ("to", span.high))):
        limit = ends[side]
        shown = open_end if limit is None else limit
        if (new := slider(f"{label} {word}", shown, span, "any" if limit is None else "")) != shown:
            ends[side] = new if span.low + margin < new < span.high - margin else None
    low, high = ends
    return limits if low is not None and high is not None and low >= high else (low, high)


def _choice(label: str, held: Any, option: Option) -> Any:
    form = option.forms[0]
    if form.type is bool and not option.is_optional:
        return imgui.checkbox(label, held)[1]
    choices: list[Any] = list(form.choices) if form.type is Literal else [True, False]
    if option.is_optional:
        choices.insert(0, None)
    names = [_CHOICE_NAMES.get(choice, choice) for choice in choices]
    return choices[imgui.combo(label, choices.index(held), names)[1]]


def _format(span: Slider) -> str:
    return f"%.{0 if span.high - span.low > 50 and not span.logarithmic else 2}f{span.unit}"


def _flags(span: Slider) -> Any:
    clamped = imgui.SliderFlags.ALWAYS_CLAMP
    return clamped | imgui.SliderFlags.LOGARITHMIC if span.logarithmic else clamped
