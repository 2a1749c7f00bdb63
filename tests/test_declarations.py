"""One declaration gives an option its check, key, flag, control, files and saved form."""

import inspect
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import pytest
import write_stubs
from flags import parsed

import hexterra as ht
from hexterra.cli.options import Flags, Given
from hexterra.errors import InputError
from hexterra.files.atomic import StrPath
from hexterra.loading import tables
from hexterra.loading.encoding import Encoder
from hexterra.options import (
    ELEVATIONS,
    Limits,
    Option,
    Slider,
    check_fields,
    option_files,
    options_of,
    with_options,
)
from hexterra.viewer.edits import carry_over


class Checked:
    def __post_init__(self):
        check_fields(self)


@with_options
@dataclass(frozen=True)
class Pond(Checked):
    level: Annotated[float | StrPath, Option("A height or a raster.")]
    band: Annotated[Limits, Option("Limits.")] = (None, None)


@with_options
@dataclass(frozen=True)
class Grid(Checked):
    interval: Annotated[float, Option("Metres.", above=0)] = 100.0


@with_options
@dataclass(frozen=True)
class Sample(Checked):
    amount: Annotated[float | None, Option("Optional.", 0, 1, flag="--amount A", control=Slider(0, 1))] = None
    curved: Annotated[bool | None, Option("Three states.", flag="--curved/--no-curved", control=True)] = None
    air: Annotated[Literal["earth", "mars"] | None, Option("A choice.", flag="--air NAME", control=True)] = (
        None
    )
    things: Annotated[Sequence[Pond | Grid], Option("Tables of two classes.")] = ()
    level: Annotated[
        float | Literal[False] | Sequence[float | Pond] | None,
        Option("Many forms.", flag="--level M", control=ELEVATIONS),
    ] = None


SAMPLES = [
    Sample(),
    Sample(0, False, "mars", level=False),
    Sample(1, True, things=[Grid(), Pond(Path("/maps/a.tif"), (None, 5)), Grid(3)], level=0),
    Sample(level=[0, Pond(7), Pond("/maps/b.tif")]),
]


@pytest.fixture
def decode(monkeypatch):
    """Reads a [sample] table, as if a scene had one."""
    monkeypatch.setitem(tables.keys_of(ht.Scene), "sample", Option(takes=Sample))

    def make(kind, values, _):
        return values["sample"] if kind is ht.Scene else kind(**values)

    return lambda table: tables.Decoder({"sample": table}, Path("/maps/scenes"), make).scene


@pytest.mark.parametrize("sample", SAMPLES)
def test_what_is_saved_reads_back(decode, sample):
    tomlkit = pytest.importorskip("tomlkit")
    text = tomlkit.dumps(Encoder(Path("/maps/scenes")).table(sample))
    assert "/maps" not in text
    assert repr(decode(tomllib.loads(text))).replace("scenes/../", "") == repr(sample)


def test_files_are_found_at_any_depth():
    assert [option_files(sample) for sample in SAMPLES] == [
        [],
        [],
        [Path("/maps/a.tif")],
        [Path("/maps/b.tif")],
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"amount": 2}, "Sample amount is 2; give a finite number at least 0 and at most 1."),
        ({"curved": "no"}, "sample.curved is 'no'; give true or false."),
        ({"air": "marz"}, "Did you mean 'mars'?"),
        ({"things": [{"interval": 1}]}, "sample.things[0].type is None; choose from pond, grid."),
        ({"things": [{"type": "pond"}]}, "sample.things[0] has no level"),
        ({"level": True}, "sample.level is True; give a number or false or a list."),
        ({"level": [{"levle": 1}]}, "Unknown key sample.level[0].levle. Did you mean level?"),
    ],
)
def test_a_mistake_in_a_file_is_named(decode, table, message):
    with pytest.raises(InputError, match=re.escape(message)):
        decode(table)


def test_flags_give_only_what_was_typed():
    flags = Annotated[Given, Flags({"Sample": options_of(Sample)})]
    assert parsed("", flags) == {}
    assert Sample(**parsed("--amount 0 --no-curved --air mars --level false", flags)) == SAMPLES[1]
    assert parsed("--level -1.5 --curved", flags) == {"level": -1.5, "curved": True}
    with pytest.raises(InputError, match="--amount is 2"):
        parsed("--amount 2", flags)


def test_controls_that_are_not_touched_change_nothing():
    imgui = pytest.importorskip("slimgui").imgui
    from hexterra.viewer.frontends.option_controls import edited

    context = imgui.create_context()
    io = imgui.get_io()
    io.ini_filename, io.display_size = None, (400, 400)
    io.backend_flags |= imgui.BackendFlags.RENDERER_HAS_TEXTURES
    imgui.new_frame()
    try:
        for sample in SAMPLES:
            top = imgui.get_cursor_pos_y()
            assert edited(sample, (0, 100)) is sample
            rows = (imgui.get_cursor_pos_y() - top) / imgui.get_frame_height_with_spacing()
            assert rows == 4  # Of the list of levels, only the number has a slider.
    finally:
        imgui.end_frame()
        imgui.destroy_context(context)


def test_an_edit_outlasts_a_reload_unless_the_file_changed_that_value():
    before = Sample(things=[Grid(1), Grid(2)])
    edited = Sample(0.5, True, things=[Grid(8), Grid(2)])
    after = replace(before, curved=False, things=[Grid(1), Grid(9)])
    assert carry_over(before, edited, after) == Sample(0.5, False, things=[Grid(8), Grid(9)])


@pytest.mark.parametrize("module", write_stubs.MODULES)
def test_the_stubs_are_up_to_date(module):
    written = write_stubs.stub_path(module).read_text("utf-8")
    assert written == write_stubs.stub(module), "Run: python scripts/write_stubs.py"


@pytest.mark.parametrize("name", ["render", "view", "fly", "dataset", "export_mesh", "terrain_page"])
def test_a_public_function_shows_its_keywords(name):
    function = getattr(ht, name)
    parameters = inspect.signature(function).parameters
    assert (parameters["haze"].annotation, parameters["crease"].default) == (float, 60)
    assert "z_unit: The heights' unit" in function.__doc__
