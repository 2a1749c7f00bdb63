// Marks each block of pixels that a silhouette may cross, from 3 x 3 depths over it.

#include <FullscreenBlock>
#include "post/silhouette.glsl"

out float is_crossed;

void main() {
    mat3 around = inverse_depths(ivec2(gl_FragCoord.xy) * BLOCK_PIXELS + BLOCK_PIXELS / 2, BLOCK_PIXELS / 2 + 1);
    mat3 turned = transpose(around);
    vec3 bends = max(abs(around[0] + around[2] - 2.0 * around[1]), abs(turned[0] + turned[2] - 2.0 * turned[1]));
    is_crossed = float(max(max(bends.x, bends.y), bends.z) > SILHOUETTE_JUMP * around[1][1] + 1e-20);
}
