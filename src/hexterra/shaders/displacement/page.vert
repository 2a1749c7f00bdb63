// One quad over the slot of each height page. rendering/displacement/height_pages.py describes them.

#include <HeightPageBlock>

in ivec2 page_slot;   // The column and the row of its slot.
in ivec3 page_place;  // Its level, and its first vertex.
in ivec2 page_tile;   // The offset of the tile of heights that it lies in.

flat out ivec2 slot, tile_offset;
flat out ivec3 place;

void main() {
    slot = page_slot;
    place = page_place;
    tile_offset = page_tile;
    gl_Position = vec4(2.0 * vec2(page_slot + ivec2(gl_VertexID & 1, gl_VertexID >> 1)) / height_page_slots - 1.0, 0.0, 1.0);
}
