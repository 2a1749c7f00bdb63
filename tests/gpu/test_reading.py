"""Reading a texture while the driver still has work queued."""

import moderngl
import numpy as np

from hexterra.gpu.device import context, run
from hexterra.gpu.fences import change_target
from hexterra.gpu.textures import blank_texture, clear, read_texture, target

_VERTEX = """#version 410
void main() { gl_Position = vec4(4 * (gl_VertexID & 1) - 1, 2 * (gl_VertexID & 2) - 1, 0, 1); }
"""
_SLOW_SAMPLING = """#version 410
uniform sampler2D image;
out float total;
void main() {
    total = 0.0;
    for (int i = 0; i < 200; i++) total += textureLod(image, gl_FragCoord.xy / 256.0 + total, 0.0).r;
}
"""


def test_a_read_waits_for_a_draw_that_is_queued_behind_one_that_samples_the_texture():
    def values_read():
        image, other = (blank_texture((256, 256), 1, "float32") for _ in range(2))
        into_image, into_other = target(image), target(other)
        program = context().program(vertex_shader=_VERTEX, fragment_shader=_SLOW_SAMPLING)
        triangle, values = context().vertex_array(program, []), []

        def sample(texture, canvas):
            change_target(canvas)
            canvas.use()
            context().enable_only(moderngl.NOTHING)
            texture.use(0)
            triangle.render(moderngl.TRIANGLES, vertices=3)

        for value in range(1, 6):
            context().finish()
            sample(image, into_other)
            clear(into_image, value)
            sample(image, into_other)
            values.append(np.unique(read_texture(image, "float32")).tolist())
        return values

    assert run(values_read) == [[1], [2], [3], [4], [5]]
