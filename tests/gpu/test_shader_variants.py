"""Mesa forgives GLSL that other drivers refuse. So Khronos's compiler links every program's variants too."""

import shutil
import subprocess
from itertools import combinations, product
from pathlib import Path
from random import Random

import pytest

import hexterra.export.texture.bake
import hexterra.export.texture.tangent_map
import hexterra.rendering.pipeline  # noqa: F401 (They declare the blocks.)
from hexterra.gpu.device import run
from hexterra.gpu.programs import Program
from hexterra.gpu.sources import SHADERS, load_source
from hexterra.rendering.settings import Show

needs_glslang = pytest.mark.skipif(not shutil.which("glslangValidator"), reason="install glslang-tools")

_PATCH, _PN = (
    "terrain/patch.vert terrain/patch.tesc",
    "models/pn_triangle.vert models/pn_triangle.tesc models/pn_triangle.tese",
)
_SHADED = """terrain/ground terrain/wall lighting/sky page_cache/shade water/shade water/trace models/shade
    terrain/far_land scatter/shade"""
_FULLSCREEN = """common/classify materials/bake post/tonemap post/resolve
    page_cache/feedback post/find_silhouettes post/smooth_silhouettes clouds/image
    water/candidates water/shoreline water/hide_bed water/mirror
    displacement/point_height scatter/suitability scatter/ground_under
    lighting/sweep_ground lighting/sweep_scan lighting/sweep_clearance"""
_PAIRS = "terrain/tile_slopes terrain/hole_wall models/shadow models/tangent_map post/line"
_PAIRS += " scatter/bake scatter/impostor scatter/mesh"
PROGRAMS = [
    *(f"lighting/shade.vert {name}.frag" for name in _SHADED.split()),
    *(f"common/fullscreen.vert {name}.frag" for name in _FULLSCREEN.split()),
    *(f"page_cache/page.vert page_cache/{name}.frag" for name in ("fill", "light")),
    *(f"displacement/page.vert displacement/{name}.frag" for name in ("fill", "finish")),
    "water/quad.vert water/candidates.frag",
    "water/quad.vert water/bank.frag",
    "terrain/node_fan.vert terrain/patch.frag",
    "terrain/node_fan.vert terrain/wireframe.geom terrain/patch.frag",
    *(f"{name}.vert {name}.frag" for name in _PAIRS.split()),
    *(
        f"{_PATCH} terrain/patch_by_{rule}.tese{wires} terrain/patch.frag"
        for rule in ("error", "distance")
        for wires in ("", " terrain/wireframe.geom")
    ),
    *(
        f"{start}{wires} models/surface.frag"
        for start in ("models/whole.vert", _PN)
        for wires in ("", " models/wireframe.geom")
    ),
]
_VALUES = {"SHOW": list(Show), "LAYERS": [1, 8], "MASKED_LAYERS": [0, 0b10000010], "SAMPLES": [2, 4]}
_VALUES |= {"ZONED_LAYERS": [0, 0b110], "SHIFTED_LAYERS": [0, 0b1000000]}


def _switches(stages):
    """The values worth trying for each define. One with a default of its own is a constant."""
    defaults = {}
    for name in stages:
        for block in load_source(name).block_types:
            defaults |= block.default_defines
    switches = {name: _VALUES.get(name, [0, 1]) for name in defaults if name in _VALUES or not defaults[name]}
    if "WIREFRAME" in switches:
        switches["WIREFRAME"] = [any(name.endswith(".geom") for name in stages)]
    if "terrain/node_fan.vert" in stages:
        switches["WALLS"] = [0]
    if "QUADS" in switches:
        switches["QUADS"] = ["water/quad.vert" in stages]
    if "materials/bake.frag" in stages:
        switches["MIP_ATLAS"] = [1]
    return switches


def _variants(stages):
    """Variants that between them hold every pair of values of any two defines."""
    switches, random = _switches(stages), Random(0)
    unseen = (
        {((a, x), (b, y)) for a, b in combinations(switches, 2) for x, y in product(switches[a], switches[b])}
        or {((name, value),) for name in switches for value in switches[name]}
        or {()}
    )
    while unseen:
        candidates = [
            {name: random.choice(values) for name, values in switches.items()} | dict(min(unseen))
            for _ in range(20)
        ]
        best = max(candidates, key=lambda variant: len(unseen.intersection(combinations(variant.items(), 2))))
        unseen -= {*combinations(best.items(), 2), min(unseen)}
        yield best | {"MATERIALS": best.get("LAYERS", 1)}


def _refusals(folder, texts):
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    done = subprocess.run(
        ["glslangValidator", "-l", *texts], cwd=folder, capture_output=True, text=True, timeout=120
    )
    return done.stdout + done.stderr if done.returncode else ""


@needs_glslang
@pytest.mark.parametrize("program", PROGRAMS)
def test_every_variant_links(program, tmp_path):
    stages = tuple(program.split())
    for number, variant in enumerate(_variants(stages)):
        texts = {
            Path(name).name: "#version 410 core\n" + load_source(name).variant(variant) for name in stages
        }
        assert _refusals(tmp_path, texts) == "", variant
        # The driver is slower, so it links the first few. Filling a page has the most uniforms to relay.
        if number < 4:
            run(lambda variant=variant: Program(stages, variant, relay="page_cache/fill.frag" in stages))


def test_switches_are_discovered():
    switches = _switches(["terrain/ground.frag"])
    assert switches.keys() >= {"SHOW", "DRAPE", "MIP_ATLAS", "TERRAIN_SHADOWS"}
    assert {variant["SHOW"] for variant in _variants(["terrain/ground.frag"])} == set(Show)


def test_some_program_includes_every_file():
    included = {file for program in PROGRAMS for name in program.split() for file in load_source(name).names}
    assert {path.relative_to(SHADERS).as_posix() for path in Path(SHADERS).rglob("*.*")} <= included


@needs_glslang
def test_hex_tiling_is_valid_in_webgl(tmp_path):
    text = (
        "#version 300 es\nprecision highp float;\nprecision highp int;\n"
        + load_source("materials/hex_tiling.glsl").text
    )
    assert _refusals(tmp_path, {"web.frag": text + "\nvoid main() {}\n"}) == ""


@needs_glslang
def test_invalid_glsl_is_noticed(tmp_path):
    assert "ERROR" in _refusals(tmp_path, {"a.frag": "#version 410 core\nvoid main() { int n = 0.5; }"})
