// The place that this texel stands for. See rendering/displacement/points.py.

#include <PointBlock>
#include "displacement/drawn_ground.glsl"

DrawnGround ground_at_point() {
    ivec4 place = ivec4(texelFetch(point_cells, ivec2(gl_FragCoord.xy), 0));
    return drawn_ground(Tile(0, place.zw), place.xy, texelFetch(point_fractions, ivec2(gl_FragCoord.xy), 0).xy, vec2(0.0), 0.0);
}
