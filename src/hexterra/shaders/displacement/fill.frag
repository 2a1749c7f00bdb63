// The drawn ground at each vertex of a height page, and of its border.

#include <HeightPageBlock>
#include <HeightPassBlock>
#include "displacement/drawn_ground.glsl"

flat in ivec2 slot, tile_offset;
flat in ivec3 place;

out vec4 heights_out;  // See `bordered_heights`.

void main() {
    int shift = -place.x;
    float spacing = 1.0 / float(1 << shift);
    ivec2 vertex = place.yz + ivec2(gl_FragCoord.xy) - slot * HEIGHT_PAGE_BORDERED_SIDE - ivec2(first_page_texel);
    // The border may leave the tile, or the terrain.
    ivec2 first_cell = place.yz >> shift + TILE_SHIFT << TILE_SHIFT;
    ivec2 inside = clamp(vertex, first_cell << shift, min(first_cell + (1 << TILE_SHIFT), last_post) << shift), cell = inside >> shift;
    float width_m = height_page_filter * spacing * max(cell_m.x, -cell_m.y);
    DrawnGround ground = drawn_ground(Tile(0, tile_offset), cell, vec2(inside - (cell << shift)) * spacing, vec2(vertex - inside) * spacing, width_m);
    // Level 0 is the posts, to the bit, since it meets patches that are drawn from them.
    vec2 heights = shift == 0 ? vec2(ground.measured.elevation_m, 0.0) : vec2(ground.elevation_m, ground.displacement_m);
    heights_out = vec4(heights, -ground.measured.normal.xy / ground.measured.normal.z);
}
