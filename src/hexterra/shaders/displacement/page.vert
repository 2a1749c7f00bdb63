// A square over the slot of each height page. rendering/displacement/height_pages.py describes them.

#include <HeightPageBlock>
#include "common/square.glsl"

in ivec2 page_slot;   // The column and the row of its slot.
in int page_side;     // In texels.
in ivec3 page_place;  // Its level, and its first vertex.
in ivec2 page_tile;   // The offset of the tile of heights that it lies in.

flat out ivec2 slot, tile_offset;
flat out ivec3 place;

void main() {
    slot = page_slot;
    place = page_place;
    tile_offset = page_tile;
    place_square(page_slot * page_side, page_side, 1.0 / (height_page_slots * float(page_side)));
}
