// Gathers one level's slopes from the tiles, as one map for a web page.

#include "terrain_slopes.glsl"

uniform int map_level;

out vec4 result;

void main() {
    result = slopes_in(vec2(min(ivec2(gl_FragCoord.xy) << map_level, last_post)), map_level);
}
