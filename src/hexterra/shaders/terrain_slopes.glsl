// The ground's slope, openness and convexity at a pixel, whatever triangles were drawn there.

#include "terrain_tiles.glsl"

vec4 slopes_in(vec2 post, int level) {
    vec3 page = find_page(post, level);
    return textureLod(tile_slopes, (post * page.z + page.xy + 0.5) * atlas_texel, 0.0);
}

vec4 read_slopes(vec2 post, float size_m) {
    float level = level_for(size_m);
    return mix(slopes_in(post, int(level)), slopes_in(post, min(int(level) + 1, top_level)), fract(level));
}
