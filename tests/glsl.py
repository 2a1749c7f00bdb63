"""Run one GLSL expression on the real shader files. Import the fixture: `from glsl import eval_glsl`."""

import pytest

from hexterra.gpu.device import context, run
from hexterra.gpu.sources import load_source
from hexterra.gpu.textures import blank_texture, read, target

_VERTEX = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }"
# Pixel 0 takes the value, and pixel 1 how many components it has.
_PROBE = """
out vec4 probed;
vec4 probe(vec4 v, float count) {{ return gl_FragCoord.x < 1.0 ? v : vec4(count); }}
vec4 probe(float v) {{ return probe(vec4(v), 1.0); }}
vec4 probe(vec2 v) {{ return probe(v.xyxy, 2.0); }}
vec4 probe(vec3 v) {{ return probe(v.xyzx, 3.0); }}
vec4 probe(vec4 v) {{ return probe(v, 4.0); }}
void main() {{ {setup} probed = probe({expression}); }}
"""


def _evaluate(file, expression, *, setup=""):
    """The float or vector `expression`, after the statements in `setup`."""
    fragment = load_source(file).variant({}) + _PROBE.format(setup=setup, expression=expression)

    def draw():
        program = context().program("#version 410 core\n" + _VERTEX, "#version 410 core\n" + fragment)
        pixels = target(blank_texture((2, 1), 4, "float32"))
        pixels.use()
        context().enable_only(0)
        context().vertex_array(program, []).render(vertices=3)
        return read(pixels, 4, "float32")[0]

    value, count = run(draw)
    return value[: int(count[0])].astype(float)


@pytest.fixture
def eval_glsl():
    return _evaluate
