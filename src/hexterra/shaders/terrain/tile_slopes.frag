// The slopes at each post of a new tile.

#include "terrain/post_slopes.glsl"

flat in ivec3 level_and_offset;

out vec4 slopes;

void main() {
    Tile tile = Tile(level_and_offset.x, level_and_offset.yz);
    slopes = post_slopes(tile, min(ivec2(gl_FragCoord.xy) - tile.offset, level_last_post(tile.level)));
}
