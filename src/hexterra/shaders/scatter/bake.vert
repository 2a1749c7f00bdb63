// Draws a mesh into each tile of its impostor.

#include "scatter/cards.glsl"
#include "scatter/views.glsl"

in vec3 normal;
in vec2 uv;
in vec4 color;
in vec2 tile;  // Its column and its ring.

out vec3 point_view, normal_view;
out vec4 color_and_occlusion;
out vec2 texture_uv;

void main() {
    float elevation = tile.y * RING_STEP;
    mat3 axes = view_axes(tile.x * TURN / impostor_azimuths, elevation);
    point_view = (position_seen_along(axes[2]) - vec3(0.0, 0.0, impostor_middle_m)) * axes;
    normal_view = normal * axes;
    color_and_occlusion = color;
    texture_uv = uv;
    vec2 in_tile = 0.5 + 0.5 * point_view.xy / view_half_size(elevation);
    gl_Position = vec4(2.0 * (tile + in_tile) / vec2(impostor_azimuths, IMPOSTOR_RINGS) - 1.0, -0.99 * point_view.z / view_half_depth(), 1.0);
}
