// Gathers one level's slopes from the tiles, as one map.

#include <GatherBlock>
#include "terrain/sampling.glsl"

out vec4 result;

void main() {
    vec2 post = vec2(min(ivec2(gl_FragCoord.xy) << gathered_level, last_post));
    result = slopes_in(find_tile(post, gathered_level), post);
}
