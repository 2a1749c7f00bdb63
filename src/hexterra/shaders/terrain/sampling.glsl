// The measured surface under a pixel, from posts as close together as the pixels. It does not depend on
// which triangles were drawn there.

#include "terrain/surface.glsl"

// World rise east and north, ambient occlusion, and convexity. The sampler's own filter would round
// differently in each slot of the atlas.
vec4 slopes_in_cell(Tile tile, ivec2 cell, vec2 in_cell) {
    ivec2 texel = cell + tile.offset;
    vec4 north = mix(read_atlas(tile_slopes, texel), read_atlas(tile_slopes, texel + ivec2(1, 0)), in_cell.x);
    vec4 south = mix(read_atlas(tile_slopes, texel + ivec2(0, 1)), read_atlas(tile_slopes, texel + 1), in_cell.x);
    return mix(north, south, in_cell.y);
}

vec4 slopes_in(Tile tile, vec2 post) {
    vec2 place = post_in(tile, post);
    return slopes_in_cell(tile, ivec2(place), fract(place));
}

vec4 read_slopes(vec2 post, float size_m) {
    float level = level_for(size_m, min(cell_m.x, -cell_m.y));
    Tile fine = find_tile(post, int(level)), coarse = find_tile(post, min(int(level) + 1, top_level));
    return mix(slopes_in(fine, post), slopes_in(coarse, post), fract(level));
}

// How far across its cell a place lies. The last cell of a coarse level may be short.
vec2 across_cell(Tile tile, ivec2 cell, vec2 in_cell) {
    return min(in_cell / min(post_in(tile, vec2(last_post - (cell << tile.level))), 1.0), 1.0);
}

// The true elevation of a cell's first post, the height above that, and 0 in a hole or else 1. Without `cubic`,
// which must be a constant, the cell is bilinear and holes are not seen, for a quarter of the reads.
vec3 surface_in_cell(Tile tile, ivec2 cell, vec2 in_cell, bool cubic) {
    vec2 across = across_cell(tile, cell, in_cell);
    if (!cubic) {
        vec4 posts = textureGather(tile_heights, vec2(cell + tile.offset + 1) * atlas_texel);
        vec2 rows = mix(posts.wx - posts.w, posts.zy - posts.w, across.x);
        return vec3(posts.w, mix(rows.x, rows.y, across.y), 1.0);
    }
    Cell surface = read_cell(tile, cell);
    return vec3(surface.base_z, cell_rise(surface, across), surface.has_data);
}

// The true elevation, and 0 in a hole or else 1.
vec2 read_elevation(vec2 post, float size_m, bool cubic) {
    Tile tile = tile_for(post, size_m);
    ivec2 cell = min(ivec2(post_in(tile, post)), level_last_post(tile.level) - 1);
    vec3 surface = surface_in_cell(tile, cell, post_in(tile, post) - vec2(cell), cubic);
    return vec2(surface.x + surface.y, surface.z);
}

// As `surface_in_cell`, under a point. Whole cells are kept apart from fractions, so no precision is lost.
vec3 read_surface_under(vec3 point_eye, float size_m, bool cubic) {
    Tile tile = tile_for(post_under(point_eye), size_m);
    ivec2 cell = min(ivec2(post_in(tile, post_under(point_eye))), level_last_post(tile.level) - 1);
    vec2 in_cell = post_in(tile, vec2(eye_cell - (cell << tile.level)) + (eye_in_cell + point_eye.xy / cell_m));
    return surface_in_cell(tile, cell, clamp(in_cell, -0.01, 1.0), cubic);
}

bool is_hole(vec2 post, float size_m) {
    post = min(post, vec2(last_post) - 0.01);
    Tile tile = find_tile(post, int(level_for(size_m, min(cell_m.x, -cell_m.y))));
    return textureGather(tile_heights, (floor(post_in(tile, post)) + vec2(tile.offset) + 1.0) * atlas_texel, 1) != vec4(0.0);
}
