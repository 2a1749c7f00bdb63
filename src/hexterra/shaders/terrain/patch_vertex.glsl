// What both rules' evaluation shaders are told of a patch.

#include <PatchBlock>

patch in ivec4 place;
patch in ivec2 tile_offset;
patch in vec2 morphs;
patch in vec4 edges;

// Where in its patch this vertex lies, from 0 to 1 east and south. A wall follows one edge, in the
// direction that makes it face outward.
vec2 patch_uv() {
    float u = gl_TessCoord.x;
    int side = place.w;
    return WALLS == 0 ? gl_TessCoord.xy
         : side == 0 ? vec2(0.0, u) : side == 1 ? vec2(1.0 - u, 0.0) : side == 2 ? vec2(1.0, 1.0 - u) : vec2(u, 1.0);
}
