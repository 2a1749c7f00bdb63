// The tiles of the pyramid. Posts are (column, row); level n keeps every 2^n-th post, and the last.

uniform sampler2D tile_heights;  // True elevation, and 1 where there is no data.
uniform sampler2D tile_slopes;   // World rise east and north, openness to the sky, convexity.
uniform sampler2D tile_pages;
uniform int page_rows;
uniform float atlas_texel;
uniform int top_level;
uniform ivec2 last_post;
uniform vec2 cell_m;  // World x and y of a step along columns and rows, so y is negative.
uniform float exaggeration;
uniform ivec2 eye_cell;
uniform vec2 eye_in_cell;
uniform float posts_per_px;

const int TILE_SHIFT = 7;

// Post p of `level` is at texel p + `offset`.
struct Tile {
    int level;
    ivec2 offset;
};

ivec2 level_last_post(int level) {
    return (last_post + (1 << level) - 1) >> level;
}

// The one place where heights are read: the elevation, and 1 if the post has data. Past the terrain's
// edge it has none, and repeats the edge.
vec2 read_post(Tile tile, ivec2 post) {
    ivec2 inside = clamp(post, ivec2(0), level_last_post(tile.level));
    vec2 texel = texelFetch(tile_heights, inside + tile.offset, 0).rg;
    return vec2(texel.r, inside == post ? 1.0 - texel.g : 0.0);
}

// A full-resolution post p lies at texel p * page.z + page.xy, in this level or the finest loaded above it.
vec3 find_page(vec2 post, int level) {
    ivec2 page = min(ivec2(post), last_post - 1) >> (level + TILE_SHIFT);
    page.y += 2 * page_rows - (2 * page_rows >> level) + level;
    return texelFetch(tile_pages, page, 0).xyz;
}

vec2 post_under(vec3 point_eye) {
    return clamp(vec2(eye_cell) + (eye_in_cell + point_eye.xy / cell_m), vec2(0.0), vec2(last_post));
}

// The level whose posts are as far apart as pixels of this size.
float level_for(float size_m) {
    return clamp(log2(size_m / (posts_per_px * min(cell_m.x, -cell_m.y))), 0.0, float(top_level));
}

// Whole cells and fractions are kept apart until the eye's are taken off, so no precision is lost far
// from the origin. Equal places give equal bits, whichever level they were counted in.
vec3 place_eye(ivec2 cell, vec2 in_cell, float post_z, float above_post_m, float eye_z) {
    precise vec3 point = vec3(
        ((vec2(cell - eye_cell) + in_cell) - eye_in_cell) * cell_m,
        (post_z * exaggeration - eye_z) + above_post_m * exaggeration
    );
    return point;
}
