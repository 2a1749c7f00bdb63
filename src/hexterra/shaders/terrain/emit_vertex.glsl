// The output vertex of the last stage that places the ground.

#include <PatchBlock>
#include "terrain/surface.glsl"

invariant gl_Position;

out Vertex {
    float depth_m;
    flat int level;
#if DISPLACED
    vec3 displacement;
#endif
} result;

// llvmpipe finds coverage from corners rounded to 1/256 pixel, but interpolates from the exact ones, so
// a triangle seen edge-on can give a depth far outside itself. Rounding first makes the two agree.
vec4 snapped(vec4 clip) {
    precise vec2 steps = 128.0 * picture_px;
    precise vec2 rounded = round(clip.xy / clip.w * steps) / steps * clip.w;
    return max(abs(clip.x), abs(clip.y)) < 2.0 * clip.w ? vec4(rounded, clip.zw) : clip;
}

void emit(vec3 point_eye, int level) {
#if WALLS
    point_eye.z = gl_TessCoord.y > 0.0 ? block_floor_z - eye_z : point_eye.z;
#endif
    result.depth_m = point_depth_m(point_eye);
    result.level = level;
    gl_Position = snapped(project(point_eye));
}
