// A square over the slot of each new page.

#include <PagePoolBlock>
#include "common/square.glsl"

in ivec2 page_slot;    // Its first texel in the pool.
in ivec3 page_tile;    // The level and the offset of the tile of heights that it lies in.
in ivec2 page_cell;    // The tile's cell that holds the first texel,
in vec4 page_in_cell;  // the texel's place in that cell, and the step between texels, in cells.
in ivec2 page_anchor;  // The first texel's world position is this
in vec2 page_corner;   // plus this.

flat out ivec2 slot, first_cell, anchor;
flat out ivec3 tile_place;
flat out vec4 first_and_step;
flat out vec2 corner_m;

void main() {
    slot = page_slot;
    tile_place = page_tile;
    first_cell = page_cell;
    first_and_step = page_in_cell;
    anchor = page_anchor;
    corner_m = page_corner;
    place_square(page_slot, PAGE_TEXELS + 1, page_pool_texel);
}
