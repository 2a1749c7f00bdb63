// One quad over the slot of each new tile.

#include "terrain/tiles.glsl"

in ivec2 tile_slot;
in ivec3 tile_place;  // Level, row and column.

flat out ivec3 level_and_offset;

void main() {
    level_and_offset = ivec3(tile_place.x, tile_slot + 1 - (tile_place.zy << TILE_SHIFT));
    ivec2 texel = tile_slot + ivec2(gl_VertexID & 1, gl_VertexID >> 1) * TILE_SLOT_POSTS;
    gl_Position = vec4(2.0 * atlas_texel * vec2(texel) - 1.0, 0.0, 1.0);
}
