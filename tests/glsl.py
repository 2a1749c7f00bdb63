"""Run one GLSL expression on the real shader files. Import the fixture: `from glsl import eval_glsl`."""

from unittest.mock import patch

import numpy as np
import pytest

from hexterra.gpu import programs
from hexterra.gpu.device import run
from hexterra.gpu.sources import stage_source
from hexterra.gpu.textures import blank_texture, read, target, texture_from

# Pixel 0 takes the value, and pixel 1 how many components it has.
_PROBE = """
{samplers}
out vec4 probed;
vec4 probe(vec4 v, float count) {{ return gl_FragCoord.x < 1.0 ? v : vec4(count); }}
vec4 probe(float v) {{ return probe(vec4(v), 1.0); }}
vec4 probe(vec2 v) {{ return probe(v.xyxy, 2.0); }}
vec4 probe(vec3 v) {{ return probe(v.xyzx, 3.0); }}
vec4 probe(vec4 v) {{ return probe(v, 4.0); }}
void main() {{ {setup} probed = probe({expression}); }}
"""


def _evaluate(file, expression, *, setup="", defines=None, uniforms=None, **textures):
    """The float or vector `expression`, after the statements in `setup`.

    `uniforms` sets those that the file declares. Other keywords are arrays, which become float samplers.
    """
    samplers = "".join(f"uniform sampler2D {name};" for name in textures)
    probe = _PROBE.format(samplers=samplers, setup=setup, expression=expression)

    def source(name, switches):
        text, files = stage_source(file if name == "probe.frag" else name, switches)
        return text + probe * (name == "probe.frag"), files

    def draw():
        with patch.object(programs, "stage_source", source):
            shader = programs.Program(("cover.vert", "probe.frag"), defines or {})
        pixels = target(blank_texture((2, 1), 4, "float32"))
        uploaded = {name: texture_from(np.float32(texels)) for name, texels in textures.items()}
        shader.cover(pixels, (uniforms or {}) | uploaded)
        return read(pixels, 4, "float32")[0]

    value, count = run(draw)
    return value[: int(count[0])].astype(float)


@pytest.fixture
def eval_glsl():
    return _evaluate
