// Finds where the depth jumps.

#include <GBufferBlock>
#include "common/view.glsl"

// 1 / depth of the four pixels around an offset from this one, at (0, 1), (1, 1), (1, 0) and (0, 0).
vec4 inverse_depths(vec2 offset) {
    return 1.0 / textureGather(gbuffer_depth, (gl_FragCoord.xy + offset) / picture_px);
}

// On a plane at any tilt, 1 / depth is linear across the screen, so its second difference is 0.
bool is_silhouette() {
    vec4 before = inverse_depths(vec2(-0.5)), after = inverse_depths(vec2(0.5));
    vec2 second_difference = abs(before.xz + after.zx - 2.0 * after.w);
    return max(second_difference.x, second_difference.y) > 0.02 * after.w + 1e-20;
}
