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
            ivec2 texel = clamp(pixel + reach * ivec2(column - 1, row - 1), ivec2(0), ivec2(picture_px) - 1);
            depths[column][row] = 1.0 / texelFetch(gbuffer_depth, texel, 0).r;
        }
    }
    return depths;
}
