// The measured elevation under a pixel, from posts as close together as the pixels, whatever triangles
// were drawn there.

#include "terrain_surface.glsl"

// The true surface's elevation, and 0 in a hole or else 1. Without `cubic`, cells are bilinear, which
// takes a quarter of the reads.
vec2 read_elevation(vec2 post, float size_m, bool cubic) {
    float longest_side = min(cell_m.x, -cell_m.y) / max(cell_m.x, -cell_m.y);
    vec3 page = find_page(post, int(level_for(size_m * longest_side)));
    Tile tile = Tile(127 - (floatBitsToInt(page.z) >> 23), ivec2(page.xy));
    ivec2 cell = min(ivec2(post * page.z), level_last_post(tile.level) - 1);
    // The last cell of a coarse level may be short.
    vec2 first = vec2(cell << tile.level), within = (post - first) / min(vec2(1.0 / page.z), vec2(last_post) - first);
    if (!cubic) {
        vec4 posts = textureGather(tile_heights, vec2(cell + tile.offset + 1) * atlas_texel);
        vec2 rows = mix(posts.wx, posts.zy, within.x);
        return vec2(mix(rows.x, rows.y, within.y), 1.0);
    }
    Cell surface = read_cell(tile, cell);
    float has_data = read_post(tile, cell).y * read_post(tile, cell + ivec2(1, 0)).y
                   * read_post(tile, cell + ivec2(0, 1)).y * read_post(tile, cell + 1).y;
    return vec2(surface.base_z + cell_rise(surface, hermite_weights(within.x), hermite_weights(within.y)), has_data);
}
