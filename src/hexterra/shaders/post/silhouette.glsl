// On a plane at any tilt, 1 / depth is linear across the screen. So a silhouette is where its second
// difference is large.

#include <GBufferBlock>
#include "common/view.glsl"

const float SILHOUETTE_JUMP = 0.02;

// 1 / depth of a pixel and of eight more, `reach` away from it; by column, then row.
mat3 inverse_depths(ivec2 pixel, int reach) {
    mat3 depths;
    for (int column = 0; column < 3; column++) {
        for (int row = 0; row < 3; row++) {
            depths[column][row] = 1.0 / texel_at(gbuffer_depth, vec2(pixel + reach * ivec2(column - 1, row - 1)) + 0.5).r;
        }
    }
    return depths;
}
