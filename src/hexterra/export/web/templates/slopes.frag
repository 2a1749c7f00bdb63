// The slopes at each post, as the bits of half floats. WebGL does not promise to draw into floats.

#include <PageMapsBlock>
#include "terrain/post_slopes.glsl"

out uvec4 halves;

void main() {
    vec4 slopes = post_slopes(Tile(int(round(log2(map_step)))), ivec2(gl_FragCoord.xy));
    uvec2 pairs = uvec2(packHalf2x16(slopes.xy), packHalf2x16(slopes.zw));
    halves = pairs.xxyy >> uvec4(0, 16, 0, 16) & 0xffffu;
}
