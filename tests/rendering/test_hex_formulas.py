"""The GLSL of hex-tiling and triplanar mapping, against values worked out in double precision."""

import numpy as np
import pytest
from glsl import eval_glsl  # noqa: F401
from textures import REPEATS

# ruff: noqa: F811
CORNERS = "mat3 corners = mat3(1.0);"
SHARES = "vec3 shares = vec3(0.4, 0.35, 0.25);"


@pytest.mark.parametrize(
    ("position", "cells", "shares"),
    [
        ((0.1, 0.05), [(0, 0), (1, 0), (0, 1)], (0.55359, 0.24641, 0.2)),
        ((-0.4, 0.7), [(-2, 3), (-3, 3), (-2, 2)], (0.01436, 0.78564, 0.2)),
    ],
)
def test_the_three_cells_around_a_point(eval_glsl, position, cells, shares):
    setup = f"{CORNERS} HexTriangle t = hex_triangle(vec2{position}, ivec2(0));"
    assert eval_glsl("materials/hex_tiling.glsl", "t.barycentric", setup=setup) == pytest.approx(
        shares, abs=1e-5
    )
    for k, (i, j) in enumerate(cells):
        call = f"vec4(hex_cell(t, corners[{k}]), hex_from_centre(t, corners[{k}]))"
        from_centre = np.subtract(position, np.array([i + j / 2, j / 2]) / REPEATS)
        assert eval_glsl("materials/hex_tiling.glsl", call, setup=setup) == pytest.approx(
            [i, j, *from_centre], abs=1e-5
        )


def test_a_cell_reads_with_its_own_offset_and_turn(eval_glsl):
    setup = """vec2 centre = hex_centre_uv(ivec2(1, 0), 1.0);
        vec3 random = vec3(0.25, 0.5, 1.0 / 6.0);
        HexRead read = hex_read(vec2(0.3, 0.2) - centre, centre, random, 1.0, vec2(0.0), 1.0);"""
    found = eval_glsl(
        "materials/hex_tiling.glsl", "vec4(read.uv, hex_rotate(vec2(-0.75, 0.0), read.rotation))", setup=setup
    )
    assert found == pytest.approx([0.64848, 0.66754, -0.64952, -0.375], abs=1e-5)


def test_offsets_snap_to_the_period_on_its_axes_only(eval_glsl):
    call = "hex_read(vec2(0.0), vec2(0.0), vec3(0.3, 0.6, 0.5), 0.0, vec2(0.0, 7.0), 1.0).uv"
    assert eval_glsl("materials/hex_tiling.glsl", call) == pytest.approx([0.3, 4 / 7], abs=1e-6)


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ("hex_weights(shares, 7.0, 0.0)", (0.69933, 0.27462, 0.02605)),
        ("hex_weights(shares, 7.0, 0.02)", (0.72269, 0.27087, 0.00644)),
        ("hex_weights(shares, 2.0, 0.0)", np.array([0.16, 0.1225, 0.0625]) / 0.345),
        (
            "hex_weights(shares, 7.0, 0.0) * vec3(hex_color_bias(vec3(0.2), 0.6),"
            " hex_color_bias(vec3(0.8), 0.6), hex_color_bias(vec3(0.5), 0.6))",
            (0.58319, 0.38757, 0.02925),
        ),
    ],
)
def test_weights(eval_glsl, weights, expected):
    call = "w * hex_gain(vec2(w.x + w.y + w.z, dot(w, w)), false)"
    found = eval_glsl("materials/hex_tiling.glsl", call, setup=f"{SHARES} vec3 w = {weights};")
    assert found == pytest.approx(expected, abs=2e-5)


def test_slopes_lean_on_the_sine_of_their_tilt(eval_glsl):
    assert eval_glsl("materials/hex_tiling.glsl", "hex_slope_bias(vec2(0.45, -0.6), 0.6)") == pytest.approx(
        0.76, abs=1e-5
    )


@pytest.mark.parametrize("first", [-32, 60_000, -2_000_000_000])
def test_offsets_and_angles_are_uniform_and_unrelated_to_the_neighbours(eval_glsl, first):
    setup = f"""vec3 mean = vec3(0.0), square = mean, product = mean;
        for (int n = 0; n < 4096; n++) {{
            ivec2 cell = ivec2({first}) + ivec2(n & 63, n >> 6);
            vec3 middle = vec3(0.5, 0.5, 0.0), scale = vec3(2.0, 2.0, 1.0);
            vec3 own = (hex_random(cell) - middle) * scale;
            mean += own; square += own * own;
            product += own * ((hex_random(cell + ivec2(n & 1, 1 - (n & 1))) - middle) * scale + own.yzx);
        }}"""
    found = eval_glsl(
        "materials/hex_tiling.glsl",
        "max(max(abs(mean), abs(square - 4096.0 / 3.0)), abs(product))",
        setup=setup,
    )
    assert found.max() / 4096 < 0.035  # Four standard errors.


@pytest.mark.parametrize("cell", [(0, 0), (-1, 0), (-7, 5), (60_000, -90_000)])
def test_cells_that_meet_have_different_colours(eval_glsl, cell):
    call = "hex_debug_color(c) + hex_debug_color(c + ivec2(1, 0)) + hex_debug_color(c + ivec2(0, 1))"
    assert list(eval_glsl("materials/hex_tiling.glsl", call, setup=f"ivec2 c = ivec2{cell};")) == [1, 1, 1]


@pytest.mark.parametrize(
    ("normal", "expected", "tolerance"),
    [
        ((0, 0, 1), (-0.43644, -0.21822, 0.87287), 1e-5),
        ((1, 0, 0), (0.87287, -0.43644, -0.21822), 1e-5),
        ((-1, 0, 0), (-0.87287, 0.43644, -0.21822), 1e-5),
        ((0, 1, 0), (0.43644, 0.87287, -0.21822), 1e-5),
        ((0, -1, 0), (-0.43644, -0.87287, -0.21822), 1e-5),
        ((0.6, 0, 0.8), (0.27651, -0.23987, 0.93059), 1e-5),  # The side plane has a share of 5.4%.
    ],
)
def test_triplanar_bumps(eval_glsl, normal, expected, tolerance):
    setup = f"""vec3 n = vec3{normal}, weights = triplanar_weights(n), gradient = vec3(0.0);
        weights /= weights.x + weights.y + weights.z;
        do {{
            float weight;
            vec3 axis = take_next(weights, weight);
            gradient += weight * (plane_axes(axis, n) * vec2(0.5, 0.25));
        }} while (any_left(weights));"""
    found = eval_glsl("materials/triplanar.glsl", "normalize(n - surface_gradient(gradient, n))", setup=setup)
    assert found == pytest.approx(expected, abs=tolerance)
