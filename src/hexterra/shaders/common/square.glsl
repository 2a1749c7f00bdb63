// Places a vertex for `draw_squares` in gpu/drawing.py. `texel_uv` is 1 over the target's size.

#include <Profile>

void place_square(ivec2 first_texel, int side, vec2 texel_uv) {
    ivec2 half_sides = SQUARES_AS_POINTS == 1 ? ivec2(1) : 2 * ivec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(vec2(2 * first_texel + half_sides * side) * texel_uv - 1.0, 0.0, 1.0);
    gl_PointSize = float(side);
}
