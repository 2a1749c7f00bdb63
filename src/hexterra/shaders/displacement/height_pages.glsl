// Reads the vertices of displaced ground.

#include <HeightPageBlock>
#include "common/texels.glsl"

struct HeightPage {
    ivec2 offset;  // From a vertex of its level to its texel.
};

// The page in this slot, which holds the node that starts at this vertex.
HeightPage height_page(int slot, ivec2 first) {
    ivec2 corner = ivec2(slot % HEIGHT_PAGES_ACROSS, slot / HEIGHT_PAGES_ACROSS) * (HEIGHT_PAGE_CELLS + 1);
    return HeightPage(corner - (first & -HEIGHT_PAGE_CELLS));
}

vec4 read_vertex(HeightPage page, ivec2 vertex) {
    return read_texel(height_pages, vertex + page.offset, 1.0 / (height_page_slots * float(HEIGHT_PAGE_CELLS + 1)));
}
