"""Mesa forgives GLSL that other drivers refuse, so Khronos's compiler sees every stage and switch."""

import re
import shutil
import subprocess
from importlib.resources import files
from itertools import combinations, product
from math import prod
from random import Random

import pytest

from hexterra.gpu.sources import expand, stage_source

pytestmark = pytest.mark.skipif(not shutil.which("glslangValidator"), reason="install glslang-tools")

SHADERS = sorted(path.name for path in (files("hexterra") / "shaders").iterdir())
STAGES = [name for name in SHADERS if not name.endswith(".glsl")]
_MOST_VARIANTS = 150
_NAME = r"\b[A-Z][A-Z0-9_]+\b"


def _switches(name):
    """The values worth trying for each capital name that a stage uses and does not declare. None is unset."""
    text = re.sub(r"//.*", "", expand(name, []))
    numbers = dict(re.findall(rf"#define ({_NAME}) (\d+)\s*$", text, re.MULTILINE))
    declarations = re.findall(r"#define \w+|\bconst \w+ [^;]*;", text)
    declared = set(
        re.findall(rf"(?:#define |const \w+ |, )({_NAME})(?=$|\[| =)", "\n".join(declarations), re.M)
    )
    switches = {}
    for switch in sorted(set(re.findall(_NAME, text)) - declared):
        compared = re.findall(rf"\b{switch} *[=!<>]=? *(\w+)", text)
        values = {int(numbers.get(value, value)) for value in compared if numbers.get(value, value).isdigit()}
        if re.search(rf"(#ifn?def |defined\(){switch}\b", text):
            switches[switch] = [None, 1]
        elif values:
            switches[switch] = sorted(
                {*values, min({*range(len(values) + 1)} - values)}
            )  # And one for #else.
        elif re.search(rf"#(el)?if .*\b{switch}\b", text):
            switches[switch] = [0, 1]
        else:  # A count.
            switches[switch] = [1, 8]
    # Sizes of arrays cannot be zero.
    return {s: [v for v in values if v != 0 or f"[{s}]" not in text] for s, values in switches.items()}


def _pairs(switches):
    for first, second in combinations(switches, 2):
        for values in product(switches[first], switches[second]):
            yield dict(zip((first, second), values, strict=True))


def _thinned(variants):
    """Those that add a pair of values to the ones before."""
    seen = set()
    for values in variants:
        if not (pairs := set(combinations(enumerate(values), 2))) <= seen:
            seen |= pairs
            yield values


def _variants(name):
    """Every combination or, where there are too many, a sample that holds every pair of switches' values."""
    switches, random = _switches(name), Random(0)
    if prod(map(len, switches.values())) <= _MOST_VARIANTS:
        chosen = product(*switches.values())
    else:
        chosen = [
            [pair[switch] if switch in pair else random.choice(values) for switch, values in switches.items()]
            for pair in _pairs(switches)
        ]
        chosen = _thinned(chosen)
    for values in chosen:
        yield {switch: value for switch, value in zip(switches, values, strict=True) if value is not None}


def _refusals(folder, texts):
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    done = subprocess.run(
        ["glslangValidator", *texts], cwd=folder, capture_output=True, text=True, timeout=120
    )
    return done.stdout + done.stderr if done.returncode else ""


@pytest.mark.parametrize("name", STAGES)
def test_every_variant_is_valid(name, tmp_path):
    texts = {
        f"{number}.{name}": stage_source(name, variant)[0] for number, variant in enumerate(_variants(name))
    }
    assert _refusals(tmp_path, texts) == ""


def test_switches_are_discovered():
    assert _switches("patch.frag").items() >= {"HOLES": [0, 1], "WIREFRAME": [0, 1]}.items()
    assert set(_switches("shade_ground.frag")["SHADOWS"]) >= {0, 1, 2}


def test_some_stage_includes_every_shared_file():
    assert sorted({file for name in STAGES for file in stage_source(name, {})[1]}) == SHADERS


@pytest.mark.parametrize("switch", ["", "#define HEX_SHEET\n"])
def test_hex_tiling_is_valid_in_webgl(switch, tmp_path):
    header = f"#version 300 es\nprecision highp float;\nprecision highp int;\n{switch}"
    text = header + expand("hex_tiling.glsl", [])
    assert _refusals(tmp_path, {"web.frag": text + "\nvoid main() {}\n"}) == ""


def test_invalid_glsl_is_noticed(tmp_path):
    texts = {
        "a.frag": "#version 410 core\nvoid main() { int n = 0.5; }",
        "b.frag": "#version 410 core\nvoid main() {}",
    }
    assert "ERROR" in _refusals(tmp_path, texts)
