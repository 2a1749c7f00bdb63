// The tiles of the height pyramid that are on the GPU.

#include <TileBlock>
#include "common/texels.glsl"
#include "terrain/grid.glsl"

// Post p of `level` is at texel p + `offset`.
struct Tile {
    int level;
    ivec2 offset;
};

vec4 read_atlas(sampler2D atlas, ivec2 texel) {
    return read_texel(atlas, texel, vec2(atlas_texel));
}

// The elevation, and 1 if the post has data. Past the terrain's edge it has none, and repeats the edge.
vec2 read_post(Tile tile, ivec2 post) {
    ivec2 inside = clamp(post, ivec2(0), level_last_post(tile.level));
    vec2 texel = read_atlas(tile_heights, inside + tile.offset).rg;
    return vec2(texel.r, inside == post ? 1.0 - texel.g : 0.0);
}

// The tile of this level that holds a full-resolution post, or else the finest loaded one above it. The
// table has each level's entries below the last level's.
Tile find_tile(vec2 post, int level) {
    ivec2 entry = min(ivec2(post), last_post - 1) >> (level + TILE_SHIFT);
    entry.y += 2 * tile_table_rows - (2 * tile_table_rows >> level) + level;
    ivec3 found = ivec3(read_texel(tile_table, entry, tile_table_texel).xyz);
    return Tile(found.z, found.xy);
}

// A full-resolution post, counted in a tile's own posts.
vec2 post_in(Tile tile, vec2 post) {
    return post * intBitsToFloat((127 - tile.level) << 23);
}

// The level whose posts, `spacing_m` apart at full resolution, are as far apart as pixels of this size.
float level_for(float size_m, float spacing_m) {
    return clamp(log2(size_m / (posts_per_px * spacing_m)), 0.0, float(top_level));
}

// The tile with at least one post for each pixel, both ways.
Tile tile_for(vec2 post, float size_m) {
    return find_tile(post, int(level_for(size_m, max(cell_m.x, -cell_m.y))));
}
