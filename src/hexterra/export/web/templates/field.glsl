// Finishes the study's three.js material with the renderer's hills, haze and tone curve.

#include <HillsBlock>
#include "lighting/atmosphere.glsl"
#include "lighting/lighting.glsl"
#include "post/tonemap.glsl"

vec3 finished(vec3 light, vec3 point_eye) {
    vec2 uv = (eye_xy + point_eye.xy) * hill_uv_scale + hill_uv_offset;
    vec4 color = texture(hill_colors, uv), normal = texture(hill_normals, uv);
    light = mix(light, evaluate_lighting(Material(color.rgb, normalize(2.0 * normal.xyz - 1.0), 1.0, 1.0), 0.0, vec2(normal.w, 1.0)), color.a);
    return tonemap(aerial_perspective(light, haze_for_eye(), point_eye, normalize(point_eye), length(point_eye)));
}
