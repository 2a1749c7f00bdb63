// Blends the picture where the depth jumps, and nowhere else, so that textures stay sharp.

#include <PictureBlock>
#include <SilhouetteBlock>
#include "post/silhouette.glsl"

out vec4 result;

vec4 either_side(vec2 offset) {
    return textureLod(picture, (gl_FragCoord.xy + offset) / picture_px, 0.0)
         + textureLod(picture, (gl_FragCoord.xy - offset) / picture_px, 0.0);
}

// It reaches further where a silhouette runs nearly level or upright, since its steps are longer there.
// After Lottes 2009, "FXAA".
vec4 mean_along(vec4 own, mat3 around) {
    const vec3 SOBEL = vec3(1.0, 2.0, 1.0);
    mat3 turned = transpose(around);
    vec2 along = vec2(-dot(turned[2] - turned[0], SOBEL), dot(around[2] - around[0], SOBEL));
    along *= 1.0 / (min(abs(along.x), abs(along.y)) + 0.22 * max(abs(along.x), abs(along.y)) + 1e-30);
    return 0.38 * own + 0.31 * either_side(0.44 * along);
}

// Leaves and blades have no long edges to follow. On each axis that has a jump, this takes a little of the
// neighbour beyond it, for under half the reads.
vec4 mean_across(vec4 own, bvec2 has_jump, bvec2 is_after) {
    ivec2 pixel = ivec2(gl_FragCoord.xy), beyond = clamp(pixel + 2 * ivec2(is_after) - 1, ivec2(0), ivec2(picture_px) - 1);
    vec2 shares = 0.15 * vec2(has_jump);
    return own + shares.x * (texelFetch(picture, ivec2(beyond.x, pixel.y), 0) - own)
               + shares.y * (texelFetch(picture, ivec2(pixel.x, beyond.y), 0) - own);
}

void main() {
    mat3 around = inverse_depths(ivec2(gl_FragCoord.xy), 1);
    vec2 before = vec2(around[0][1], around[1][0]) - around[1][1], after = vec2(around[2][1], around[1][2]) - around[1][1];
    bvec2 has_jump = greaterThan(abs(before + after), vec2(SILHOUETTE_JUMP * around[1][1] + 1e-20));
    vec4 own = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
#if AMONG_PLANTS
    vec4 mean = mean_across(own, has_jump, greaterThan(abs(after), abs(before)));
#else
    vec4 mean = mean_along(own, around);
#endif
    result = any(has_jump) ? vec4(mean.rgb / max(mean.a, 1e-6), mean.a) : own;
}
