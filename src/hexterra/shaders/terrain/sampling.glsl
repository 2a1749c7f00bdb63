// The measured surface under a pixel, from posts as close together as the pixels. It does not depend on
// which triangles were drawn there.

#include "terrain/surface.glsl"

// World rise east and north, ambient occlusion, and convexity.
vec4 slopes_in(Tile tile, vec2 post) {
    return textureLod(tile_slopes, (post_in(tile, post) + vec2(tile.offset) + 0.5) * atlas_texel, 0.0);
}

vec4 read_slopes(vec2 post, float size_m) {
    float level = level_for(size_m, min(cell_m.x, -cell_m.y));
    Tile fine = find_tile(post, int(level)), coarse = find_tile(post, min(int(level) + 1, top_level));
    return mix(slopes_in(fine, post), slopes_in(coarse, post), fract(level));
}

// The true elevation, and 0 in a hole or else 1. Without `cubic`, which must be a constant, cells are
// bilinear and holes are not seen, for a quarter of the reads.
vec2 read_elevation(vec2 post, float size_m, bool cubic) {
    Tile tile = tile_for(post, size_m);
    ivec2 cell = min(ivec2(post_in(tile, post)), level_last_post(tile.level) - 1);
    // The last cell of a coarse level may be short.
    vec2 first = vec2(cell << tile.level), within = (post - first) / min(vec2(1 << tile.level), vec2(last_post) - first);
    if (!cubic) {
        vec4 posts = textureGather(tile_heights, vec2(cell + tile.offset + 1) * atlas_texel);
        vec2 rows = mix(posts.wx, posts.zy, within.x);
        return vec2(mix(rows.x, rows.y, within.y), 1.0);
    }
    Cell surface = read_cell(tile, cell);
    return vec2(surface.base_z + cell_rise(surface, hermite_weights(within.x), hermite_weights(within.y)), surface.has_data);
}

bool is_hole(vec2 post, float size_m) {
    post = min(post, vec2(last_post) - 0.01);
    Tile tile = find_tile(post, int(level_for(size_m, min(cell_m.x, -cell_m.y))));
    return textureGather(tile_heights, (floor(post_in(tile, post)) + vec2(tile.offset) + 1.0) * atlas_texel, 1) != vec4(0.0);
}
