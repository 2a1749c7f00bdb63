// The lifted ground under each ray. See sweep.glsl.

#include <SweptPostsBlock>
#include "lighting/sweep.glsl"

out vec2 lifted_m;

vec2 post_heights_m(ivec2 post) {
    ivec2 inside = clamp(post, ivec2(0), sweep_size - 1);
    float height_m = texelFetch(swept_heights, ivec2(round((vec2(inside) - swept_first) * swept_axes)), 0).r;
    vec2 heights_m = vec2(height_m * swept_exaggeration);
#if SWEPT_RIM_POSTS
    ivec2 from_edge = min(post, sweep_size - 1 - post);
    vec2 uv = (coarser_origin + 0.5 * vec2(inside)) / vec2(textureSize(coarser_map, 0));
    vec2 shadow_depths_m = max(-textureLod(coarser_map, uv, 0.0).rg, 0.0);
    heights_m += min(from_edge.x, from_edge.y) < SWEPT_RIM_POSTS ? shadow_depths_m : vec2(0.0);
#endif
    return inside == post && is_ground(vec2(height_m)) ? heights_m : vec2(NO_GROUND_M);
}

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy);
    vec2 before_m = post_heights_m(texel - ivec2(1, 0)), after_m = post_heights_m(texel);
    vec2 between_m = before_m + (after_m - before_m) * fract(drift_at(texel.y));
    lifted_m = is_ground(min(before_m, after_m)) ? between_m + float(texel.y) * sweep_fall_m : vec2(NO_GROUND_M);
}
