// A page has one tile, which holds a whole level. This takes the place of the renderer's file.

#include <PageElevationBlock>
#include "terrain/grid.glsl"

struct Tile {
    int level;
};

vec2 read_post(Tile tile, ivec2 post) {
    ivec2 inside = clamp(post, ivec2(0), level_last_post(tile.level));
    vec2 texel = texelFetch(elevation_map, inside, 0).rg;
    return vec2(texel.r, inside == post ? 1.0 - texel.g : 0.0);
}
