// Where a texel of a page lies, for the passes that draw whole pages. See page.vert.

#include "page_cache/texel.glsl"
#include "terrain/grid.glsl"

flat in ivec2 slot, first_cell, anchor;
flat in ivec3 tile_place;
flat in vec4 first_and_step;
flat in vec2 corner_m;

vec2 texel_in_page() {
    return floor(gl_FragCoord.xy) - vec2(slot);
}

// From the page's first cell, in cells of its tile.
vec2 texel_cells() {
    return first_and_step.xy + texel_in_page() * first_and_step.zw;
}

vec2 texel_post() {
    return min((vec2(first_cell) + texel_cells()) * float(1 << tile_place.x), vec2(last_post));
}

// World x and y of a step along the page's columns and rows.
vec2 texel_step_m() {
    return first_and_step.zw * float(1 << tile_place.x) * cell_m;
}
