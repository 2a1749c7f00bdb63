// What both rules' evaluation shaders share: the patch, its walls, and the output vertex.

#include <PatchBlock>
#include "terrain/surface.glsl"

invariant gl_Position;

patch in ivec4 place;
patch in ivec2 tile_offset;
patch in int cells;
patch in float morph;
patch in vec4 edges;

out Vertex {
    vec3 point_eye;
    flat int level;
    flat int wall;
} result;

// Where in its patch this vertex lies, from 0 to 1 east and south. A wall follows one edge, in the
// direction that makes it face outward.
vec2 patch_uv() {
    float u = gl_TessCoord.x;
    int side = place.w;
    return side < 0 ? gl_TessCoord.xy
         : side == 0 ? vec2(0.0, u) : side == 1 ? vec2(1.0 - u, 0.0) : side == 2 ? vec2(1.0, 1.0 - u) : vec2(u, 1.0);
}

// llvmpipe finds coverage from corners rounded to 1/256 pixel, but interpolates from the exact ones, so
// a triangle seen edge-on can give a depth far outside itself. Rounding first makes the two agree.
vec4 snapped(vec4 clip) {
    precise vec2 steps = 128.0 * picture_px;
    precise vec2 rounded = round(clip.xy / clip.w * steps) / steps * clip.w;
    return max(abs(clip.x), abs(clip.y)) < 2.0 * clip.w ? vec4(rounded, clip.zw) : clip;
}

void emit(vec3 point_eye, int level) {
    point_eye.z = place.w >= 0 && gl_TessCoord.y > 0.0 ? block_floor_z - eye_z : point_eye.z;
    result.point_eye = point_eye;
    result.level = level;
    result.wall = place.w;
    gl_Position = snapped(project(point_eye));
}
