#include "models/look.glsl"
#include "scatter/views.glsl"

in vec3 point_view, normal_view;
in vec4 color_and_occlusion;
in vec2 texture_uv;

layout(location = 0) out vec4 color_out;  // See `ImpostorBlock`.
layout(location = 1) out vec4 shape_out;

void main() {
    vec4 color = look_color(texture_uv);
    vec3 normal = look_normal(unit(normal_view), point_view, texture_uv);
    if (CUT_OUT == 1 && color.a < model_cutoff) discard;
    color_out = vec4(sqrt(color.rgb * color_and_occlusion.rgb), 1.0);
    shape_out = vec4(0.5 + 0.5 * normal.xy, color_and_occlusion.a, 0.5 + 0.5 * point_view.z / view_half_depth());
}
